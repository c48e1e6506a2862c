"""The Authority list and its Terms, as far as enough records share them."""

from collections import Counter
from collections.abc import Iterator
from itertools import compress, islice
from operator import itemgetter

from ..core.errors import SettingsError
from ..core.rows import PhraseListing
from ..core.threads import batched
from ..engine.client.connection import Connection, as_cluster
from ..engine.store.models import open_index
from .common.asking import check_range
from .common.results import TermRow
from .common.wordings import curated


def phrases(
    cluster: Connection, index: str, *, label: str | None = None, top: int | None = None
) -> list[PhraseListing]:
    """List the Authority phrases, or those frequent in the class `label`, heaviest first."""
    if top is not None:
        check_range("The number of phrases", top, 1)
    return list(islice(_rows(cluster, index, label), top))


def terms(
    cluster: Connection, index: str, *, label: str | None = None, top: int | None = None
) -> list[TermRow]:
    """List the stems that `phrases` are made of, those in the most phrases first."""
    if top is not None:
        check_range("The number of terms", top, 1)
    rows = list(_rows(cluster, index, label))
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
        for stem, n in counts.most_common(top)
    ]


def _rows(cluster: Connection, index: str, label: str | None) -> Iterator[PhraseListing]:
    cluster = as_cluster(cluster)
    live = open_index(cluster, index)
    rows = live.model.authority.rows()
    if label is not None:
        if label not in live.model.class_ids:
            raise SettingsError(
                f"The model has no class {label!r}. Give a label exactly as the records write it."
            )
        rows = (row for row in rows if label in row["classes"])
    rules = curated(cluster, live)
    for batch in batched(rows, 100, measure=len):
        yield from compress(batch, rules.allowed([row["text"] for row in batch]))
