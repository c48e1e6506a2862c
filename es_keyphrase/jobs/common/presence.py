"""Holding what a model learned against the index as it is now, since records come and go."""

from collections.abc import Sequence

import numpy as np

from ...core.sparse import Ints, owners
from ...engine.client.connection import Cluster
from ...engine.query import hits
from ...engine.query.counts import phrase_counts
from ...engine.query.phrases import Wording
from ...engine.query.queries import Query, narrowed
from ...engine.store.models import Live
from ...mining.authority import curated, ids_of
from .wordings import live_curation, searched_stems


def still_shared(
    cluster: Cluster,
    live: Live,
    texts: Sequence[str],
    filters: Sequence[Query] = (),
    keys: Sequence[str] = (),
) -> set[str]:
    """Return the phrases whose words enough of the records that match hold in one sentence.

    A pinned phrase needs only one record. One of stop words alone cannot be sought, and gives
    nothing away. `keys` are as for `searched_stems`.
    """
    curation, model = live_curation(cluster, live), live.model
    # Mining does not count curated stop words, and a word may give several stems.
    gaps = 2 * max(model.settings.mining.window)
    stems = dict(zip(texts, searched_stems(model.analyzer, texts, keys), strict=True))
    sought = [text for text in stems if stems[text]]
    ways = [[Wording(way, gaps) for way in curation.with_synonyms(stems[it])] for it in sought]
    found = zip(sought, phrase_counts(cluster, live, ways, filters, exact=False), strict=True)
    pinned = curation.pinned_among(texts)
    gone = {text for text, (count, shared) in found if not (shared or (count and text in pinned))}
    return stems.keys() - gone


def shared_features(cluster: Cluster, live: Live, filters: Sequence[Query]) -> Ints:
    """Return the ids of the mined phrases that enough of the records that match hold.

    It reads those records, which beats `still_shared` where they are fewer than the phrases.
    """
    model, fields = live.model, live.model.settings.fields
    table = model.authority.table
    needed = np.full(len(table), model.min_records)
    needed[ids_of(curated(model.analyzer, model.streamer, live.curation).pinned, table)] = 1
    shared = np.zeros(len(table), np.bool_)
    pairs = np.empty(0, np.int64)  # a phrase that is not yet shared, and a group that holds it
    groups: dict[object, int] = {}
    query, group_field = (
        narrowed({"match_all": {}}, filters),
        [fields.group] if fields.group else [],
    )
    for reply in hits.replies_to(
        cluster, live, hits.request(live, query, hits.PAGE, True, group_field)
    ):
        records = [hit.record(fields) for hit in hits.found(live, reply)]
        group = [groups.setdefault(it.group or (it.id,), len(groups)) for it in records]
        held = model.read(records).found.counts
        fresh = held.ids.astype(np.int64) << 32 | np.array(group, np.int64)[owners(held.ptr)]
        pairs = np.union1d(pairs, fresh[~shared[held.ids]])
        shared |= np.bincount(pairs >> 32, minlength=len(table)) >= needed
        pairs = pairs[~shared[pairs >> 32]]
    return np.flatnonzero(shared)
