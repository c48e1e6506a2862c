"""Finding the records that hold a phrase."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..core import limits
from ..core.errors import InputError, LimitError, ModelError, SettingsError
from ..core.options import Options, Texts, as_query, as_texts, option, takes
from ..engine.client.connection import Cluster, Connection, as_cluster
from ..engine.query import hits, queries
from ..engine.query.phrases import MentionKind, phrase_match
from ..engine.query.queries import Query
from ..engine.store.models import Live, open_index, require_enriched
from ..engine.store.stems import marks_negation
from ..text.cues import with_cues
from .common.asking import fields_option
from .common.facets import facet_request, facets
from .common.labels import covered_labels
from .common.locating import located
from .common.results import HitRow, SearchResult
from .common.snippets import hit_row
from .common.wordings import Phrase, check_lengths, live_curation

_UNSEARCHABLE = (
    "A phrase has only stop words or signs, which are not indexed, so no record holds it."
)


@dataclass(frozen=True, kw_only=True)
class MatchOptions(Options):
    """When a record holds a phrase."""

    window: int | None = option(
        None,
        "How many words a phrase may span.",
        otherwise="its length + 2",
        least=1,
        most=limits.SEARCH_WINDOW,
    )
    mentions: MentionKind = option(
        "any", 'Which mentions of a phrase count: "no fever" is a negated mention of fever.'
    )


@dataclass(frozen=True, kw_only=True)
class PhraseQueryOptions(MatchOptions):
    """What a record must meet, beside holding every phrase of the search."""

    any_of: tuple[str, ...] = option(
        (), "The record holds one of these.", flag="--any", metavar="PHRASE", convert=as_texts
    )
    none_of: tuple[str, ...] = option(
        (), "The record holds none of these.", flag="--not", metavar="PHRASE", convert=as_texts
    )
    labels: tuple[str, ...] = option(
        (), "The record has one of these labels.", flag="--label", metavar="LABEL", convert=as_texts
    )
    with_labels: tuple[str, ...] = option(
        (),
        "The record has all these values of the labels facet.",
        flag="--with-label",
        metavar="VALUE",
        convert=as_texts,
    )
    phrases: tuple[str, ...] = option(
        (),
        "The record has all these values of the phrases facet.",
        flag="--with-phrase",
        metavar="VALUE",
        convert=as_texts,
    )
    keywords: tuple[str, ...] = option(
        (),
        "The record has all these keywords.",
        flag="--with-keyword",
        metavar="VALUE",
        convert=as_texts,
    )
    filter: Query | None = option(None, "The record matches this query.", convert=as_query)


@dataclass(frozen=True, kw_only=True)
class SearchOptions(PhraseQueryOptions):
    size: int = option(10, "How many records to show.", least=0)
    offset: int = option(0, "How many records to pass over first.", least=0)
    facets: bool = option(False, "Count the labels, phrases and keywords of all the matches.")
    facet_size: int = option(10, "How many values each facet has.", least=1, most=1_000)
    fields: tuple[str, ...] = fields_option()


class _Plan(NamedTuple):
    query: Query
    narrows: bool  # false for the query that matches every record
    sought: dict[str, Phrase]
    wanted: list[str]  # the phrases to mark in the hits
    notes: list[str]


@takes(SearchOptions)
def search(
    cluster: Connection, index: str, phrase: Texts = (), *, options: SearchOptions
) -> SearchResult:
    """Find the records that hold a phrase, or all of several, tightest match first.

    A phrase matches in any inflection, in order, inside one sentence and inside `window` words,
    by default two more than its length. With `facets` and nothing to seek, it surveys the index.
    """
    cluster = as_cluster(cluster)
    live = open_index(cluster, index, partial=True)
    plan = _plan(cluster, live, phrase, options, may_match_all=options.facets)
    body = hits.request(live, plan.query, options.size, texts=True, fields=options.fields)
    body["track_total_hits"] = True
    if options.facets:
        body["aggs"] = facet_request(live, options.facet_size)
    first, found = hits.ranked(cluster, live, body, options.offset, options.fields)
    if not (total := first["hits"]["total"]["value"]):
        require_enriched(cluster, live)
    subset = plan.query if plan.narrows else None
    return {
        "total": total,
        "hits": [
            row
            for start in range(0, len(found), hits.PAGE)
            for row in _rows(live, plan, found[start : start + hits.PAGE], options)
        ],
        "facets": facets(cluster, live, subset, first, options.facet_size)
        if options.facets
        else {},
        "unsearchable": [text for text, it in plan.sought.items() if not it.wordings],
        "notes": plan.notes,
    }


@takes(PhraseQueryOptions)
def phrase_query(
    cluster: Connection, index: str, phrase: Texts = (), *, options: PhraseQueryOptions
) -> Query:
    """Return the query that `search` sends, to nest in your own. It stays valid after a re-mine."""
    cluster = as_cluster(cluster)
    return _plan(cluster, open_index(cluster, index, partial=True), phrase, options).query


def sought_phrases(
    cluster: Cluster, live: Live, texts: Sequence[str], options: MatchOptions
) -> dict[str, Phrase]:
    """Return what to look for, for each typed phrase; refuse what the index cannot answer."""
    live.require_vectors()
    if len(texts) > limits.SEARCH_PHRASES:
        raise LimitError(
            f"The search has more than {limits.SEARCH_PHRASES} phrases. Split it into several."
        )
    check_lengths(texts)
    if options.mentions != "any":
        _require_negation(live)
    curation = live_curation(cluster, live)
    return {text: curation.phrase(text, options.window) for text in texts}


def _require_negation(live: Live) -> None:
    if not marks_negation(live.model):
        raise ModelError(
            f"The model of {live.target!r} is from an earlier release, which did not mark negated "
            "mentions. Run `mine` on it again, or leave `mentions=` out."
        )
    if not with_cues(languages := live.model.settings.languages):
        raise SettingsError(
            f"There are no negation cues for {' or '.join(languages)}, so no mention is known to "
            "be negated. Leave `mentions=` out."
        )


def _notes(live: Live, sought: dict[str, Phrase], mentions: MentionKind) -> list[str]:
    notes = [it.note if it.wordings else _UNSEARCHABLE for it in sought.values()]
    if mentions != "any":
        languages = live.model.settings.languages
        notes += [
            f"There are no negation cues for {name}, so every mention in it counts as affirmed."
            for name in languages
            if name not in with_cues(languages)
        ]
    return list(dict.fromkeys(filter(None, notes)))


def _plan(
    cluster: Cluster,
    live: Live,
    phrase: Texts,
    options: PhraseQueryOptions,
    may_match_all: bool = False,
) -> _Plan:
    groups = [as_texts(phrase), options.any_of, options.none_of]
    sought = sought_phrases(cluster, live, [text for group in groups for text in group], options)
    filters = _filters(cluster, live, options)
    narrows = bool(sought or filters)
    if not narrows and not may_match_all:
        raise InputError(
            "There is nothing to search for. Give a phrase, a label or a filter, or "
            "`facets=True` for a first look at the index."
        )
    notes = _notes(live, sought, options.mentions)
    for note in notes:
        logging.getLogger("es_keyphrase").warning(note)
    every, some, none = ([sought[text].wordings for text in group] for group in groups)
    query = phrase_match(live.layout, every, some, none, filters, options.mentions)
    return _Plan(query, narrows, sought, [*groups[0], *groups[1]], notes)


def _filters(cluster: Cluster, live: Live, options: PhraseQueryOptions) -> list[Query]:
    layout = live.layout
    filters = queries.user_filter(options.filter)
    if options.labels:
        filters.append(queries.has_label(layout, covered_labels(cluster, live, options.labels)))
    filters += [queries.has_label(layout, [label]) for label in options.with_labels]
    chosen = {layout.phrases: options.phrases, layout.keywords: options.keywords}
    return filters + [
        queries.has_value(field, [value]) for field in chosen for value in chosen[field]
    ]


def _rows(
    live: Live, plan: _Plan, found: Sequence[hits.Retrieved], options: SearchOptions
) -> list[HitRow]:
    records = [hit.record(live.model.settings.fields) for hit in found]
    wordings = {text: plan.sought[text].wordings for text in plan.wanted}
    corpus = live.model.analyzer.analyze(records if wordings else [])
    phrases = located(corpus, wordings, options.mentions) or [[] for _ in records]
    return [
        hit_row(live, hit, options.fields, record, rows)
        for hit, record, rows in zip(found, records, phrases, strict=True)
    ]
