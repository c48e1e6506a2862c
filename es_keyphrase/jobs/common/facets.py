"""The labels, terms and keywords of some records, those that set the records apart first."""

import time
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from ...engine.client.connection import Cluster
from ...engine.query import counts
from ...engine.query.queries import Query
from ...engine.store.layout import record_label
from ...engine.store.models import Live
from ...extraction.terms import Terms
from ...extraction.terms.ranking import distinctiveness, without_repeats
from .results import FacetValue
from .wordings import live_curation

_CANDIDATES = 25  # of the commonest values are ranked for each that is shown
_FEWEST_CANDIDATES, _MOST_CANDIDATES = 250, 5_000
_COMMON_KEYWORDS = 2_000
_BACKGROUND_SECONDS = 60


class _Background(NamedTuple):
    """The whole index, which a subset is told from. It only orders values, so it may be old."""

    records: int
    keywords: dict[str, int]
    until: float


class _Backgrounds(dict[tuple[str, str], _Background]):
    """By index and model version."""


def _background(cluster: Cluster, live: Live) -> _Background:
    known, key = cluster.memory(_Backgrounds), (live.target, live.model.version)
    if key not in known or time.monotonic() >= known[key].until:
        asked = {"terms": {"field": live.layout.keywords, "size": _COMMON_KEYWORDS}}
        records, found = counts.aggregate(cluster, live, (), keywords=asked)
        keywords = _all_values(found.get("keywords", {}))
        known[key] = _Background(records, keywords, time.monotonic() + _BACKGROUND_SECONDS)
    return known[key]


def _all_values(aggregation: Mapping[str, Any]) -> dict[str, int]:
    return {bucket["key"]: bucket["doc_count"] for bucket in aggregation.get("buckets", ())}


def facet_request(live: Live, size: int) -> dict[str, counts.Aggregation]:
    """Return the aggregations whose replies `facets` reads."""
    candidates = min(max(_CANDIDATES * size, _FEWEST_CANDIDATES), _MOST_CANDIDATES)
    return {
        "labels": {"terms": {"field": live.layout.labels, "size": size, "shard_size": candidates}},
        "phrases": counts.commonest(live, live.layout.phrases, candidates),
        "keywords": counts.commonest(live, live.layout.keywords, candidates),
    }


def facets(
    cluster: Cluster, live: Live, query: Query | None, reply: Mapping[str, Any], size: int
) -> dict[str, list[FacetValue]]:
    """Choose each facet's values from the reply to `query`, which is None for the whole index."""
    matches, found = reply["hits"]["total"]["value"], reply.get("aggregations", {})
    curation = live_curation(cluster, live)
    phrases, keywords = (
        curation.unblocked(counts.shared_values(live, found.get(name, {})))
        for name in ("phrases", "keywords")
    )
    if (terms := live.model.terms) is not None:
        ranked = distinctive_terms(cluster, live, terms, phrases, matches, whole=not query)
        phrases = {text: phrases[text] for text in ranked}
        keywords = _distinctive_keywords(cluster, live, keywords, matches, whole=not query)
    every = {
        "labels": _all_values(found.get("labels", {})),
        "phrases": phrases,
        "keywords": keywords,
    }
    chosen = {name: dict(islice(values.items(), size)) for name, values in every.items()}
    if unsure := [name for name in chosen if counts.may_undercount(found.get(name, {}))]:
        again = {
            it: counts.these(live, getattr(live.layout, it), list(chosen[it])) for it in unsure
        }
        exact = counts.aggregate(cluster, live, [query] if query else [], **again)[1]
        for name in unsure:
            chosen[name].update(_all_values(exact[name]))
    chosen["labels"] = {record_label(label): count for label, count in chosen["labels"].items()}
    return {
        name: [{"value": value, "count": count} for value, count in values.items()]
        for name, values in chosen.items()
    }


def distinctive_terms(
    cluster: Cluster, live: Live, terms: Terms, held: Mapping[str, int], size: int, whole: bool
) -> dict[str, float]:
    """Score the terms that some of `size` records hold, best first, less near-repeats.

    Where those records are the `whole` index, the best terms come first instead.
    """
    texts = list(held)
    ids = terms.ids_of(texts)
    total = size if whole or not held else _background(cluster, live).records
    # The index may have grown or shrunk since the model counted its terms.
    background = terms.records.take(ids[ids >= 0]) * total / max(terms.total, 1)
    texts = [text for text, id in zip(texts, ids.tolist(), strict=True) if id >= 0]
    places, scores = terms.distinctive(
        ids[ids >= 0], [held[text] for text in texts], size, background.round(), total
    )
    return dict(zip(map(texts.__getitem__, places.tolist()), scores.tolist(), strict=True))


def _distinctive_keywords(
    cluster: Cluster, live: Live, held: dict[str, int], size: int, whole: bool
) -> dict[str, int]:
    texts = list(held)
    order: Sequence[int] = range(len(texts))
    if held and not whole and size < (index := _background(cluster, live)).records:
        inside = np.array(list(held.values()))
        everywhere = np.array([index.keywords.get(text, 0) for text in texts])
        scores = distinctiveness(inside, size, everywhere, index.records)
        order = np.argsort(-scores, kind="stable").tolist()
    kept = without_repeats((place, texts[place].casefold(), held[texts[place]]) for place in order)
    return {texts[place]: held[texts[place]] for place in kept}
