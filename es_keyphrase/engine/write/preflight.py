"""A light scan of an index that is new to us, for what its mapping does not show.

Each write is checked against its own record in any case. This scan finds the two things that
concern the whole index, before our mapping is added for good and before any record is updated:
an unmapped field with our name, and a writer that uses external versions.
"""

from contextlib import closing
from functools import partial

from ...core.errors import ClusterError
from ..client.connection import Cluster
from ..query.scan import paced_pages, resuming
from ..store.state import State
from . import hazards, indices
from .ownership import is_ours
from .sync import Run


def scan(cluster: Cluster, state: State, run: Run, *, updates: bool = True) -> None:
    """Raise ClusterError if an index that is new to us would be harmed. A job scans none twice.

    `updates` says whether records are to be updated in place.
    """
    updates = updates and not state.is_copy
    for index in indices.describe(cluster, state.source):
        mapped = bool(index.our_format(state.layout))
        if index.name in run.vetted or (state.generations and (mapped or state.is_copy)):
            continue
        names = not mapped and index.hides_fields
        if names or updates:
            # A copy reads no more than the source's name shows; our mapping binds every record.
            name = state.source if state.is_copy else index.name
            indices.refresh(cluster, name, required=False)
            resuming(partial(_read, cluster, name, state, run, names=names, versions=updates))
        run.vetted.add(index.name)


def _read(
    cluster: Cluster, index: str, state: State, run: Run, *, names: bool, versions: bool
) -> None:
    source = [state.object_name] if names else False
    found = paced_pages(cluster, index, source, run.throttle, run.progress, "Checking records")
    with closing(found):
        for hit in (hit for hits in found for hit in hits):
            if not is_ours(hit.get("_source", {}).get(state.object_name)):
                raise ClusterError(hazards.name_taken(hit["_index"], state.layout))
            if versions and hazards.has_external_version(hit):
                raise ClusterError(hazards.externally_versioned(hit))
