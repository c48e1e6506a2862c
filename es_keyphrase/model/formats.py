"""Reading the models of earlier releases: all that is known of older formats is here.

An older model is never rewritten. Its header is filled in, as it is opened, with the values that
make today's code answer as its own release did. A part that it lacks is simply absent.
"""

from typing import Any


def completed_header(header: dict[str, Any], format: int) -> dict[str, Any]:
    """Return a stored header with every entry that the present format has."""
    if format < 3:
        # Its stems and phrases were made by the first analysis, and only that one finds them.
        header = {**header, "analysis": 1}
        names = header["settings"].pop("label_names")
        header["settings"]["label_vocabulary"] = [
            {"term": name, "synonyms": [], "id": label} for label, name in names.items()
        ]
    return header
