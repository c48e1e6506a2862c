"""Taking our object out of every record."""

import logging
from contextlib import closing

from ...core.errors import ClusterError
from ..client.connection import Cluster
from ..query.scan import Hit, paced_pages, resuming
from . import indices
from .indices import Index
from .ownership import objection
from .sync import REDOS, Run
from .updates import Updates


def strip(cluster: Cluster, holders: list[Index], name: str, run: Run) -> bool:
    """Delete our object, of any format, from the records. Return whether none is left.

    Each index is read by its own name, since a record may have left an alias's filter after it
    was enriched. One that has an application's own data under `name` is listed as rejected.
    """
    updates = Updates(cluster, name, run.tally, lambda: holders)
    not_ours: dict[str, str] = {}
    for index in holders:
        _strip_one(cluster, index.name, name, run, updates, not_ours)
    if updates.left_nulls:
        logging.getLogger("es_keyphrase").warning(
            "The cluster refused the script that deletes %r, so it was set to null instead.", name
        )
    finished = not run.tally.rejected
    run.tally.rejected.update(not_ours)
    return finished


def _strip_one(
    cluster: Cluster, index: str, name: str, run: Run, updates: Updates, not_ours: dict[str, str]
) -> None:
    def is_due(hit: Hit) -> bool:
        source = hit.get("_source", {})
        if why := objection(source, name):
            not_ours[hit["_id"]] = why
            return False
        return source.get(name) is not None and hit["_id"] not in run.tally.rejected

    def one_pass() -> int:
        indices.refresh(cluster, index)
        reader, found = cluster.keeping_digits(), 0
        scan = paced_pages(reader, index, True, run.throttle, run.progress, "Removing fields")
        with closing(scan):
            for page in scan:
                due = [hit for hit in page if is_due(hit)]
                updates.remove_ours(due)
                found += len(due)
        return found

    # Others may write meanwhile, so only a pass that finds nothing ends the job.
    if all(resuming(one_pass, lambda: run.tally.written) for _ in range(REDOS + 1)):
        raise ClusterError(
            f"Something keeps writing our fields back into {index!r}. Stop it, and run "
            "`es-keyphrase remove` again."
        )
