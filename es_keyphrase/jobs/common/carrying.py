"""Decisions that were made under another name for the same records, as before a reindex."""

import logging
from collections.abc import Mapping

from ...engine.client.connection import Cluster
from ...engine.store.decisions import (
    History,
    change_histories,
    count_decided,
    decided_elsewhere,
    read_decisions,
    text_digests,
)
from ...engine.store.model_index import prepare_model_index
from ...engine.store.names import names_over
from ...engine.store.state import State
from ...text.records import Fields
from .reviewing import records_by_id

_log = logging.getLogger("es_keyphrase")


def carry(cluster: Cluster, state: State, fields: Fields, other: State) -> list[str]:
    """Copy the decisions of another name that fit this one's records. Return the records' ids."""
    fitting = _fitting(cluster, state, fields, read_decisions(cluster, other).histories)

    def merged(id: str, history: History) -> History:
        new = (decision for decision in fitting[id] if decision not in history)
        return tuple(sorted([*history, *new], key=lambda decision: decision.time))

    if fitting:
        prepare_model_index(cluster, state)
        change_histories(cluster, state, list(fitting), merged)
    return list(fitting)


def inherit(cluster: Cluster, state: State, fields: Fields) -> None:
    """Before a name's first model, take over what was decided on its very records.

    Another index with the same ids and texts may be a reindex, or may be labelled to another end.
    Only the user can tell, so it is named and left.
    """
    if state.generations or not (found := decided_elsewhere(cluster, state)):
        return
    members, is_first = names_over(cluster, state.source), not count_decided(cluster, state)
    wider = {name for one in members for name, hidden in one.items() if not hidden}
    for other, sample in found:
        if other.source in {state.source, *wider}:
            if ids := carry(cluster, state, fields, other):
                _log.warning(
                    "The decisions on %s records were copied from %r. Later ones are not shared.",
                    f"{len(ids):,}",
                    other.target,
                )
        elif is_first and _fitting(cluster, state, fields, sample):
            _log.warning(
                "Records with these ids and texts were reviewed in %r. For those decisions to "
                "count here, run `es-keyphrase review %s --copy-from %s`, and then `mine` again.",
                other.target,
                state.target,
                other.target,
            )


def _fitting(
    cluster: Cluster, state: State, fields: Fields, histories: Mapping[str, History]
) -> dict[str, History]:
    """Keep the decisions on a text that this name shows: an id alone may be another tenant's."""
    kept = {}
    for id, records in records_by_id(cluster, state.source, fields, histories).items():
        texts = [text_digests(record, fields) for record in records]
        own = (it for it in histories[id] if it.field == fields.label and any(map(it.fits, texts)))
        kept[id] = tuple(own)
    return {id: history for id, history in kept.items() if history}
