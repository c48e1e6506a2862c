"""Finding the records that are nearest to a text, or to a stored record."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice, repeat
from typing import TYPE_CHECKING

import numpy as np

from ..core import limits
from ..core.errors import InputError, LimitError
from ..core.options import Options, as_query, as_texts, option, takes
from ..core.rows import Progress, silent
from ..core.sparse import Sparse
from ..engine.client.connection import Cluster, Connection, as_cluster
from ..engine.query import queries
from ..engine.query.hits import Retrieved
from ..engine.query.neighbours import nearest, runs_scripts
from ..engine.query.queries import Query, Space
from ..engine.store.models import Live, open_index, require_enriched
from ..model.reading import Reading
from ..text.records import Record
from .common.asking import each_batch, fields_option, one_record, own_ids, stored_record
from .common.copies import originals
from .common.labels import covered_labels
from .common.resemblance import resemblances
from .common.results import HitRow, SimilarRow
from .common.snippets import hit_row

if TYPE_CHECKING:
    from ..files import Inputs

_HITS_A_BATCH = 2_000
_OVERFETCH = 4  # times as many records are read, again and again, until enough are no copies
_ROUNDING = 1e-6  # of a score, which the cluster holds in 32 bits


@dataclass(frozen=True, kw_only=True)
class _Scope(Options):
    labels: tuple[str, ...] = option(
        (),
        "Only records with one of these labels.",
        flag="--label",
        metavar="LABEL",
        convert=as_texts,
    )
    filter: Query | None = option(None, "Only records that match this query.", convert=as_query)


@dataclass(frozen=True, kw_only=True)
class SimilarOptions(_Scope):
    size: int = option(10, "How many records to show.", least=1, most=limits.NEIGHBOURS)
    evidence: bool = option(False, "Name the phrases that each hit shares; without them is faster.")
    min_score: float = option(
        0.0, "Leave out records that score less than this.", metavar="S", least=0, most=1
    )
    fold_copies: bool = option(False, "Show near-copies of one text as one hit.")
    fields: tuple[str, ...] = fields_option()


@dataclass(frozen=True, kw_only=True)
class SimilarQueryOptions(_Scope):
    script: bool = option(True, "Score in Painless; without it, in `function_score`.")
    max_phrases: int | None = option(
        None, "Keep only this many of the heaviest phrases.", least=1, most=limits.QUERY_CLAUSES
    )


@takes(SimilarOptions)
def similar(
    cluster: Connection,
    index: str,
    text: str | None = None,
    *,
    id: str | None = None,
    options: SimilarOptions,
) -> list[HitRow]:
    """Return the records nearest to `text`, or to the stored record `id`, with their cosines.

    `evidence` fills each hit's `phrases` and `snippets`, which takes reading the hit's text.
    """
    cluster = as_cluster(cluster)
    live = open_index(cluster, index, partial=True)
    record = _subject(cluster, live, text, id)
    return _hits(cluster, live, [record], [id], options)[0]


@takes(SimilarOptions)
def similar_many(
    cluster: Connection,
    index: str,
    inputs: "Inputs",
    *,
    encoding: str = "utf-8",
    progress: Progress = silent,
    options: SimilarOptions,
) -> Iterator[SimilarRow]:
    """Stream `similar` for each record of files or dicts. A stored record is not its own hit."""
    own = as_cluster(cluster)

    def answer(live: Live, records: list[Record]) -> list[SimilarRow]:
        found = _hits(own, live, records, own_ids(own, live, records), options)
        return [{"id": r.id, "hits": hits} for r, hits in zip(records, found, strict=True)]

    count = min(200, _HITS_A_BATCH // options.size + 1)
    return each_batch(
        own, index, inputs, answer, count=count, encoding=encoding, progress=progress, partial=True
    )


@takes(SimilarQueryOptions)
def similar_query(
    cluster: Connection,
    index: str,
    text: str | None = None,
    *,
    id: str | None = None,
    options: SimilarQueryOptions,
) -> Query:
    """Return a query that scores records as `similar` does, to nest in your own.

    It names the live model's features, so build it anew for each search. Without `script`, or
    if the cluster refuses scripts, it has none and scores alike. `max_phrases` keeps only the
    text's heaviest phrases, which leaves out the others' share of the score.
    """
    cluster = as_cluster(cluster)
    live = open_index(cluster, index, partial=True)
    live.require_vectors()
    space, vectors = _vectors(live, live.model.read([_subject(cluster, live, text, id)]))
    ids, weights = vectors.row(0)
    if options.max_phrases is not None:
        heaviest = np.argsort(-weights, kind="stable")[: options.max_phrases]
        ids, weights = ids[heaviest], weights[heaviest]
    clauses = space.clauses(ids, weights)
    if len(clauses) > limits.QUERY_CLAUSES:
        raise LimitError(
            f"The text needs {len(clauses):,} clauses; a query holds {limits.QUERY_CLAUSES:,}. "
            "Set `max_phrases=`, or run `similar` itself, which adds up several queries."
        )
    filters = _filters(cluster, live, options)
    if id is not None:
        filters.append(queries.unless(queries.has_id(live.layout, [id])))
    script = options.script and runs_scripts(cluster, live, space)
    return space.cosine(clauses, filters, script)


def _subject(cluster: Cluster, live: Live, text: str | None, id: str | None) -> Record:
    if text is not None and id is None:
        return one_record(text)
    if text is not None or id is None:
        raise InputError("Give either a text or the id of a stored record.")
    return stored_record(cluster, live, id).record(live.model.settings.fields)


def _filters(cluster: Cluster, live: Live, scope: _Scope) -> list[Query]:
    labels = covered_labels(cluster, live, scope.labels) if scope.labels else ()
    by_label = [queries.has_label(live.layout, labels)] if labels else []
    return by_label + queries.user_filter(scope.filter)


def _vectors(live: Live, reading: Reading) -> tuple[Space, Sparse]:
    """Older models and the paper's have only the vectors of their phrases."""
    if reading.related is None:
        return queries.phrase_space(live), reading.queries()
    return queries.related_space(live), reading.related.boosts


def _hits(
    cluster: Cluster,
    live: Live,
    records: Sequence[Record],
    selves: Sequence[str | None],
    options: SimilarOptions,
) -> list[list[HitRow]]:
    asked, filters = live.model.read(records), _filters(cluster, live, options)
    space, vectors = _vectors(live, asked)

    def best(rows: Sequence[int], size: int) -> list[list[Retrieved]]:
        results = nearest(
            cluster,
            live,
            vectors if len(rows) == len(records) else vectors.take(np.array(rows)),
            size,
            filters,
            space=space,
            skip=[selves[row] for row in rows],
            script=True,
            texts=options.evidence or options.fold_copies,
            fields=options.fields,
        )
        if not all(results):
            require_enriched(cluster, live, vectors=True)
        least = options.min_score - _ROUNDING
        return [[hit for hit in hits if hit.score >= least] for hits in results]

    if not options.fold_copies:
        return _rows(live, asked, best(range(len(records)), options.size), options)
    folded = _folded(live, best, len(records), options.size)
    rows = _rows(live, asked, [[group[0] for group in groups] for groups in folded], options)
    for row, group in zip(chain(*rows), chain(*folded), strict=True):
        row["copies"] = [copy.id for copy in group[1:]]
    return rows


def _folded(
    live: Live, best: Callable[[Sequence[int], int], list[list[Retrieved]]], n_texts: int, size: int
) -> list[list[list[Retrieved]]]:
    """Return each text's `size` best groups of near-copies. `best` fetches some texts' hits."""
    folded: list[list[list[Retrieved]]] = [[] for _ in range(n_texts)]
    waiting, fetched = list(range(n_texts)), size
    while waiting:
        fetched = min(_OVERFETCH * fetched + 1, limits.NEIGHBOURS)
        rows, waiting = waiting, []
        for row, hits in zip(rows, best(rows, fetched), strict=True):
            groups: dict[int, list[Retrieved]] = {}
            reading = live.model.read([hit.record(live.model.settings.fields) for hit in hits])
            for hit, original in zip(hits, originals(reading), strict=True):
                groups.setdefault(original, []).append(hit)
            folded[row] = list(groups.values())[:size]
            # One group beyond the last shows that no more of its copies follow at the same score.
            if len(groups) <= size and len(hits) == fetched < limits.NEIGHBOURS:
                waiting.append(row)
    return folded


def _rows(
    live: Live, asked: Reading, found: list[list[Retrieved]], options: SimilarOptions
) -> list[list[HitRow]]:
    if not options.evidence:
        return [[hit_row(live, hit, options.fields) for hit in hits] for hits in found]
    flat = list(chain(*found))
    records = [hit.record(live.model.settings.fields) for hit in flat]
    phrases = resemblances(asked, live.model.read(records), list(map(len, found)))
    rows = map(partial(hit_row, live), flat, repeat(options.fields), records, phrases)
    return [list(islice(rows, len(hits))) for hits in found]
