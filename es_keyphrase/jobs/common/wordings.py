"""Typed phrases as stems, under an index's curation as it is now."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, pairwise

from ...core import limits
from ...core.errors import LimitError, SettingsError
from ...core.sparse import pointers
from ...engine.client.connection import Cluster
from ...engine.query.queries import Wording
from ...engine.store.models import Live
from ...text.analyzer import Analyzer

Stems = tuple[str, ...]

SLACK = 2  # words that may stand inside a phrase when no window is given
_LONGEST = 50  # words in one phrase
_WORDINGS = 100


def stems_of(analyzer: Analyzer, texts: Iterable[str], stop_words: bool = False) -> list[Stems]:
    """Return each text's stems: as the `stems` field holds them, or with its `stop_words`."""
    corpus = analyzer.analyze_texts(texts)
    kept = ~corpus.stop | stop_words
    stems = [corpus.lexicon.stems[i] for i in corpus.stem[kept].tolist()]
    return [tuple(stems[a:b]) for a, b in pairwise(pointers(kept)[corpus.doc_ptr].tolist())]


def check_lengths(phrases: Iterable[str]) -> None:
    if any(len(phrase) > limits.PHRASE_CHARACTERS for phrase in phrases):
        raise LimitError(
            f"A phrase is longer than {limits.PHRASE_CHARACTERS:,} characters. Shorten it; "
            "to look up a whole text, use `similar`."
        )


class Curated:
    """The parts of a curation that act at once: synonyms in searches, and blocks in lists."""

    def __init__(self, live: Live) -> None:
        self.live = live
        analyzer, curation = live.model.analyzer, live.curation
        self._blocked = set(stems_of(analyzer, curation.blocked)) if curation.blocked else set()
        self._groups: dict[Stems, dict[Stems, None]] = {}
        if curation.synonyms:
            terms = stems_of(analyzer, curation.synonyms)
            meanings = stems_of(analyzer, curation.synonyms.values())
            for pair in filter(all, zip(terms, meanings, strict=True)):
                group = {member: None for one in pair for member in self._groups.get(one, [one])}
                self._groups.update(dict.fromkeys(group, group))

    def allowed(self, texts: Sequence[str]) -> list[bool]:
        """Tell which of the phrases are not blocked."""
        if not self._blocked:
            return [True] * len(texts)
        return [stems not in self._blocked for stems in stems_of(self.live.model.analyzer, texts)]

    def wordings(self, stems: Stems, window: int | None = None) -> list[Wording]:
        """Return the phrase and what synonyms make of it; each may have as many gaps."""
        if not stems:
            return []
        if len(stems) > _LONGEST:
            raise LimitError(
                f"A phrase has more than {_LONGEST} words. Shorten it; to look up a whole text, "
                "use `similar`."
            )
        if window is not None and window < len(stems):
            raise SettingsError(
                f"A window of {window} cannot hold a phrase of {len(stems)} words. "
                f"Give a window of {len(stems)} or more."
            )
        gaps = SLACK if window is None else window - len(stems)
        ways = list(islice(self._rewritten(stems), _WORDINGS + 1)) if self._groups else [stems]
        if len(ways) > _WORDINGS:
            raise LimitError(
                f"Synonyms turn one phrase into more than {_WORDINGS}. Search for its parts as "
                "separate phrases."
            )
        return [Wording(way, gaps) for way in dict.fromkeys(ways)]

    def _rewritten(self, stems: Stems) -> Iterator[Stems]:
        if not stems:
            yield ()
            return
        heads = [(stems[:1], 1)]
        for end in range(1, len(stems) + 1):
            others = self._groups.get(stems[:end], ())
            heads += [(other, end) for other in others if other != stems[:end]]
        for head, end in heads:
            for rest in self._rewritten(stems[end:]):
                yield head + rest


class _CuratedIndices(dict[str, Curated]):
    """The last Curated that was built for each index."""


def curated(cluster: Cluster, live: Live) -> Curated:
    """Return the index's Curated, which is built again only when its state has changed."""
    known = cluster.memory(_CuratedIndices)
    found = known.get(live.target)
    if found is None or found.live is not live:
        found = known[live.target] = Curated(live)
    return found
