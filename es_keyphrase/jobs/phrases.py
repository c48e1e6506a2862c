"""An index's terms, or the Authority list, as far as enough present records share them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from operator import itemgetter

from ..core.options import Options, as_query, option, takes
from ..core.rows import PhraseListing
from ..engine.client.connection import Cluster, Connection, as_cluster
from ..engine.query import counts
from ..engine.query.queries import Query, has_label, user_filter
from ..engine.store.models import Live, open_index, require_enriched
from ..extraction.terms import Terms
from .common.facets import distinctive_terms
from .common.labels import covered_labels
from .common.presence import shared_features, still_shared
from .common.results import TermRow
from .common.wordings import live_curation

_FIRST_BATCH = 200  # rows, which are more than a screen shows
_LARGEST_BATCH = 5_000
_SUBSET_TERMS = 10_000  # the commonest of a subset's, among which the most distinctive are sought


@dataclass(frozen=True, kw_only=True)
class PhrasesOptions(Options):
    label: str | None = option(None, "List what sets this class apart.", metavar="LABEL")
    filter: Query | None = option(
        None, "List what sets the records that match this query apart.", convert=as_query
    )
    all: bool = option(False, "List every mined feature, also fragments and phrases with gaps.")
    top: int | None = option(None, "How many to list.", otherwise="all", least=1)


@takes(PhrasesOptions)
def phrases(cluster: Connection, index: str, *, options: PhrasesOptions) -> list[PhraseListing]:
    """List an index's terms, best first, or those that set a class or a subset apart.

    With `all`, or a model of the paper's preset, list the Authority phrases, heaviest first.
    """
    cluster = as_cluster(cluster)
    return _listing(cluster, open_index(cluster, index), options, options.top)


@takes(PhrasesOptions)
def terms(cluster: Connection, index: str, *, options: PhrasesOptions) -> list[TermRow]:
    """List the stems that `phrases` are made of, those in the most phrases first."""
    cluster = as_cluster(cluster)
    live = open_index(cluster, index)
    rows = _listing(cluster, live, options, None)
    classes: dict[str, set[str]] = {}
    uses: Counter[str] = Counter()
    for row in rows:
        for stem in row["key"].split():
            classes.setdefault(stem, set()).update(row["classes"])
            uses[stem] += 1
    rarest_first = sorted(rows, key=itemgetter("records"))
    corpus = live.model.analyzer.analyze_texts(row["text"] for row in rarest_first)
    # The last spelling of a stem wins, which is that of its commonest phrase.
    stems = map(corpus.lexicon.stems.__getitem__, corpus.stem.tolist())
    words = dict(
        zip(stems, map(corpus.lexicon.forms.__getitem__, corpus.form.tolist()), strict=True)
    )
    return [
        {"key": stem, "text": words.get(stem, stem), "classes": sorted(classes[stem]), "phrases": n}
        for stem, n in uses.most_common(options.top)
    ]


def _listing(
    cluster: Cluster, live: Live, options: PhrasesOptions, top: int | None
) -> list[PhraseListing]:
    labels = () if options.label is None else covered_labels(cluster, live, [options.label])
    filters, known = user_filter(options.filter), live.model.terms
    if known is None or options.all:
        rows = _features(cluster, live, set(labels), filters, top)
    elif live.keywords_only:  # its records carry neither terms nor our copy of their labels
        classes = [label for label in labels if label in live.model.class_ids]
        learned = {row["text"]: row for label in classes for row in known.rows(label)}
        rows = _counted(cluster, live, iter(learned.values()) if labels else known.rows(), filters)
    elif labels or filters:
        filters += [has_label(live.layout, labels)] if labels else []
        rows = _of_subset(cluster, live, known, filters, options.label)
    else:
        rows = _counted(cluster, live, known.rows(), filters)
    if not (listing := list(islice(rows, top))):
        require_enriched(cluster, live)
    return listing


def _unblocked_batches(
    cluster: Cluster, live: Live, rows: Iterator[PhraseListing]
) -> Iterator[list[PhraseListing]]:
    """Yield ever larger batches, so that a short list asks little and a long one seldom."""
    size = _FIRST_BATCH
    while batch := list(islice(rows, size)):
        curation = live_curation(cluster, live)
        blocked = curation.blocked_among([row["text"] for row in batch])
        yield [
            it for it in batch if it["text"] not in blocked and not curation.blocks_key(it["key"])
        ]
        size = min(4 * size, _LARGEST_BATCH)


def _features(
    cluster: Cluster, live: Live, labels: set[str], filters: list[Query], top: int | None
) -> Iterator[PhraseListing]:
    listing = live.model.listing
    # Reading a record costs about as much as asking for a phrase, so do whichever is rarer.
    # Records that carry only keywords have no stems to ask for.
    reads = live.keywords_only or counts.aggregate(cluster, live, filters)[0] < (
        top or len(listing)
    )
    rows = listing.rows(shared_features(cluster, live, filters) if reads else None)
    rows = (row for row in rows if not labels or labels & {*row["classes"]})
    for batch in _unblocked_batches(cluster, live, rows):
        texts, keys = [row["text"] for row in batch], [row["key"] for row in batch]
        shared = set(texts) if reads else still_shared(cluster, live, texts, filters, keys)
        yield from (row for row in batch if row["text"] in shared)


def _counted(
    cluster: Cluster, live: Live, rows: Iterator[PhraseListing], filters: list[Query]
) -> Iterator[PhraseListing]:
    """Count a model's terms in the index as it is, and leave out those that few records hold."""
    field = live.layout.keywords if live.keywords_only else live.layout.phrases
    for batch in _unblocked_batches(cluster, live, rows):
        texts = [row["text"] for row in batch]
        asked = counts.these(live, field, texts)
        found = counts.aggregate(cluster, live, filters, phrases=asked)[1].get("phrases", {})
        held = counts.shared_values(live, found, live_curation(cluster, live).pinned_among(texts))
        for row in batch:
            if row["text"] in held:
                row["records"] = held[row["text"]]
                yield row


def _of_subset(
    cluster: Cluster, live: Live, known: Terms, filters: list[Query], label: str | None
) -> Iterator[PhraseListing]:
    field = live.layout.phrases
    asked = counts.commonest(live, field, _SUBSET_TERMS)
    size, found = counts.aggregate(cluster, live, filters, phrases=asked)
    held = counts.shared_values(live, found.get("phrases", {}))
    held = live_curation(cluster, live).unblocked(held)
    weights = distinctive_terms(cluster, live, known, held, size, whole=False)
    if counts.may_undercount(found.get("phrases", {})):
        asked = counts.these(live, field, list(weights))
        found = counts.aggregate(cluster, live, filters, phrases=asked)[1]
        held |= counts.shared_values(live, found["phrases"])
    own = label if label in live.model.class_ids else None
    for text, term in zip(weights, known.ids_of(list(weights)).tolist(), strict=True):
        yield {
            "key": known.key(term),
            "text": text,
            "classes": known.classes_of(term, own),
            "weight": round(weights[text], 6),
            "records": held[text],
        }
