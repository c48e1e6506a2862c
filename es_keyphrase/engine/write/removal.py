"""Taking our object out of every record."""

from contextlib import closing
from dataclasses import replace
from typing import Any

from ...core.errors import ClusterError
from ..client.bodies import request_json
from ..client.connection import Cluster
from ..query.scan import Hit, paced_pages, resuming
from ..store.state import State
from . import indices
from .bulk import Bulk, guarded
from .ownership import is_ours
from .sync import REDOS, Run, Updates

_SCRIPT = "ctx._source.remove(params.name)"


def strip(cluster: Cluster, state: State, run: Run) -> bool:
    """Delete our key from the records. Return False if it had to be set to null instead.

    Only a script can delete a key; some clusters refuse scripts, and so does any index with a
    `semantic_text` field.
    """
    name = state.object_name
    # A record that was enriched may since have left an alias's filter.
    state = replace(state, target=indices.unfiltered(cluster, state.target))
    updates = Updates(cluster, state, Bulk(cluster, run.tally))
    updates.prepare()
    _passes(cluster, state, run, updates, {"script": {"source": _SCRIPT, "params": {"name": name}}})
    if not run.tally.rejected:
        return True
    run.tally.rejected.clear()
    before = run.tally.written
    _passes(cluster, state, run, updates, {"doc": {name: None}})
    return run.tally.written == before


def _passes(cluster: Cluster, state: State, run: Run, updates: Updates, body: Any) -> None:
    """Pass over the index until a pass finds nothing, since others may write meanwhile."""
    name, line = state.object_name, request_json(body)

    def ours(hits: list[Hit]) -> list[Hit]:
        holders = [hit for hit in hits if hit.get("_source", {}).get(name) is not None]
        holders = [hit for hit in holders if is_ours(hit["_source"][name])]
        return [hit for hit in holders if hit["_id"] not in run.tally.rejected]

    def once() -> int:
        indices.refresh(cluster, state.target)
        found = 0
        scan = paced_pages(
            cluster, state.target, [name], run.throttle, run.progress, "Removing fields"
        )
        with closing(scan):
            for page in scan:
                if hits := ours(page):
                    updates.send(hits, [guarded("update", hit, line) for hit in hits])
                found += len(hits)
                if "script" in body and run.tally.rejected and not run.tally.written:
                    return 0
        return found

    for _ in range(REDOS + 1):
        if not resuming(once, lambda: run.tally.written):
            return
    raise ClusterError(
        f"Something keeps writing our fields back into {state.target!r}. Stop it, and run "
        "`es-keyphrase remove` again."
    )
