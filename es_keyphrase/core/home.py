"""The folder in which es-keyphrase keeps what belongs to one user."""

import os
from pathlib import Path


def home_folder(given: str | os.PathLike[str] | None = None) -> Path:
    """Return the folder that is given, else ES_KEYPHRASE_HOME, else the user's data folder."""
    path = given or os.environ.get("ES_KEYPHRASE_HOME")
    if not path:
        from platformdirs import user_data_dir

        path = user_data_dir("es-keyphrase", appauthor=False)
    return Path(path).expanduser().resolve()
