"""Adding our fields to what the caller is about to write: `enrich_actions`, `enrich_documents`."""

import logging
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

from ..core.errors import InputError, SettingsError
from ..core.json_text import loads
from ..core.options import Options, option, takes
from ..core.threads import batched
from ..engine.client import verbatim
from ..engine.client.bodies import request_json
from ..engine.client.connection import Cluster, Connection, as_cluster
from ..engine.client.failures import RequestError
from ..engine.store import models as store
from ..engine.store.decisions import History, histories_of
from ..engine.store.members import members
from ..engine.store.stamps import Extras
from ..engine.write import creation, hazards, indices, switch
from ..engine.write.enricher import Enricher
from ..engine.write.ownership import is_ours
from ..files.frames import frame_records, is_frame

_ACTIONS_A_BATCH = 500


@dataclass(frozen=True, kw_only=True)
class EnrichActionsOptions(Options):
    predict: bool = option(False, "Also write `predicted` on unlabelled records.")


@takes(EnrichActionsOptions)
def enrich_actions(
    cluster: Connection,
    index: str,
    actions: Iterable[Mapping[str, Any] | str | bytes],
    *,
    options: EnrichActionsOptions,
) -> Iterator[dict[str, Any]]:
    """Add our fields to actions for `elasticsearch.helpers.bulk`, as your application writes.

    An action with no `_id` gets one. Updates, deletions and actions for other indices pass
    unchanged, and no action is modified in place.
    """
    return _enriched(as_cluster(cluster), index, actions, options, may_map=True)


def _enriched(
    cluster: Cluster,
    index: str,
    actions: Iterable[Mapping[str, Any] | str | bytes],
    options: EnrichActionsOptions,
    *,
    may_map: bool,
) -> Iterator[dict[str, Any]]:
    extras = Extras(predict=0.0 if options.predict else None)

    @cache
    def is_target(name: str | None, target: str) -> bool:
        return name in (None, index, target) or _is_part(cluster, str(name), target)

    @cache
    def warn_of(unmapped: str) -> None:
        logging.getLogger("es_keyphrase").warning(
            "%r lacks our mapping, so records are written without our fields. "
            "Run `es-keyphrase enrich %s`.",
            unmapped,
            index,
        )

    for batch in batched(map(_own, actions), _ACTIONS_A_BATCH, _ACTIONS_A_BATCH, lambda _: 1):
        # A record's own phrases show nothing of the records that the name hides; a prediction may.
        live = store.open_model(cluster, index, partial=not options.predict)
        state = live.state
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
        for action in whole:
            id = action.get("_id")
            action["_id"] = uuid.uuid4().hex if id is None else str(id)
        if whole and (unmapped := _left_unmapped(cluster, live, may_map)):
            warn_of(unmapped)
        elif whole:
            # A name that hides records must not show what was decided on them.
            decided = histories_of(
                cluster, state, [] if live.narrowed else [it["_id"] for it in whole]
            )
            _add_fields(switch.live_enricher(cluster, state, extras), whole, decided)
        yield from batch


@takes(EnrichActionsOptions)
def enrich_documents(
    cluster: Connection,
    index: str,
    documents: Iterable[Mapping[str, Any]],
    *,
    options: EnrichActionsOptions,
) -> list[dict[str, Any]]:
    """Return documents with our fields, as rows of `id` and `document`, for you to index.

    Store each under the `id` of its row: its `_id`, or else the model's id field, or a new one.
    Nothing is written to the cluster.
    """
    cluster = as_cluster(cluster)
    if isinstance(documents, str | bytes | Mapping):
        raise InputError("The documents are not a list. Give [document] for a single one.")
    fields = store.open_model(cluster, index, partial=not options.predict).model.settings.fields
    if is_frame(documents):
        documents = frame_records(documents, fields)
    actions = []
    for number, given in enumerate(documents, 1):
        if not isinstance(given, Mapping):
            raise InputError(f"Document {number} is not an object. Give each as a dict.")
        source = dict(given)
        id = source.pop("_id", source.get(fields.id))
        if isinstance(id, bool) or not isinstance(id, str | int | None) or id == "":
            raise InputError(f"The id of document {number} is neither text nor a whole number.")
        actions.append({"_id": id, "_source": source})
    enriched = _enriched(cluster, index, actions, options, may_map=False)
    return [{"id": action["_id"], "document": action["_source"]} for action in enriched]


def _left_unmapped(cluster: Cluster, live: store.Live, may_map: bool) -> str | None:
    """Give our mapping to the indices that a rollover has added. Name one that still lacks it.

    Our values would make the cluster guess at their types there, or be refused.
    """
    try:
        every, unmapped = members(cluster, live.target, live.layout, live.slot)
    except RequestError as error:
        if error.status != 403:
            raise
        return None  # a writer need not have the right to read
    if unmapped == every:
        return live.target  # the leave to add our fields was given for another index
    if unmapped and not may_map:
        return unmapped[0]
    for name in unmapped:
        try:
            (index,) = indices.describe(cluster, name)
            unfit = hazards.reading_problems(index, live.layout) or index.data_stream
            if unfit or not index.known or switch.awaits_adoption(index, live.layout):
                return name
            creation.add_mapping(cluster, index, live.layout)
        except RequestError as error:
            if error.status not in (400, 403):
                raise
            return name
    return None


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


def _add_fields(
    enricher: Enricher, actions: list[dict[str, Any]], decided: Mapping[str, History]
) -> None:
    name = enricher.state.object_name
    sources, needs = [], []
    for action in actions:
        try:
            source = _document(action["_source"]) if "_source" in action else action
            if not is_ours(source.get(name)):
                raise InputError(f"It has a field named {name!r}, where our fields go. Rename it.")
            # As the cluster will return it: dates and the like become text on the way.
            id, stored = action["_id"], loads(request_json(source))
            needs.append(enricher.need(id, stored, None, decided.get(id, ())))
        except InputError as error:
            raise type(error)(f"Record {action['_id']!r}: {error}") from None
        sources.append(source)
    for action, source, ours in zip(actions, sources, enricher.values(needs), strict=True):
        source[name] = ours
        if "_source" in action:
            as_text = isinstance(action["_source"], str | bytes)  # stays so, with all its digits
            action["_source"] = verbatim.write(source).decode() if as_text else source
