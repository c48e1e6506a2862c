"""Taking our object out of every record."""

import logging
from contextlib import closing
from dataclasses import replace

from ...core.errors import ClusterError
from ..client.connection import Cluster
from ..query.scan import Hit, paced_pages, resuming
from ..store.state import State
from . import indices
from .ownership import objection
from .sync import REDOS, Run
from .updates import Updates


def strip(cluster: Cluster, state: State, run: Run) -> bool:
    """Delete our object, of any format, from the records. Return whether none is left.

    A record that has an application's own data under our name is listed as rejected.
    """
    # A record that was enriched may since have left an alias's filter.
    target, name = indices.unfiltered(cluster, state.target), state.object_name
    updates = Updates(cluster, replace(state, target=target), run.tally)
    updates.prepare()
    not_ours: dict[str, str] = {}

    def is_due(hit: Hit) -> bool:
        source = hit.get("_source", {})
        if why := objection(source, name):
            not_ours[hit["_id"]] = why
            return False
        return source.get(name) is not None and hit["_id"] not in run.tally.rejected

    def one_pass() -> int:
        indices.refresh(cluster, target)
        reader, found = cluster.keeping_digits(), 0
        scan = paced_pages(reader, target, True, run.throttle, run.progress, "Removing fields")
        with closing(scan):
            for page in scan:
                due = [hit for hit in page if is_due(hit)]
                updates.remove_ours(due)
                found += len(due)
        return found

    # Others may write meanwhile, so only a pass that finds nothing ends the job.
    if all(resuming(one_pass, lambda: run.tally.written) for _ in range(REDOS + 1)):
        raise ClusterError(
            f"Something keeps writing our fields back into {target!r}. Stop it, and run "
            "`es-keyphrase remove` again."
        )
    if updates.left_nulls:
        logging.getLogger("es_keyphrase").warning(
            "Scripts cannot run on %r, so %r was set to null instead.", state.target, name
        )
    finished = not run.tally.rejected
    run.tally.rejected.update(not_ours)
    return finished
