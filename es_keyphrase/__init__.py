"""Key-phrase search, similarity, labels and keywords for Elasticsearch.

Each name is imported when it is first used, so that a short command pays only for what it runs.
An export is listed twice below: once for type checkers, once for the lazy look-up.
"""

import sys
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .engine.connection import Cluster as Cluster
    from .engine.connection import connect as connect
    from .errors import ClusterError as ClusterError
    from .errors import InputError as InputError
    from .errors import KeyphraseError as KeyphraseError
    from .errors import LimitError as LimitError
    from .errors import ModelError as ModelError
    from .errors import RejectedError as RejectedError
    from .errors import SettingsError as SettingsError
    from .jobs.checking import check as check
    from .jobs.enriching import enrich as enrich
    from .jobs.enriching import enrich_actions as enrich_actions
    from .jobs.enriching import status as status
    from .jobs.indexing import index as index
    from .jobs.local import local_start as local_start
    from .jobs.local import local_status as local_status
    from .jobs.local import local_stop as local_stop
    from .jobs.mining import mine as mine
    from .jobs.models import export_model as export_model
    from .jobs.models import import_model as import_model
    from .jobs.models import remove as remove
    from .jobs.models import rollback as rollback
    from .jobs.offline import analyze as analyze
    from .jobs.offline import annotate as annotate
    from .jobs.offline import train as train
    from .model import Model as Model

_EXPORTS = {
    "engine.connection": "Cluster connect",
    "errors": "ClusterError InputError KeyphraseError LimitError ModelError RejectedError "
    "SettingsError",
    "jobs.checking": "check",
    "jobs.enriching": "enrich enrich_actions status",
    "jobs.indexing": "index",
    "jobs.mining": "mine",
    "jobs.models": "export_model import_model remove rollback",
    "jobs.local": "local_start local_status local_stop",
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

    class _Package(ModuleType):
        """Keeps `classify`, `keywords` and `phrases` the calls, not the subpackages so named."""

        def __setattr__(self, name: str, value: Any) -> None:
            if not (name in _MODULES and isinstance(value, ModuleType)):
                super().__setattr__(name, value)

    sys.modules[__name__].__class__ = _Package
