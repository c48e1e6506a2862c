"""Key-phrase search, similarity, labels and keywords for Elasticsearch.

Each name is imported when it is first used, so that a short command pays only for what it runs.
An export is listed twice below: once for type checkers, once for the lazy look-up.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .errors import ClusterError as ClusterError
    from .errors import InputError as InputError
    from .errors import KeyphraseError as KeyphraseError
    from .errors import LimitError as LimitError
    from .errors import ModelError as ModelError
    from .errors import SettingsError as SettingsError
    from .jobs.offline import analyze as analyze
    from .jobs.offline import annotate as annotate
    from .jobs.offline import train as train
    from .model import Model as Model

_EXPORTS = {
    "errors": "ClusterError InputError KeyphraseError LimitError ModelError SettingsError",
    "jobs.offline": "analyze annotate train",
    "model": "Model",
}
_MODULES = {name: module for module, names in _EXPORTS.items() for name in names.split()}

if not TYPE_CHECKING:
    __all__ = sorted(_MODULES)

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = value = getattr(import_module(f".{_MODULES[name]}", __name__), name)
        return value
