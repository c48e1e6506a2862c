"""People's decisions on labels, kept in the model index: one document for each decided record.

A document holds every decision on its record, oldest first, and is only ever replaced as it was
read. So two reviewers who decide at once both stay in it.
"""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from hashlib import sha256
from typing import Any

from ...core.errors import ClusterError, ModelError
from ...text.records import Fields, Record
from ..client.bodies import request_json
from ..client.connection import Cluster, path
from ..client.failures import RequestError
from ..query.scan import PAGE_RECORDS, Hit, Selection, count, pages, resuming
from ..write import indices
from ..write.bulk import Action, Bulk, Tally, action, guarded
from .state import EVERY_MODEL_INDEX, State, served_by

DECISIONS_FORMAT = 1

# `source` and `stored` are the fields that every model index maps. No index has this name.
_KIND = "/decisions"
EVERY_DECISION: dict[str, Any] = {"term": {"source": _KIND}}
_DIGEST_DIGITS = 12
_ATTEMPTS = 50
_STORES, _SAMPLED = 1_000, 20  # other model indices looked into, and decisions read from each


@dataclass(frozen=True)
class Decision:
    """The labels that a person gave a record, in place of those in its `field`.

    `texts` has a digest of each text field that they read.
    """

    labels: tuple[str, ...]
    field: str
    texts: Mapping[str, str]
    time: str
    reviewer: str | None = None

    def fits(self, texts: Mapping[str, str]) -> bool:
        """Whether a text is the one decided on, in the fields that were read both then and now."""
        return all(self.texts.get(name, digest) == digest for name, digest in texts.items())


History = tuple[Decision, ...]
"""The decisions on one record, oldest first."""


def text_digests(record: Record, fields: Fields) -> dict[str, str]:
    """Digest each text field. A change of spacing alone is no change."""

    def digest(name: str) -> str:
        own = (text for key, text in record.texts if key == name or key.startswith(f"{name}["))
        return _digest(" ".join(" ".join(own).split()))

    return {name: digest(name) for name in fields.text}


def text_version(texts: Mapping[str, str]) -> str:
    """Sum up a record's digests in one word, which no spreadsheet takes for a number."""
    return "v" + _digest(" ".join(texts[name] for name in sorted(texts)))


def _digest(text: str, digits: int = _DIGEST_DIGITS) -> str:
    return sha256(text.encode(errors="surrogatepass")).hexdigest()[:digits]


def standing(history: History, record: Record, fields: Fields) -> Decision | None:
    """Return the newest decision on the record's present text and on this field of labels."""
    texts = text_digests(record, fields) if history else {}
    own = (it for it in reversed(history) if it.field == fields.label and it.fits(texts))
    return next(own, None)


def as_decided(record: Record, fields: Fields, history: History) -> Record:
    """Return a record with the labels that count: those of its standing decision, or its own."""
    decision = standing(history, record, fields) if history else None
    return replace(record, labels=decision.labels) if decision else record


@dataclass(frozen=True)
class Decisions:
    """All of an index's decisions. `until` is when the newest was stored, in milliseconds."""

    histories: Mapping[str, History]
    until: int = 0

    def over(self, records: Iterable[Record], fields: Fields) -> Iterator[Record]:
        """Yield the records with the labels that count."""
        return (as_decided(it, fields, self.histories.get(it.id, ())) for it in records)


def read_decisions(
    cluster: Cluster, state: State | None, query: Selection = EVERY_DECISION
) -> Decisions:
    """Read the decisions whose documents match. A name that was never mined has none."""
    if state is None:
        return Decisions({})
    try:
        found = resuming(
            lambda: list(pages(cluster, state.model_index, True, query=query, size=PAGE_RECORDS))
        )
    except RequestError as error:
        if error.status != 404:
            raise
        found = []
    sources = [hit["_source"] for hits in found for hit in hits]
    histories = {source["id"]: _history(state, source) for source in sources}
    return Decisions(histories, max((source["stored"] for source in sources), default=0))


def histories_of(cluster: Cluster, state: State, ids: Iterable[str]) -> Mapping[str, History]:
    """Look up the decisions on some records.

    A job that writes calls this after it has read the records. A decision that it misses is then
    written to the record after its own write, or makes that write fail.
    """
    wanted, found = [_document_id(id) for id in ids], dict[str, History]()
    for start in range(0, len(wanted), PAGE_RECORDS):
        query = {"ids": {"values": wanted[start : start + PAGE_RECORDS]}}
        found.update(read_decisions(cluster, state, query).histories)
    return found


def count_decided(cluster: Cluster, state: State, after: int = 0) -> int:
    """Count the records whose decisions last changed after a time, in milliseconds."""
    query = {"bool": {"filter": [EVERY_DECISION, {"range": {"stored": {"gt": after}}}]}}
    try:
        return count(cluster, state.model_index, query)
    except RequestError as error:
        if error.status != 404:
            raise
        return 0


def decided_elsewhere(cluster: Cluster, state: State) -> list[tuple[State, dict[str, History]]]:
    """List the other names with decisions that this user may read, each with a few of them.

    Such a name may have no model any more, nor an index, so its State holds nothing but names.
    """
    sample = {"sample": {"top_hits": {"size": _SAMPLED}}}
    stores = {"stores": {"terms": {"field": "_index", "size": _STORES}, "aggs": sample}}
    body = {"size": 0, "query": EVERY_DECISION, "aggs": stores}
    target = path(EVERY_MODEL_INDEX, "_search")
    reply = cluster.optional("POST", target, body, expand_wildcards="open,hidden") or {}
    found = []
    for store in reply.get("aggregations", {}).get("stores", {}).get("buckets", ()):
        sources = [hit["_source"] for hit in store["sample"]["hits"]["hits"]]
        if store["key"] != state.model_index and sources[0]["format"] <= DECISIONS_FORMAT:
            name, old_name = served_by(store["key"])
            other = State(source=sources[0]["index"], target=name, old_name=old_name)
            found.append((other, {source["id"]: _history(other, source) for source in sources}))
    return found


def change_histories(
    cluster: Cluster, state: State, ids: Sequence[str], change: Callable[[str, History], History]
) -> dict[str, History]:
    """Replace each record's history by `change` of it, which may be called several times."""
    tally, saved = Tally(), dict[str, History]()
    for start in range(0, len(ids), PAGE_RECORDS):
        waiting = list(ids[start : start + PAGE_RECORDS])
        for _ in range(_ATTEMPTS):
            actions = []
            wanted = [{"_id": _document_id(id)} for id in waiting]
            for id, held in zip(waiting, cluster.mget(state.model_index, wanted), strict=True):
                old = _history(state, held["_source"]) if held["found"] else ()
                saved[id] = change(id, old)
                if saved[id] != old:
                    actions.append(_replacing(held, state.source, id, saved[id]))
            outcome = Bulk(cluster, tally).send(actions)
            if not (waiting := [actions[i].id for i in outcome.changed + outcome.gone]):
                break
        tally.rejected.update(dict.fromkeys(waiting, "others keep deciding on it"))
    indices.refresh(cluster, state.model_index)
    for id, reason in tally.rejected.items():
        raise ClusterError(
            f"The decisions on {len(tally.rejected):,} records were not stored, such as {id!r} "
            f"({reason}). Send them all again: none is stored twice."
        )
    return saved


def _document_id(id: str) -> str:
    return f"decisions-{_digest(id, 32)}"


def _replacing(held: Hit, index: str, id: str, history: History) -> Action:
    body = request_json(
        {
            "format": DECISIONS_FORMAT,
            "source": _KIND,
            "stored": time.time_ns() // 1_000_000,
            "index": index,
            "id": id,
            "decisions": [asdict(decision) for decision in history],
        }
    )
    if not history:
        made = guarded("delete", held)
    elif held["found"]:
        made = guarded("index", held, body)
    else:
        made = action("create", {"_index": held["_index"], "_id": held["_id"]}, body)
    return made._replace(id=id)


def _history(state: State, source: Mapping[str, Any]) -> History:
    if source["format"] > DECISIONS_FORMAT:
        raise ModelError(
            f"{state.model_index!r} holds decisions of format {source['format']}, and this release "
            f"reads up to {DECISIONS_FORMAT}. Upgrade es-keyphrase."
        )
    return tuple(Decision(**it | {"labels": tuple(it["labels"])}) for it in source["decisions"])
