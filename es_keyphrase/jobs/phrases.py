"""The Authority list and its Terms, as far as enough records share them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress, islice
from operator import itemgetter

from ..core.errors import SettingsError
from ..core.options import Options, option, takes
from ..core.rows import PhraseListing
from ..core.threads import batched
from ..engine.client.connection import Connection, as_cluster
from ..engine.store.models import open_index
from .common.results import TermRow
from .common.wordings import curated


@dataclass(frozen=True, kw_only=True)
class PhrasesOptions(Options):
    label: str | None = option(None, "Only those of this class.", metavar="LABEL")
    top: int | None = option(None, "How many to list.", otherwise="all", least=1)


@takes(PhrasesOptions)
def phrases(cluster: Connection, index: str, *, options: PhrasesOptions) -> list[PhraseListing]:
    """List the Authority phrases, or those frequent in the class `label`, heaviest first."""
    return list(islice(_rows(cluster, index, options.label), options.top))


@takes(PhrasesOptions)
def terms(cluster: Connection, index: str, *, options: PhrasesOptions) -> list[TermRow]:
    """List the stems that `phrases` are made of, those in the most phrases first."""
    rows = list(_rows(cluster, index, options.label))
    classes: dict[str, set[str]] = {}
    counts: Counter[str] = Counter()
    for row in rows:
        for stem in row["key"].split():
            classes.setdefault(stem, set()).update(row["classes"])
            counts[stem] += 1
    analyzer = open_index(as_cluster(cluster), index).model.analyzer
    corpus = analyzer.analyze_texts(row["text"] for row in sorted(rows, key=itemgetter("records")))
    # The last spelling of a stem wins, which is that of its commonest phrase.
    stems = map(corpus.lexicon.stems.__getitem__, corpus.stem.tolist())
    words = dict(
        zip(stems, map(corpus.lexicon.forms.__getitem__, corpus.form.tolist()), strict=True)
    )
    return [
        {"key": stem, "text": words.get(stem, stem), "classes": sorted(classes[stem]), "phrases": n}
        for stem, n in counts.most_common(options.top)
    ]


def _rows(cluster: Connection, index: str, label: str | None) -> Iterator[PhraseListing]:
    cluster = as_cluster(cluster)
    live = open_index(cluster, index)
    rows = live.model.listing.rows()
    if label is not None:
        if label not in live.model.class_ids:
            raise SettingsError(
                f"The model has no class {label!r}. Give a label exactly as the records write it."
            )
        rows = (row for row in rows if label in row["classes"])
    rules = curated(cluster, live)
    for batch in batched(rows, 100, measure=len):
        yield from compress(batch, rules.allowed([row["text"] for row in batch]))
