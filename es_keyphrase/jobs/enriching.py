"""Keeping records up to date with the live model: `enrich`, `enrich_actions` and `status`."""

import threading
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache
from hashlib import sha256
from typing import Any, Literal, TypedDict

from ..engine import indices, store, switch, verbatim
from ..engine.bulk import Throttle
from ..engine.connection import Cluster, Connection, as_cluster
from ..engine.enricher import Enricher, Extras, reached_query
from ..engine.failures import RequestError
from ..engine.follow import follow as follow_changes
from ..engine.loading import is_ours
from ..engine.scan import Slice, count
from ..engine.state import State, find_state, no_model, related_state
from ..engine.sync import Run
from ..engine.transport import dumps
from ..errors import InputError, SettingsError
from ..json_text import loads
from ..keywords import Vocabulary
from ..rows import Progress, silent
from ..threads import batched
from .writing import WriteReport, mined_state, report

_SCANNED_BY_DEFAULT = 50_000
_ACTIONS_A_BATCH = 500


def enrich(
    cluster: Connection,
    index: str,
    *,
    only: Literal["keywords"] | None = None,
    predict: bool = False,
    min_confidence: float = 0.0,
    vocabulary: Any = None,
    follow: bool = False,
    stop: threading.Event | None = None,
    slice: str | None = None,
    max_rate: float | None = None,
    dry_run: bool = False,
    progress: Progress = silent,
) -> WriteReport:
    """Bring new and changed records up to date; on an up-to-date index, write nothing.

    `predict` adds labels to unlabelled records, which keep getting them from then on. A
    `vocabulary` is remembered until it is given as False. With `follow`, go on until `stop` is
    set. `slice` is "I/N", and `max_rate` records a second.
    """
    cluster, share = as_cluster(cluster).patient(), Slice.parse(slice)
    if only not in (None, "keywords"):
        raise SettingsError(f"--only is {only!r}. Give keywords, or leave it out.")
    if not 0 <= min_confidence <= 1 or (min_confidence and not predict):
        raise SettingsError("--min-confidence is a fraction from 0 to 1, and goes with --predict.")
    if follow and (share.parts > 1 or dry_run):
        raise SettingsError("--follow runs alone. Leave out --slice and --dry-run.")
    if dry_run and vocabulary is not None:
        raise SettingsError("A new vocabulary changes every record. Leave it out of --dry-run.")
    run = Run(Throttle(max_rate), progress, stop or threading.Event(), dry_run)
    extras = Extras(only == "keywords", float(min_confidence) if predict else None)
    sync = switch.new_sync(
        cluster, mined_state(cluster, index), switch.live_plan(cluster, extras), run
    )
    if not dry_run:
        sync.prepare()
    if vocabulary is not None:
        _keep_to(cluster, sync.state, vocabulary)
        sync.replan()
    if follow:
        follow_changes(sync)
    else:
        sync.everything(share)
    return report(cluster, sync.state, run)


def _keep_to(cluster: Cluster, state: State, vocabulary: Any) -> None:
    """Remember a vocabulary, so that records enriched later agree with those enriched now."""
    entry = None
    if vocabulary is not False:
        data = dumps(Vocabulary.of(vocabulary).to_json())
        blob = "v" + sha256(data).hexdigest()[:11]
        if state.vocabulary and state.vocabulary["blob"] == blob:
            return
        chunks = store.store_parts(cluster, state.target, blob, {"terms": data})
        entry = {"blob": blob, "chunks": chunks}
    switch.update_state(cluster, state, lambda now: replace(now, vocabulary=entry))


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
        source = verbatim.loads(given) if isinstance(given, str | bytes) else given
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
            needs.append(enricher.need(action["_id"], loads(dumps(source)), None))
        except InputError as error:
            raise type(error)(f"Record {action['_id']!r}: {error}") from None
        sources.append(source)
    for action, source, ours in zip(actions, sources, enricher.objects(needs), strict=True):
        source[name] = loads(ours)
        if "_source" in action:
            as_text = isinstance(action["_source"], str | bytes)  # stays so, with all its digits
            action["_source"] = verbatim.dumps(source).decode() if as_text else source


class Version(TypedDict):
    """A stored model. `records` counts those that have all of its fields."""

    role: str
    version: str
    created: str
    records: int


class Status(TypedDict):
    """`enriched` counts the records that the live model has reached, and `stale` those that
    `enrich` would write or delete; it is None where no scan was made."""

    index: str
    source: str
    model: str | None
    records: int
    enriched: int
    coverage: float
    stale: int | None
    versions: list[Version]
    learned: dict[str, Any]


def status(
    cluster: Connection, index: str, *, scan: bool | None = None, progress: Progress = silent
) -> Status:
    """Show an index's models and how many records they cover.

    Finding edited records takes a `scan`, which by default is made up to 50,000 records.
    """
    cluster = as_cluster(cluster)
    state = find_state(cluster, index) or related_state(cluster, index)
    if state is None or not state.generations:
        raise no_model(cluster, index)
    indices.refresh(cluster, state.target, required=False)
    records = count(cluster, state.source)
    models = {r: store.load_model(cluster, state.target, g) for r, g in state.generations.items()}
    versions = [
        Version(
            role=role,
            version=generation.version,
            created=models[role].created,
            records=count(cluster, state.target, reached_query(state, generation)),
        )
        for role, generation in state.generations.items()
    ]
    enriched = versions[0]["records"] if state.live else 0
    stale = None
    if state.live and (records <= _SCANNED_BY_DEFAULT if scan is None else scan):
        run = Run(progress=progress, dry=True)
        switch.new_sync(cluster, state, switch.live_plan(cluster, Extras()), run).everything()
        stale = len(run.tally.stale) + len(run.tally.rejected)
    return Status(
        index=state.target,
        source=state.source,
        model=state.live.version if state.live else None,
        records=records,
        enriched=enriched,
        coverage=min(1.0, enriched / records) if records else 1.0,
        stale=stale,
        versions=versions,
        learned=dict(models["live"].summary) if state.live else {},
    )
