"""Looking before writing: `check`."""

from dataclasses import dataclass
from typing import Any, TypedDict

from ..core.errors import ClusterError
from ..core.options import takes
from ..core.rows import Progress, silent
from ..engine.client import roles
from ..engine.client.connection import Cluster, Connection, as_cluster
from ..engine.client.server import Server, identify, is_elasticsearch
from ..engine.query.scan import Slice
from ..engine.store.layout import Layout
from ..engine.store.mapping import is_guessed
from ..engine.store.names import HiddenCopiesError, find_state
from ..engine.store.state import State
from ..engine.write import creation, indices, preflight, switch
from ..engine.write.bulk import Throttle
from ..engine.write.copy_mapping import copy_index, what_a_copy_lacks
from ..engine.write.indices import Index
from ..engine.write.sync import Run
from .common.findings import Finding, ok, problem, remark
from .common.readiness import obstacles
from .common.survey import Survey
from .common.writing import choose_target, keywords_only, settings_for
from .mine import MineOptions


class CheckReport(TypedDict):
    """`mapping` is the body to PUT to `mapping_path`; `disk_bytes` is an estimate."""

    ok: bool
    findings: list[Finding]
    disk_bytes: int | None
    role: dict[str, Any] | None
    opensearch_role: dict[str, Any] | None  # the same, unless the server is Elasticsearch
    mapping_path: str | None
    mapping: dict[str, Any] | None


@dataclass(frozen=True, kw_only=True)
class CheckOptions(MineOptions):
    """The options of the `mine` that is to be judged."""


@takes(CheckOptions)
def check(
    cluster: Connection,
    index: str | None = None,
    *,
    progress: Progress = silent,
    options: CheckOptions,
) -> CheckReport:
    """Say whether this cluster, these rights and this index will do for `mine`. Writes nothing."""
    cluster, run = as_cluster(cluster), Run(Throttle(options.max_rate), progress)
    Slice.parse(options.slice)
    server = identify(cluster)
    result = CheckReport(
        ok=True,
        findings=[_server(cluster, server)],
        disk_bytes=None,
        role=None,
        opensearch_role=None,
        mapping_path=None,
        mapping=None,
    )
    if index is not None:
        state = _target(cluster, index, options, result["findings"])
        _check_index(cluster, state, options, run, result)
    if result["role"] and not is_elasticsearch(cluster, server):
        result["opensearch_role"] = roles.for_opensearch(result["role"])
    result["ok"] = all(finding["status"] != "problem" for finding in result["findings"])
    return result


def _server(cluster: Cluster, server: Server | None) -> Finding:
    if server is None:
        return remark("server", f"{cluster.address} answers, but hides its version from this user.")
    if server.is_too_old:
        return problem(
            "server", f"{server} is too old. Use Elasticsearch 8 or OpenSearch 2, or later."
        )
    return ok("server", f"{server} at {cluster.address}.")


def _target(cluster: Cluster, index: str, options: CheckOptions, findings: list[Finding]) -> State:
    """Choose as `mine` does, but assume in place where `mine` would ask."""
    in_place, into = options.in_place, options.into
    if into is None and not in_place:
        try:
            stored = find_state(cluster, index)
        except HiddenCopiesError:
            stored = None
            unknown = "This user may not look for copies of the index, so in place is assumed."
            findings.append(remark("rights", unknown))
        in_place = not (stored and stored.is_copy)
    name = options.object_name
    return choose_target(cluster, index, in_place=in_place, into=into, object_name=name)


def _check_index(
    cluster: Cluster, state: State, options: CheckOptions, run: Run, result: CheckReport
) -> None:
    settings, only_keywords = (
        settings_for(cluster, state, options),
        keywords_only(state, options.only),
    )
    findings, layout = result["findings"], switch.next_layout(cluster, state)
    sources = indices.describe(cluster, state.source)
    survey = Survey(cluster, state, settings.fields)
    if not (found := obstacles(cluster, state, settings, run, fill=options.fill, learns=True)):
        try:
            preflight.scan(cluster, state, run, updates=options.fill)
        except ClusterError as error:
            found.append(error)
    findings += [problem("index", str(error)) for error in found]
    cautions = what_a_copy_lacks(sources) if state.is_copy else _cautions(state, sources, layout)
    findings += [remark("index", caution) for caution in cautions]
    what = "whole records" if state.is_copy else ", ".join(settings.fields.names)
    how = "a copy of each record, with" if state.is_copy else "one partial update a record, of"
    written = f"{how} the object" if options.fill else "only the mapping of the object"
    findings += [
        ok("reads", f"{survey.records:,} records of {state.source!r}: {what}."),
        ok(
            "writes",
            f"To {state.target!r}, {written} {layout.name!r}; "
            f"to the hidden index {state.model_index!r}, the model.",
        ),
    ]
    if options.fill:
        result["disk_bytes"], finding = survey.disk(only_keywords)
        findings.append(finding)

    result["mapping_path"], result["mapping"] = _mapping_request(state, sources, layout)
    result["role"] = role = roles.least_role(state, [one.name for one in sources])
    unmapped = [] if state.is_copy else list(_missing_mappings(sources, layout))
    findings.append(_rights(roles.missing_rights(cluster, role, unmapped)))


def _cautions(state: State, sources: list[Index], layout: Layout) -> list[str]:
    """List what is worth knowing before our fields go into an index's own records."""
    cautions = [
        f"Our values reached {index.name!r} without our mapping, so the cluster guessed their "
        f"types. Run `mine` on {state.target!r} with `in_place=True` to adopt it. Your own facets "
        f"must then name {layout.phrases} and {layout.keywords}. To keep the plain names, "
        "reindex into an index that has our mapping instead."
        for index in sources
        if layout.adopted and is_guessed(index.mappings, layout)
    ]
    if not (state.generations or cautions or layout.name.startswith("_")):
        cautions.append(
            "Queries that name no field will also search our phrases and keywords. To keep them "
            f"out of such queries, give `object_name=_{layout.name}`."
        )
    return cautions


def _missing_mappings(sources: list[Index], layout: Layout) -> dict[str, dict[str, Any]]:
    return {it.name: body for it in sources if (body := creation.missing_mapping(it, layout))}


def _mapping_request(
    state: State, sources: list[Index], layout: Layout
) -> tuple[str, dict[str, Any]]:
    """Return the path and body that an administrator can PUT in the job's place.

    Where an alias's indices lack different things, that is the request for the first of them.
    """
    if state.is_copy:
        return f"/{state.target}", copy_index(sources, layout)
    missing = _missing_mappings(sources, layout)
    name, body = next(iter(missing.items()), (state.target, layout.mapping()))
    if all(missing.get(index.name) == body for index in sources):
        name = state.target
    return f"/{name}/_mapping", body


def _rights(missing: list[str] | None) -> Finding:
    if missing is None:
        return remark("rights", "Reading works. The server does not tell the other rights.")
    if missing:
        advice = "Have an administrator grant the role, and apply the mapping in place of manage."
        return problem("rights", f"This user lacks {', '.join(missing)}. {advice}")
    return ok("rights", "This user has every right that is needed.")
