"""People's decisions on labels: making, undoing, listing, copying and counting them."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime

from ..core import limits
from ..core.errors import InputError, SettingsError
from ..core.options import Options, option, takes
from ..core.threads import batched
from ..engine.client.connection import Connection, as_cluster
from ..engine.query.scan import PAGE_RECORDS
from ..engine.store.decisions import (
    Decision,
    History,
    change_histories,
    read_decisions,
    standing,
    text_digests,
    text_version,
)
from ..engine.store.state import State, read_state
from ..engine.write.bulk import first_ids
from ..engine.write.decisions import put_to_vote
from ..text.records import Fields, Record
from .common.carrying import carry
from .common.reviewing import (
    DecisionRow,
    OverruledRow,
    ReviewProgress,
    open_for_review,
    present_records,
    progress_of,
)
from .common.snippets import snippets
from .review_sheets import Returned, checked_rows


@dataclass(frozen=True, kw_only=True)
class DecideOptions(Options):
    reviewer: str | None = option(None, "A name to keep with the decisions.", metavar="NAME")
    new_labels: bool = option(False, "Allow labels that the index does not have yet.")

    def __post_init__(self) -> None:
        super().__post_init__()
        name = "" if self.reviewer is None else self.reviewer
        if not isinstance(name, str) or len(name) > limits.LABEL_CHARACTERS:
            raise SettingsError("`reviewer=` is not a name. Give a short text.")


@dataclass(frozen=True, kw_only=True)
class DecisionsOptions(Options):
    size: int | None = option(None, "How many to list.", metavar="N", least=1, otherwise="all")
    offset: int = option(0, "How many of the newest to pass over.", least=0, offered=("rest",))


@takes(DecideOptions)
def decide(
    cluster: Connection,
    index: str,
    decisions: Returned,
    *,
    encoding: str = "utf-8",
    options: DecideOptions,
) -> list[DecisionRow]:
    """Store the labels that people chose, from a sheet or from rows of `id` and `labels`.

    An empty list is the decision that a record has no label, and None decides nothing. A row's
    `version`, from the queue, says which text was read. Nothing is stored unless every id and label
    is known. The vote follows at once, and the model at the next `mine`.
    """
    cluster = as_cluster(cluster).patient()
    live = open_for_review(cluster, index)
    fields, now = live.model.settings.fields, datetime.now(UTC).isoformat(timespec="microseconds")
    made: dict[str, dict[str, tuple[Record, Decision]]] = {}  # by id, and then by version
    for entry, record in checked_rows(cluster, live, decisions, encoding, options.new_labels):
        texts = text_digests(record, fields)
        if entry.version not in (None, text_version(texts)):
            texts = dict.fromkeys(texts, str(entry.version))  # which fits no text
        new = Decision(entry.labels or (), fields.label, texts, now, options.reviewer)
        _, first = made.setdefault(record.id, {}).setdefault(text_version(texts), (record, new))
        if set(first.labels) != set(new.labels):
            raise InputError(
                f"{entry.where}: {record.id!r} has other labels in an earlier row, so nothing was "
                "applied. Delete one of the two rows."
            )

    def with_new(id: str, history: History) -> History:
        return (*history, *(new for _, new in made[id].values() if not _as_held(new, history)))

    histories = change_histories(cluster, live.state, list(made), with_new)
    put_to_vote(cluster, live.state, list(made))
    return [
        _row(record, fields, _as_held(new, history) or new, history)
        for id, history in histories.items()
        for record, new in made[id].values()
    ]


def _as_held(new: Decision, history: History) -> Decision | None:
    """Find a decision that was sent before, as after a failure, and was not overruled since."""
    on_its_text = [it for it in history if (it.field, it.texts) == (new.field, new.texts)]
    same = (it for it in on_its_text if replace(new, time=it.time) == it)
    return next((it for it in same if it.time == new.time or it is on_its_text[-1]), None)


def undo(
    cluster: Connection, index: str, decisions: Returned, *, encoding: str = "utf-8"
) -> list[DecisionRow]:
    """Take decisions back, and return them. Those that they had overruled count again.

    Give a sheet that was applied, or rows with an `id`. A row takes back its record's newest
    decision with the row's `time` and `labels`, as far as it has those.
    """
    cluster = as_cluster(cluster).patient()
    live = open_for_review(cluster, index)
    rows = checked_rows(cluster, live, decisions, encoding, new_labels=True, undoing=True)
    wanted = {record.id: (entry, record) for entry, record in rows}
    undone: dict[str, Decision] = {}

    def without(id: str, history: History) -> History:
        entry = wanted[id][0]
        named = [
            decision
            for decision in history
            if entry.time in (None, decision.time)
            and (entry.labels is None or set(entry.labels) == set(decision.labels))
        ]
        # The first reading chooses, so that a write which is tried again takes back no second one.
        if named:
            undone.setdefault(id, named[-1])
        return tuple(decision for decision in history if decision != undone.get(id))

    change_histories(cluster, live.state, list(wanted), without)
    put_to_vote(cluster, live.state, list(wanted))
    if wanted and not undone:
        raise InputError(
            f"There is no such decision on {first_ids(map(repr, wanted), len(wanted))}. "
            "Perhaps it was undone already."
        )
    fields = live.model.settings.fields
    return [_row(wanted[id][1], fields, decision, ()) for id, decision in undone.items()]


@takes(DecisionsOptions)
def decisions(cluster: Connection, index: str, *, options: DecisionsOptions) -> list[DecisionRow]:
    """List the decision on each record that the index still shows, newest first."""
    cluster = as_cluster(cluster)
    live = open_for_review(cluster, index)
    histories, fields = read_decisions(cluster, live.state).histories, live.model.settings.fields
    ids = sorted(sorted(histories), key=lambda id: histories[id][-1].time, reverse=True)
    end = len(ids) if options.size is None else options.offset + options.size
    rows: list[DecisionRow] = []
    for part in batched(ids, PAGE_RECORDS, PAGE_RECORDS, lambda _: 1):
        records = present_records(cluster, live, part)
        for id in filter(records.__contains__, part):
            history = histories[id]
            own = [(it, one) for it in records[id] if (one := standing(history, it, fields))]
            for record, decision in own or [(records[id][0], history[-1])]:
                rows.append(_row(record, fields, decision, history))
        if len(rows) >= end:
            break
    return rows[options.offset :][: options.size]


def copy_decisions(cluster: Connection, index: str, source: str) -> int:
    """Copy another index's decisions to the records with the same id and text, and count those.

    `source` is the name that was reviewed, as before a reindex. Only its model index must exist.
    """
    cluster = as_cluster(cluster).patient()
    live = open_for_review(cluster, index)
    other = read_state(cluster, source) or State(source=source, target=source)
    if not (ids := carry(cluster, live.state, live.model.settings.fields, other)):
        raise InputError(
            f"{other.model_index!r} holds no decision that fits a record of {index!r} by id, text "
            "and label field. Check the name; for a copy made with `into=`, give the copy's."
        )
    put_to_vote(cluster, live.state, ids)
    return len(ids)


def review_progress(cluster: Connection, index: str) -> ReviewProgress:
    """Count the decided records, and say whether enough are new to mine again."""
    cluster = as_cluster(cluster)
    return progress_of(cluster, open_for_review(cluster, index).state)


def _row(record: Record, fields: Fields, decision: Decision, history: History) -> DecisionRow:
    def brief(one: Decision) -> OverruledRow:
        return {"labels": list(one.labels), "time": one.time, "reviewer": one.reviewer}

    texts = text_digests(record, fields)
    fits = decision.fits(texts)
    return {
        "id": record.id,
        **brief(decision),
        "version": text_version(texts if fits else decision.texts),
        "outdated": not fits or decision.field != fields.label,
        "own": list(record.labels),
        "overruled": [brief(one) for one in reversed(history) if one != decision],
        "snippets": snippets(record, ()),
    }
