"""Holding what a model learned against the index as it is now, since records come and go."""

from collections.abc import Sequence

from ...engine.client.connection import Cluster
from ...engine.query.counts import phrase_counts
from ...engine.query.phrases import Wording
from ...engine.query.queries import Query
from ...engine.store.models import Live
from .wordings import live_curation, searched_stems


def still_shared(
    cluster: Cluster, live: Live, texts: Sequence[str], filters: Sequence[Query] = ()
) -> set[str]:
    """Return the phrases whose words enough of the records that match hold in one sentence.

    A pinned phrase needs only one record. One of stop words alone cannot be sought, and gives
    nothing away.
    """
    curation, model = live_curation(cluster, live), live.model
    # Mining does not count curated stop words, and a word may give several stems.
    gaps = 2 * max(model.settings.mining.window)
    stems = dict(zip(texts, searched_stems(model.analyzer, texts), strict=True))
    sought = [text for text in stems if stems[text]]
    ways = [[Wording(way, gaps) for way in curation.with_synonyms(stems[it])] for it in sought]
    found = zip(sought, phrase_counts(cluster, live, ways, filters, exact=False), strict=True)
    pinned = curation.pinned_among(texts)
    gone = {text for text, (count, shared) in found if not (shared or (count and text in pinned))}
    return stems.keys() - gone
