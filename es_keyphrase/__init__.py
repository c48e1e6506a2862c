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
    from .jobs.classify import classify as classify
    from .jobs.classify import classify_many as classify_many
    from .jobs.curating import curate as curate
    from .jobs.demo import demo as demo
    from .jobs.enriching import enrich as enrich
    from .jobs.enriching import enrich_actions as enrich_actions
    from .jobs.enriching import status as status
    from .jobs.evaluate import evaluate as evaluate
    from .jobs.evaluate_offline import evaluate_files as evaluate_files
    from .jobs.evaluate_offline import evaluate_model as evaluate_model
    from .jobs.evaluate_report import html_report as html_report
    from .jobs.extract import keywords as keywords
    from .jobs.extract import keywords_many as keywords_many
    from .jobs.indexing import index as index
    from .jobs.listing import phrases as phrases
    from .jobs.listing import terms as terms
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
    from .jobs.search import phrase_query as phrase_query
    from .jobs.search import search as search
    from .jobs.serving import about as about
    from .jobs.serving import indices as indices
    from .jobs.serving import prepare as prepare
    from .jobs.similar import similar as similar
    from .jobs.similar import similar_many as similar_many
    from .jobs.similar import similar_query as similar_query
    from .jobs.suggest import suggest as suggest
    from .model import Model as Model
    from .web.server import serve as serve

_EXPORTS = {
    "engine.connection": "Cluster connect",
    "errors": "ClusterError InputError KeyphraseError LimitError ModelError RejectedError "
    "SettingsError",
    "jobs.checking": "check",
    "jobs.demo": "demo",
    "jobs.enriching": "enrich enrich_actions status",
    "jobs.indexing": "index",
    "jobs.mining": "mine",
    "jobs.models": "export_model import_model remove rollback",
    "jobs.evaluate": "evaluate",
    "jobs.evaluate_offline": "evaluate_files evaluate_model",
    "jobs.evaluate_report": "html_report",
    "jobs.local": "local_start local_status local_stop",
    "jobs.offline": "analyze annotate train",
    "jobs.classify": "classify classify_many",
    "jobs.curating": "curate",
    "jobs.extract": "keywords keywords_many",
    "jobs.listing": "phrases terms",
    "jobs.search": "phrase_query search",
    "jobs.serving": "about indices prepare",
    "jobs.similar": "similar similar_many similar_query",
    "jobs.suggest": "suggest",
    "web.server": "serve",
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
