"""Looking before writing: `check`."""

from contextlib import closing
from typing import Any, Literal, TypedDict, Unpack

from ..core.errors import ClusterError, InputError, KeyphraseError, ModelError, SettingsError
from ..core.rows import LearnOptions, Progress, silent
from ..engine.client import roles
from ..engine.client.connection import Cluster, Connection, as_cluster
from ..engine.client.transport import dumps
from ..engine.query.scan import Slice, count, paced_pages, page_size, records_in, resuming
from ..engine.store import models as store
from ..engine.store.state import State, find_state, model_index
from ..engine.write import disk, indices, switch
from ..engine.write.bulk import Throttle
from ..engine.write.mirror import copy_index
from ..engine.write.preflight import Preflight
from ..engine.write.sync import Run
from ..model import Settings
from ..model.learning import require_fields
from ..text.records import Fields, Record, strings
from .common.writing import choose_target

_OLDEST = {"elasticsearch": 8, "opensearch": 2}
_PROBE = 200


class Finding(TypedDict):
    topic: str
    status: Literal["ok", "note", "problem"]
    message: str


class CheckReport(TypedDict):
    """`mapping` is the body to PUT to `mapping_path`; `disk_bytes` is an estimate."""

    ok: bool
    findings: list[Finding]
    disk_bytes: int | None
    role: dict[str, Any] | None
    mapping_path: str | None
    mapping: dict[str, Any] | None


def check(
    cluster: Connection,
    index: str | None = None,
    *,
    in_place: bool = False,
    into: str | None = None,
    object_name: str | None = None,
    only: str | None = None,
    fill: bool = True,
    slice: str | None = None,
    max_rate: float | None = None,
    progress: Progress = silent,
    **options: Unpack[LearnOptions],
) -> CheckReport:
    """Say whether this cluster, these rights and this index will do for `mine`. Writes nothing."""
    cluster, run = as_cluster(cluster), Run(Throttle(max_rate), progress)
    Slice.parse(slice)
    result = CheckReport(
        ok=True,
        findings=[_server(cluster)],
        disk_bytes=None,
        role=None,
        mapping_path=None,
        mapping=None,
    )
    if index is not None:
        if into is None and not in_place:
            stored = find_state(cluster, index)
            in_place = not (stored and stored.is_copy)
        state = choose_target(cluster, index, in_place=in_place, into=into, object_name=object_name)
        settings = settings_for(cluster, state, options)
        _check_index(cluster, state, settings, keywords_only(state, only), run, fill, result)
    result["ok"] = all(finding["status"] != "problem" for finding in result["findings"])
    return result


def settings_for(cluster: Cluster, state: State, options: LearnOptions) -> Settings:
    """Lay the options over the live model's settings and the saved curation."""
    settings = Settings()
    if state.live:
        settings = store.load_model(cluster, state.target, state.live).settings
    return settings.updated(curation=store.current_curation(state)).updated(**options)


def keywords_only(state: State, only: str | None) -> bool:
    """Say whether a new model is to write keywords alone."""
    if only not in (None, "all", "keywords"):
        raise SettingsError(f"--only is {only!r}. Give keywords, or all.")
    if only is None:
        return bool(state.live and state.live.keywords_only)
    if only == "keywords" and state.live and not state.live.keywords_only:
        raise SettingsError(
            f"{state.target!r} has all of our fields, which a model for keywords alone would leave "
            "stale. Use `enrich --only keywords`, or run `es-keyphrase remove` first."
        )
    return only == "keywords"


def problems(
    cluster: Cluster, state: State, settings: Settings, run: Run, *, fill: bool, learns: bool
) -> list[KeyphraseError]:
    """List why a model cannot be learned and put to use here, short of Preflight and the disk."""
    if state.is_copy and not fill:
        return [SettingsError("A copy that is not filled would be empty. Leave out --no-fill.")]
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
    matching = " that match --filter" if settings.filter else ""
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
                "--text-field."
            )
    if unreadable and not any(one.size for one in kinds.values()):
        id, cause = next(iter(unreadable.items()))
        raise type(cause)(f"Record {id!r}: {cause}")
    raise error if kinds else nothing_to_mine(state, settings)


class Survey:
    """What a few records of the source say about the whole."""

    def __init__(self, cluster: Cluster, state: State, fields: Fields) -> None:
        self._cluster, self._state = cluster, state
        self.records = count(cluster, state.source)
        body = {"size": min(_PROBE, page_size(cluster, state.source, True))}
        hits = cluster.search(state.source, body)["hits"]["hits"]
        sources = [hit.get("_source", {}) for hit in hits]
        for source in sources:
            source.pop(state.object_name, None)
        self.text_bytes = [_text_bytes(source, fields) for source in sources]
        self._source_bytes = len(dumps(sources)) / max(len(sources), 1)

    def disk(self, only_keywords: bool) -> tuple[int, Finding]:
        """Estimate the most disk that mining takes, and weigh it against the high watermark."""
        state = self._state
        ours = self.records * disk.field_bytes(self.text_bytes, keywords_only=only_keywords)
        stored = disk.stored_bytes(self._cluster, state.source) or self.records * self._source_bytes
        if state.is_copy and not state.live:
            needed = stored + ours
        else:
            # An updated record lies on disk twice until its old segment is merged away.
            added = 0 if state.previous else ours / 2 if state.live else ours
            needed = added + (stored + (ours if state.is_copy else 0)) / 2
        room = disk.room(self._cluster)
        described = indices.describe(self._cluster, state.source)
        copies = 1 + max(int(one.setting("number_of_replicas", 1)) for one in described)
        needed *= min(copies, room.nodes) if room else copies
        need = f"Mining takes up to about {disk.readable(needed)} of disk, replicas included"
        if room is None:
            return int(needed), _note("disk", f"{need}. Free space is hidden from this user.")
        spare = f"{disk.readable(room.spare)} is free below the high watermark"
        if needed > room.spare:
            advice = "Free or add disk, or raise cluster.routing.allocation.disk.watermark.high."
            return int(needed), _problem("disk", f"{need}, but only {spare}. {advice}")
        return int(needed), _ok("disk", f"{need}; {spare}.")


def _text_bytes(source: dict[str, Any], fields: Fields) -> int:
    try:
        texts = [text for name in fields.text for text in strings(source, name)]
    except InputError:
        return 0
    return sum(len(text.encode(errors="replace")) for text in texts)


def _server(cluster: Cluster) -> Finding:
    about = cluster.optional("GET", "/")
    if about is None:
        return _note("server", f"{cluster.address} answers, but hides its version from this user.")
    if not isinstance(about.get("version"), dict) or "number" not in about["version"]:
        raise ClusterError(f"{cluster.address} is not Elasticsearch or OpenSearch. Check --url.")
    product, number = (
        about["version"].get("distribution", "elasticsearch"),
        about["version"]["number"],
    )
    name = f"{'OpenSearch' if product == 'opensearch' else 'Elasticsearch'} {number}"
    if int(number.split(".")[0]) < _OLDEST.get(product, 0):
        return _problem(
            "server", f"{name} is too old. Use Elasticsearch 8 or OpenSearch 2, or later."
        )
    return _ok("server", f"{name} at {cluster.address}.")


def _check_index(
    cluster: Cluster,
    state: State,
    settings: Settings,
    only_keywords: bool,
    run: Run,
    fill: bool,
    result: CheckReport,
) -> None:
    findings, layout, fields = result["findings"], state.layout, settings.fields
    sources = indices.describe(cluster, state.source)
    survey = Survey(cluster, state, fields)
    if not (found := problems(cluster, state, settings, run, fill=fill, learns=True)):
        try:
            Preflight(cluster, state, run, updates=fill).scan()
        except ClusterError as error:
            found.append(error)
    findings += [_problem("index", str(problem)) for problem in found]
    findings += [_note("index", caution) for one in sources for caution in indices.cautions(one)]
    what = "whole records" if state.is_copy else ", ".join(fields.names)
    how = "a copy of each record, with" if state.is_copy else "one partial update a record, of"
    written = f"{how} the object" if fill else "only the mapping of the object"
    findings += [
        _ok("reads", f"{survey.records:,} records of {state.source!r}: {what}."),
        _ok(
            "writes",
            f"To {state.target!r}, {written} {layout.name!r}; "
            f"to the hidden index {model_index(state.target)!r}, the model.",
        ),
    ]
    if fill:
        result["disk_bytes"], finding = survey.disk(only_keywords)
        findings.append(finding)

    result["role"] = role = roles.least_role(state, [one.name for one in sources])
    if state.is_copy:
        result["mapping_path"], result["mapping"] = f"/{state.target}", copy_index(sources, layout)
    else:
        result["mapping_path"], result["mapping"] = f"/{state.target}/_mapping", layout.mapping()
    unmapped = [one.name for one in sources if not state.is_copy and not one.our_format(layout)]
    manage = [{"names": unmapped, "privileges": ["manage"]}] if unmapped else []
    missing = roles.missing_rights(cluster, {"indices": role["indices"] + manage})
    if missing is None:
        findings.append(
            _note("rights", "Reading works. The server does not tell the other rights.")
        )
    elif missing:
        advice = "Have an administrator grant the role, and apply the mapping in place of manage."
        findings.append(_problem("rights", f"This user lacks {', '.join(missing)}. {advice}"))
    else:
        findings.append(_ok("rights", "This user has every right that is needed."))


def _ok(topic: str, message: str) -> Finding:
    return Finding(topic=topic, status="ok", message=message)


def _note(topic: str, message: str) -> Finding:
    return Finding(topic=topic, status="note", message=message)


def _problem(topic: str, message: str) -> Finding:
    return Finding(topic=topic, status="problem", message=message)
