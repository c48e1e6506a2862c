"""The records that a person should look at next: `review`."""

import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

from ..core.errors import InputError
from ..core.options import Options, as_query, as_texts, option, takes
from ..core.rows import Answer, LabelRow, Method
from ..core.threads import batched
from ..engine.client.connection import Cluster, Connection, as_cluster
from ..engine.query.neighbours import labelled, nearest
from ..engine.query.queries import Query, boolean, unless, user_filter
from ..engine.query.scan import Slice, count, pages, resuming
from ..engine.store.decisions import (
    EVERY_DECISION,
    count_decided,
    histories_of,
    read_decisions,
    standing,
)
from ..engine.store.layout import record_id
from ..engine.store.models import Live
from ..engine.write.decisions import with_ids
from ..model.grounds import in_turn
from ..model.teaching import pool_size, teaching_order
from ..text.records import Fields, Record, strings
from .common.reviewing import (
    QueueRow,
    Reason,
    label_counts,
    marked_texts,
    open_for_review,
    present_records,
    version_of,
)

_POOL_CHARACTERS = 8_000  # for each record that a pool should have: longer texts make it smaller
_RECHECKED = 2_000  # decisions whose text one request compares, at least
_VOTED_ON = 100  # labelled records whose neighbours one request asks for, at least
_LIKELY = 0.7  # a record is in doubt if its neighbours find a label that it lacks this likely
_UNLABELLED_A_DOUBTFUL = 4
_BATCH = 250


@dataclass(frozen=True, kw_only=True)
class ReviewOptions(Options):
    size: int = option(100, "How many records to give.", metavar="N", least=1, most=5_000)
    only: Reason | None = option(None, "Give one kind of record alone.")
    filter: Query | None = option(None, "Only records that match this query.", convert=as_query)
    slice: str | None = option(
        None, "Give share I of N, so that reviewers get different records.", metavar="I/N"
    )
    skip: tuple[str, ...] = option((), "Ids to leave out.", convert=as_texts, offered=("rest",))


class _Queued(NamedTuple):
    record: Record
    reason: Reason
    current: Sequence[str]


@takes(ReviewOptions)
def review(cluster: Connection, index: str, *, options: ReviewOptions) -> list[QueueRow]:
    """Return the records to check next, each with suggested labels and their evidence.

    Those whose text changed after a decision come first. The unlabelled ones follow in the order
    that teaches the model most, and every fifth row is a stored label in doubt.
    """
    cluster = as_cluster(cluster)
    queue = _Queue(cluster, open_for_review(cluster, index), options)
    changed, decided = queue.rechecked(every=options.only == "changed")
    if options.only == "changed":
        return queue.rows(changed[: options.size])
    unlabelled = [] if options.only == "doubtful" else queue.unlabelled(decided)
    doubtful = []
    if options.only != "unlabelled" and queue.live.model.can_label:
        doubtful = queue.doubtful(max(options.size - len(unlabelled), options.size // 5, 1))
    step = _UNLABELLED_A_DOUBTFUL
    turns = (
        [*unlabelled[step * turn : step * (turn + 1)], *doubtful[turn : turn + 1]]
        for turn in range(options.size)
    )
    chosen = list(islice(chain([] if options.only else changed, *turns), options.size))
    return queue.rows(chosen)


class _Queue:
    """One request. It looks at random samples, so its cost does not grow with the index."""

    def __init__(self, cluster: Cluster, live: Live, options: ReviewOptions) -> None:
        self.cluster, self.live, self._size = cluster, live, options.size
        self._fields, self._share = live.model.settings.fields, Slice.parse(options.slice)
        self._skipped = set(options.skip)
        self._multi = live.model.can_label and live.model.labeller.scheme.multi
        # A decision on a record that the model does not learn from would teach it nothing.
        self._filters = user_filter(live.model.settings.filter) + user_filter(options.filter)
        self._is_labelled = {"exists": {"field": live.layout.labels}}
        self._decided = count_decided(cluster, live.state)
        self._seed = self._decided + len(self._skipped)  # so that the samples move on

    def rechecked(self, every: bool) -> tuple[list[_Queued], list[Record]]:
        """Sort decided records into those whose text has changed since, and the others."""
        wanted = self._decided if every else max(_RECHECKED, pool_size(self._size))
        query = _at_random(EVERY_DECISION, wanted, self._decided, self._seed)
        histories = read_decisions(self.cluster, self.live.state, query).histories
        changed, decided = [], []
        for id, records in present_records(self.cluster, self.live, histories).items():
            if own := [it for it in records if standing(histories[id], it, self._fields)]:
                decided += own
            elif histories[id][-1].field == self._fields.label and self._is_offered(id):
                changed.append(_Queued(records[0], "changed", histories[id][-1].labels))
        self._skipped.update(it.record.id for it in changed)
        return self._matching(changed), decided

    def _matching(self, queued: list[_Queued]) -> list[_Queued]:
        if not (queued and self._filters):
            return queued
        query = boolean(filter=[*self._filters, with_ids([it.record.id for it in queued])])
        found = {record.id for record in self._read(query, float("inf"))}
        return [it for it in queued if it.record.id in found]

    def unlabelled(self, decided: Sequence[Record]) -> list[_Queued]:
        # A record that was overwritten has lost our field of labels, but may have its own.
        sample = self._sample(unless(self._is_labelled), pool_size(self._size))
        pool = [record for record in sample if not record.labels]
        examples = label_counts(self.cluster, self.live) if pool else {}
        order = teaching_order(self.live.model, pool, self._size, decided, examples)
        return [_Queued(pool[i], "unlabelled", ()) for i in order]

    def doubtful(self, wanted: int) -> list[_Queued]:
        """The weights learned from these very labels, so they only shortlist. Neighbours judge."""
        pool = [it for it in self._sample(self._is_labelled, pool_size(wanted)) if it.labels]
        shortlist = [it for it, _ in self._weakest(pool, "weights")[: max(_VOTED_ON, 3 * wanted)]]
        voted = self._weakest(shortlist, "neighbours")
        doubted = [record for record, answer in voted if _missing(record, answer["labels"])]
        # One wrong label must not cast doubt on the records next to it.
        again = self._answers(doubted, "neighbours", evidence=False, passed_over=1)
        return [
            _Queued(record, "doubtful", record.labels)
            for record, answer in zip(doubted, again, strict=True)
            if _missing(record, answer["labels"], least=0)
        ]

    def _weakest(self, records: Sequence[Record], method: Method) -> list[tuple[Record, Answer]]:
        pairs = zip(records, self._answers(records, method, evidence=False), strict=True)
        return sorted(pairs, key=lambda pair: -_doubt(*pair))

    def rows(self, queued: Sequence[_Queued]) -> list[QueueRow]:
        doubted = [it.record for it in queued if it.reason == "doubtful"]
        others = [it.record for it in queued if it.reason != "doubtful"]
        by_vote, blended = self._answers(doubted, "neighbours"), self._answers(others, "auto")
        answers = (next(by_vote if it.reason == "doubtful" else blended) for it in queued)
        pairs = zip(queued, answers, strict=True)
        return [_row(it, answer, self._fields, self._multi) for it, answer in pairs]

    def _is_offered(self, id: str) -> bool:
        share = zlib.crc32(id.encode(errors="replace")) % self._share.parts
        return share == self._share.number and id not in self._skipped

    def _sample(self, kind: Query, size: int) -> list[Record]:
        """Read about `size` records of a kind that are this reviewer's to decide on."""
        query = boolean(filter=[kind, *self._filters])
        # Some will turn out to be another reviewer's, skipped, or decided.
        wanted = (size + len(self._skipped) + min(self._decided, size)) * self._share.parts
        total = count(self.cluster, self.live.target, query)
        query = _at_random(query, wanted, total, self._seed)
        records = self._read(query, wanted * _POOL_CHARACTERS) if total else []
        histories = histories_of(self.cluster, self.live.state, [it.id for it in records])
        return [it for it in records if not standing(histories.get(it.id, ()), it, self._fields)]

    def _read(self, query: Query, characters: float) -> list[Record]:
        """Read the records on offer, until there is enough text and enough of them."""
        live, id_field = self.live, self.live.layout.field("id")

        def read() -> list[Record]:
            records: list[Record] = []
            left, source = characters, [*self._fields.names, id_field]
            with closing(pages(self.cluster, live.target, source, query=query)) as found:
                for hit in chain.from_iterable(found):
                    stored = hit.get("_source", {})
                    # A copy has another `_id` than its record where two records share one.
                    ours = strings(stored, id_field) if live.state.is_copy else None
                    if self._is_offered(id := record_id(ours[0]) if ours else hit["_id"]):
                        with suppress(InputError):  # `enrich` lists an unreadable record
                            records.append(self._fields.record(stored, id))
                            left -= records[-1].size
                    if left < 0 and len(records) > 2 * self._size:
                        break
            return [it for it in records if any(text.strip() for _, text in it.texts)]

        return resuming(read)

    def _answers(
        self, records: Sequence[Record], method: Method, evidence: bool = True, passed_over: int = 0
    ) -> Iterator[Answer]:
        """Label stored records. None is its own neighbour, and the nearest may be `passed_over`."""
        live, model = self.live, self.live.model
        if not model.can_label:
            yield from (Answer(labels=[], ranking=[]) for _ in records)
            return
        for batch in batched(records, _BATCH):
            reading, hits = model.read(batch), None
            if method != "weights":
                queries, own = reading.queries(), [record.id for record in batch]
                found = nearest(
                    self.cluster, live, queries, model.neighbours, labelled(live), skip=own
                )
                hits = [[(hit.score, hit.labels) for hit in near[passed_over:]] for near in found]
            yield from reading.classify(method, hits, evidence=evidence)


def _at_random(query: Query, wanted: int, total: int, seed: int) -> Query:
    """Narrow a query that has `total` matches to about `wanted` of them."""
    if total <= wanted:
        return query
    dice = {
        "functions": [{"random_score": {"seed": seed, "field": "_seq_no"}}],
        "boost_mode": "replace",
    }
    return {"function_score": {"query": query, **dice, "min_score": 1 - wanted / total}}


def _doubt(record: Record, answer: Answer) -> float:
    """Return the probability of the likeliest label that a record lacks.

    That its own is unlikely says less: neighbours miss every rare label, and every odd record's.
    """
    return max(
        (it["score"] for it in answer["ranking"] if it["label"] not in record.labels), default=0
    )


def _missing(record: Record, rows: Sequence[LabelRow], least: float = _LIKELY) -> list[LabelRow]:
    return [it for it in rows if it["score"] >= least and it["label"] not in record.labels]


def _row(queued: _Queued, answer: Answer, fields: Fields, multi: bool) -> QueueRow:
    chosen, phrases = answer["labels"], answer.get("phrases", [])
    # A label that is left in a sheet becomes a decision, so a mere guess is only an alternative.
    labels = [it["label"] for it in chosen if it.get("phrases") or it["score"] >= _LIKELY]
    if multi and queued.reason == "doubtful":  # so that accepting it drops no stored label
        added = _missing(queued.record, chosen)
        labels = [*queued.current, *(row["label"] for row in added)]
        phrases = in_turn([row.get("phrases", []) for row in added])
    return {
        "id": queued.record.id,
        "version": version_of(queued.record, fields),
        "reason": queued.reason,
        "labels": labels or None,
        "current": list(queued.current),
        "ranking": [*chosen, *answer["ranking"][len(chosen) :]],
        "phrases": phrases,
        "texts": marked_texts(queued.record, phrases),
    }
