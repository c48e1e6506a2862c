"""Completing a half-typed phrase from the collection's terms."""

import threading
from dataclasses import dataclass
from operator import itemgetter
from weakref import WeakKeyDictionary

from ..core.options import Options, as_query, as_texts, option, takes
from ..engine.client.connection import Cluster, Connection, as_cluster
from ..engine.query import counts
from ..engine.query.queries import Query, user_filter
from ..engine.store.models import Live, open_index, require_enriched
from ..model import Model
from .common.completing import Completer
from .common.results import Suggestion
from .common.wordings import check_lengths, live_curation

_SPARE = 100  # candidates beyond those asked for, in case some are blocked or gone
_FILTERED = 2_000  # candidates, of which a filter's records may hold only a few

_COMPLETERS: WeakKeyDictionary[Model, Completer] = WeakKeyDictionary()
_BUILDING = threading.Lock()


@dataclass(frozen=True, kw_only=True)
class SuggestOptions(Options):
    size: int = option(10, "How many phrases to offer.", least=1, most=100)
    filter: Query | None = option(
        None, "Offer only what records that match this query hold.", convert=as_query
    )


def completer(model: Model) -> Completer:
    with _BUILDING:  # each keystroke that comes meanwhile would build one of its own
        if model not in _COMPLETERS:
            _COMPLETERS[model] = Completer(model)
        return _COMPLETERS[model]


@takes(SuggestOptions)
def suggest(
    cluster: Connection, index: str, prefix: str, *, options: SuggestOptions
) -> list[Suggestion]:
    """Complete a word or phrase, ignoring case and accents, and forgiving one typing error.

    Each `count` is the number of records that a search for the suggestion finds, commonest first.
    """
    check_lengths(as_texts([prefix]))
    cluster = as_cluster(cluster)
    live = open_index(cluster, index)
    live.require_vectors()
    most = _FILTERED if options.filter else options.size + _SPARE
    for keys in completer(live.model).candidates(prefix.lstrip(), most):
        if keys and (rows := _held(cluster, live, keys, options)):
            return rows
    require_enriched(cluster, live)
    return []


def _held(
    cluster: Cluster, live: Live, keys: dict[str, str], options: SuggestOptions
) -> list[Suggestion]:
    """Return the first candidates that are not blocked and that enough present records share."""
    curation, filters, texts = live_curation(cluster, live), user_filter(options.filter), list(keys)
    if filters and len(texts) > options.size:
        asked = counts.these(live, live.layout.phrases, texts)
        found = counts.aggregate(cluster, live, filters, phrases=asked)[1]
        likely = counts.shared_values(live, found.get("phrases", {}))
        texts = list(dict.fromkeys([*likely, *texts]))[: options.size + _SPARE]
    rows: list[Suggestion] = []
    step = options.size
    while texts and len(rows) < options.size:
        batch, texts, step = texts[:step], texts[step:], 2 * step
        blocked, pinned = curation.blocked_among(batch), curation.pinned_among(batch)
        batch = [text for text in batch if text not in blocked]
        sought = [curation.phrase(text, None).wordings for text in batch]
        totals = counts.phrase_counts(cluster, live, sought, filters)
        rows += [
            {"text": text, "key": keys[text], "count": count}
            for text, (count, shared) in zip(batch, totals, strict=True)
            if shared or (count and text in pinned)
        ]
    return sorted(rows, key=itemgetter("count"), reverse=True)[: options.size]
