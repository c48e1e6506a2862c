"""Adding our fields to the caller's own bulk actions: `enrich_actions`."""

import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from typing import Any

from ..core.errors import InputError, SettingsError
from ..core.json_text import loads
from ..core.threads import batched
from ..engine.client import verbatim
from ..engine.client.bodies import request_json
from ..engine.client.connection import Cluster, Connection, as_cluster
from ..engine.client.failures import RequestError
from ..engine.store import models as store
from ..engine.write import indices, switch
from ..engine.write.enricher import Enricher, Extras
from ..engine.write.ownership import is_ours

_ACTIONS_A_BATCH = 500


def enrich_actions(
    cluster: Connection,
    index: str,
    actions: Iterable[Mapping[str, Any] | str | bytes],
    *,
    predict: bool = False,
) -> Iterator[dict[str, Any]]:
    """Add our fields to actions for `elasticsearch.helpers.bulk`, as your application writes.

    An action with no `_id` gets one. Updates, deletions and actions for other indices pass
    unchanged, and no action is modified in place.
    """
    cluster = as_cluster(cluster)
    plan = switch.live_plan(cluster, Extras(predict=0.0 if predict else None))

    @cache
    def is_target(name: str | None, target: str) -> bool:
        return name in (None, index, target) or _is_part(cluster, str(name), target)

    for batch in batched(map(_own, actions), _ACTIONS_A_BATCH, _ACTIONS_A_BATCH, lambda _: 1):
        state = store.open_index(cluster, index).state
        if state.is_copy:
            raise SettingsError(
                f"Our fields are kept in the copy {state.target!r}. Write to {state.source!r} as "
                "it is, and run `enrich`."
            )
        whole = [
            one
            for one in batch
            if one.get("_op_type", "index") in ("index", "create")
            and is_target(one.get("_index"), state.target)
        ]
        if whole:
            _add_fields(plan(state), whole)
        yield from batch


def _own(action: Any) -> dict[str, Any]:
    """Copy an action. As for the client's helper, a string is a document in JSON."""
    if isinstance(action, str | bytes):
        return {"_source": action}
    if not isinstance(action, Mapping):
        raise InputError("An action is neither a dict nor a document in JSON. Give one of those.")
    return dict(action)


def _is_part(cluster: Cluster, name: str, target: str) -> bool:
    """Whether a name is an alias of the target, or an index behind it."""
    try:
        named = {one.name for one in indices.describe(cluster, name)}
    except RequestError as error:
        if error.status not in (403, 404):
            raise
        return False
    return named <= {one.name for one in indices.describe(cluster, target)}


def _document(given: Any) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        source = verbatim.read(given) if isinstance(given, str | bytes) else given
        if isinstance(source, Mapping):
            return dict(source)
    raise InputError("Its _source is not a JSON object. Give the document as a dict.")


def _add_fields(enricher: Enricher, actions: list[dict[str, Any]]) -> None:
    name = enricher.state.object_name
    sources, needs = [], []
    for action in actions:
        id = action.get("_id")
        action["_id"] = uuid.uuid4().hex if id is None else str(id)
        try:
            source = _document(action["_source"]) if "_source" in action else action
            if not is_ours(source.get(name)):
                raise InputError(f"It has a field named {name!r}, where our fields go. Rename it.")
            # As the cluster will return it: dates and the like become text on the way.
            needs.append(enricher.need(action["_id"], loads(request_json(source)), None))
        except InputError as error:
            raise type(error)(f"Record {action['_id']!r}: {error}") from None
        sources.append(source)
    for action, source, ours in zip(actions, sources, enricher.objects(needs), strict=True):
        source[name] = loads(ours)
        if "_source" in action:
            as_text = isinstance(action["_source"], str | bytes)  # stays so, with all its digits
            action["_source"] = verbatim.write(source).decode() if as_text else source
