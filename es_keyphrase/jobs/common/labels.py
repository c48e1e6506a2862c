"""The labels that a caller names, as the labels that records carry."""

from collections.abc import Sequence

from ...core.errors import SettingsError
from ...engine.client.connection import Cluster
from ...engine.store.layout import STEM_MARKER, record_label, stored_label
from ...engine.store.models import Live
from ...text.records import tidy

_MOST_STORED = 10_000  # labels that begin alike
_PATTERN_CHARACTERS = 200  # of a label, well within what a cluster allows a regular expression


def covered_labels(cluster: Cluster, live: Live, labels: Sequence[str]) -> tuple[str, ...]:
    """Return `labels` and all that lie below them; refuse one that nothing carries.

    Records may have got new labels since mining, so the cluster is asked about a label that the
    model lacks or that has children.
    """
    model, wanted = live.model, [tidy(label) for label in labels]
    stored = [
        found
        for label in dict.fromkeys(wanted)
        if label not in model.class_ids or model.hierarchy.has_children(label)
        for found in _stored(cluster, live, label)
    ]
    covered = model.hierarchy.covered(wanted, stored)
    return _among_shown(cluster, live, wanted, covered) if live.narrowed else covered


def _among_shown(
    cluster: Cluster, live: Live, wanted: Sequence[str], covered: Sequence[str]
) -> tuple[str, ...]:
    """Treat a label that only hidden records carry as one that does not exist."""
    shown = _carried(cluster, live, [*covered, *map(stored_label, covered)])
    for label in wanted:
        if not any(live.model.hierarchy.is_under(it, (label,)) for it in shown):
            raise SettingsError(f"There is no label {label!r}. Write it exactly as the records do.")
    return tuple(shown)


def _stored(cluster: Cluster, live: Live, start: str) -> list[str]:
    """Return the labels of stored records that begin as `start` does."""
    # Lucene takes any sign literally after a backslash, but gives some letters a meaning there.
    literal = "".join(it if it.isalnum() else f"\\{it}" for it in start[:_PATTERN_CHARACTERS])
    # No `prefix` query narrows this, since a cluster may be set to refuse those as expensive.
    return _carried(cluster, live, f"{STEM_MARKER}?{literal}.*")


def _carried(cluster: Cluster, live: Live, include: str | list[str]) -> list[str]:
    """Return the labels of stored records that fit a pattern, or are in a list."""
    terms = {"field": live.layout.labels, "include": include, "size": _MOST_STORED}
    body = {"size": 0, "track_total_hits": False, "aggs": {"labels": {"terms": terms}}}
    buckets = cluster.search(live.target, body)["aggregations"]["labels"]["buckets"]
    return [record_label(bucket["key"]) for bucket in buckets]
