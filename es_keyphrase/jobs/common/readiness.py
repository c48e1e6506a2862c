"""Why `mine` could not learn from an index or write to it. `check` reports the same reasons."""

from contextlib import closing
from typing import Any

from ...core.errors import ClusterError, InputError, KeyphraseError, ModelError, SettingsError
from ...core.rows import silent
from ...engine.client.connection import Cluster
from ...engine.query.scan import paced_pages, records_in, resuming
from ...engine.store.state import State
from ...engine.write import indices, switch
from ...engine.write.sync import Run
from ...model import Settings
from ...model.learning import require_fields
from ...text.records import Record


def obstacles(
    cluster: Cluster, state: State, settings: Settings, run: Run, *, fill: bool, learns: bool
) -> list[KeyphraseError]:
    """List why a model cannot be learned and put to use here, short of `preflight` and the disk."""
    if state.is_copy and not fill:
        return [SettingsError("A copy that is not filled would be empty. Leave out `fill=False`.")]
    if found := switch.problems(cluster, state, updates=fill):
        return [ClusterError(why) for why in found]
    indices.refresh(cluster, state.source, required=False)
    try:
        if learns:
            resuming(lambda: _require_lesson(cluster, state, settings, run))
    except KeyphraseError as error:
        return [error]
    return []


def nothing_to_mine(state: State, settings: Settings) -> ModelError:
    matching = " that match `filter=`" if settings.filter else ""
    return ModelError(f"{state.source!r} has no records{matching}, so there is nothing to mine.")


def _require_lesson(cluster: Cluster, state: State, settings: Settings, run: Run) -> None:
    """Read until text and every named field have been seen, as a rule on the first page."""
    fields, error = settings.fields, KeyphraseError()
    kinds: dict[Any, Record] = {}  # one record for each set of fields that are filled
    unreadable: dict[str, InputError] = {}
    names = list(fields.names)
    scan = paced_pages(cluster, state.source, names, run.throttle, silent, "", settings.filter)
    with closing(scan):
        for hits in scan:
            for one in records_in([hits], fields, unreadable.__setitem__):
                held = tuple(name for name, _ in one.texts)
                kinds[held, one.size > 0, bool(one.labels), bool(one.keywords), not one.group] = one
            try:
                require_fields(list(kinds.values()), fields)
            except InputError as missing:
                error = missing
                continue
            if any(one.size for one in kinds.values()):
                return
            error = InputError(
                f"No record has text in {', '.join(fields.text)}. Name the fields that have with "
                "`text_fields=`."
            )
    if unreadable and not any(one.size for one in kinds.values()):
        id, cause = next(iter(unreadable.items()))
        raise type(cause)(f"Record {id!r}: {cause}")
    raise error if kinds else nothing_to_mine(state, settings)
