"""Looking before writing: `check`."""

from dataclasses import dataclass
from typing import Any, TypedDict

from ..core.errors import ClusterError
from ..core.options import takes
from ..core.rows import Progress, silent
from ..engine.client import roles
from ..engine.client.connection import Cluster, Connection, as_cluster
from ..engine.client.server import Server, identify
from ..engine.query.scan import Slice
from ..engine.store.mapping import additions
from ..engine.store.names import find_state
from ..engine.store.state import State
from ..engine.write import creation, indices, preflight, switch
from ..engine.write.bulk import Throttle
from ..engine.write.copy_mapping import copy_index, what_a_copy_lacks
from ..engine.write.sync import Run
from ..model import Settings
from .common.findings import Finding, note, ok, problem
from .common.readiness import problems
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
        in_place, into = options.in_place, options.into
        if into is None and not in_place:
            stored = find_state(cluster, index)
            in_place = not (stored and stored.is_copy)
        state = choose_target(
            cluster, index, in_place=in_place, into=into, object_name=options.object_name
        )
        settings = settings_for(cluster, state, options)
        only_keywords = keywords_only(state, options.only)
        _check_index(cluster, state, settings, only_keywords, run, options.fill, result)
    if result["role"] and not (server and server.product == "Elasticsearch"):
        result["opensearch_role"] = roles.for_opensearch(result["role"])
    result["ok"] = all(finding["status"] != "problem" for finding in result["findings"])
    return result


def _server(cluster: Cluster, server: Server | None) -> Finding:
    if server is None:
        return note("server", f"{cluster.address} answers, but hides its version from this user.")
    if server.is_too_old:
        return problem(
            "server", f"{server} is too old. Use Elasticsearch 8 or OpenSearch 2, or later."
        )
    return ok("server", f"{server} at {cluster.address}.")


def _check_index(
    cluster: Cluster,
    state: State,
    settings: Settings,
    only_keywords: bool,
    run: Run,
    fill: bool,
    result: CheckReport,
) -> None:
    findings, layout, fields = (
        result["findings"],
        switch.next_layout(cluster, state),
        settings.fields,
    )
    sources = indices.describe(cluster, state.source)
    survey = Survey(cluster, state, fields)
    if not (found := problems(cluster, state, settings, run, fill=fill, learns=True)):
        try:
            preflight.scan(cluster, state, run, updates=fill)
        except ClusterError as error:
            found.append(error)
    findings += [problem("index", str(error)) for error in found]
    if state.is_copy:
        findings += [note("index", lack) for lack in what_a_copy_lacks(sources)]
    what = "whole records" if state.is_copy else ", ".join(fields.names)
    how = "a copy of each record, with" if state.is_copy else "one partial update a record, of"
    written = f"{how} the object" if fill else "only the mapping of the object"
    findings += [
        ok("reads", f"{survey.records:,} records of {state.source!r}: {what}."),
        ok(
            "writes",
            f"To {state.target!r}, {written} {layout.name!r}; "
            f"to the hidden index {state.model_index!r}, the model.",
        ),
    ]
    if fill:
        result["disk_bytes"], finding = survey.disk(only_keywords)
        findings.append(finding)

    result["role"] = role = roles.least_role(state, [one.name for one in sources])
    if state.is_copy:
        result["mapping_path"], result["mapping"] = f"/{state.target}", copy_index(sources, layout)
    else:
        result["mapping_path"] = f"/{state.target}/_mapping"
        result["mapping"] = creation.mapping_for(sources, layout)
    unmapped = [
        one.name for one in sources if not state.is_copy and additions(one.mappings, layout)
    ]
    missing = roles.missing_rights(cluster, role, unmapped)
    if missing is None:
        findings.append(note("rights", "Reading works. The server does not tell the other rights."))
    elif missing:
        advice = "Have an administrator grant the role, and apply the mapping in place of manage."
        findings.append(problem("rights", f"This user lacks {', '.join(missing)}. {advice}"))
    else:
        findings.append(ok("rights", "This user has every right that is needed."))
