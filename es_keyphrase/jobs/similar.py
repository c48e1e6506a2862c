"""Finding the records that are nearest to a text, or to a stored record."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import TYPE_CHECKING

import numpy as np

from ..core import limits
from ..core.errors import InputError, LimitError
from ..core.options import Options, as_query, as_texts, option, takes
from ..core.rows import Progress, silent
from ..core.sparse import Sparse, best_places, marked_in_runs, owners, pointers
from ..engine.client.connection import Cluster, Connection, as_cluster
from ..engine.query import queries
from ..engine.query.hits import Found, stored
from ..engine.query.neighbours import nearest
from ..engine.query.queries import Query
from ..engine.store.models import Live, open_index, require_enriched
from ..text.records import Record
from .common.asking import each_batch, one_record, own_ids
from .common.results import Hit, SimilarRow
from .common.snippets import hit_row

if TYPE_CHECKING:
    from ..files import Inputs

_HITS_A_BATCH = 2_000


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
) -> list[Hit]:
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

    It names the live model's features, so build it anew for each search. Without `script`, it
    gives the same scores on a cluster that refuses scripts. `max_phrases` keeps only the text's
    heaviest phrases, which leaves out the others' share of the score.
    """
    cluster = as_cluster(cluster)
    live = open_index(cluster, index, partial=True)
    live.require_vectors()
    ids, weights = live.model.read([_subject(cluster, live, text, id)]).queries().row(0)
    if options.max_phrases is not None:
        heaviest = np.argsort(-weights, kind="stable")[: options.max_phrases]
        ids, weights = ids[heaviest], weights[heaviest]
    clauses = queries.feature_clauses(live, ids, weights)
    if len(clauses) > limits.QUERY_CLAUSES:
        raise LimitError(
            f"The text needs {len(clauses):,} clauses; a query holds {limits.QUERY_CLAUSES:,}. "
            "Set `max_phrases=`, or run `similar` itself, which adds up several queries."
        )
    filters = _filters(live, options)
    if id is not None:
        filters.append(queries.negated(queries.has_id(live.layout, [id])))
    return queries.cosine(live, clauses, filters, options.script)


def _subject(cluster: Cluster, live: Live, text: str | None, id: str | None) -> Record:
    if text is not None and id is None:
        return one_record(text)
    if text is not None or id is None:
        raise InputError("Give either a text or the id of a stored record.")
    records = [
        hit.record(live.model.settings.fields) for hit in stored(cluster, live, as_texts(id))
    ]
    if not records:
        raise InputError(
            f"{live.target!r} has no enriched record with the id {id[:100]!r}. Check the id; "
            f"for a new record, run `es-keyphrase enrich {live.target}` first."
        )
    if any(record.texts != records[0].texts for record in records):
        raise InputError(
            f"Several records have the id {id[:100]!r}, under different routing values or in "
            "different indices. Give the text of the one that you mean."
        )
    return records[0]


def _filters(live: Live, scope: _Scope) -> list[Query]:
    by_label = [queries.has_label(live.layout, scope.labels)] if scope.labels else []
    return by_label + queries.user_filter(scope.filter)


def _hits(
    cluster: Cluster,
    live: Live,
    records: Sequence[Record],
    selves: Sequence[str | None],
    options: SimilarOptions,
) -> list[list[Hit]]:
    size, filters, evidence = options.size, _filters(live, options), options.evidence
    vectors = live.model.read(records).queries()
    found = nearest(cluster, live, vectors, size, filters, skip=selves, script=True, texts=evidence)
    if not all(found):
        require_enriched(cluster, live, vectors=True)
    if evidence:
        return _explained(live, vectors, found)
    return [[hit_row(hit) for hit in hits] for hits in found]


def _explained(live: Live, vectors: Sparse, found: list[list[Found]]) -> list[list[Hit]]:
    """Give each hit the query's phrases that stand in it, those that weigh most first."""
    records = [hit.record(live.model.settings.fields) for hits in found for hit in hits]
    reading = live.model.read(records)
    held = reading.vectors()
    ptr = pointers(list(map(len, found)))
    # A key names a query and a phrase at once.
    asked = owners(vectors.ptr).astype(np.int64) << 32 | vectors.ids
    offered = owners(ptr).astype(np.int64).repeat(np.diff(held.ptr)) << 32 | held.ids
    order = asked.argsort()
    at = order.take(asked.searchsorted(offered, sorter=order), mode="clip")
    parts = held.values * vectors.values.take(at) * (asked.take(at) == offered)
    shared_ptr, places = best_places(parts, held.ptr, marked_in_runs(parts > 0, held.ptr))
    phrases = reading.evidence(shared_ptr, held.ids.take(places))
    rows = list(map(hit_row, chain.from_iterable(found), records, phrases))
    return [rows[a:b] for a, b in pairwise(ptr.tolist())]
