"""Typed phrases as stems, under an index's curation as it is now."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from ...core import limits
from ...core.errors import LimitError, SettingsError
from ...core.sparse import owners
from ...engine.client.connection import Cluster
from ...engine.query.phrases import Wording
from ...engine.store.models import Live
from ...text.analyzer import Analyzer
from ...text.sought import Stems, Way, sought

_SLACK = 2  # words that may stand inside a phrase when no window is given
_LONGEST = 50  # words in one phrase
_WORDINGS = 100
_REMEMBERED = 2_000  # phrases, since paging, facets and type-ahead ask for the same ones again


class Phrase(NamedTuple):
    """What is sought for a typed phrase: nothing, if it has only stop words or signs."""

    wordings: tuple[Wording, ...]
    note: str  # a warning, if far less is sought than was typed


def stems_of(analyzer: Analyzer, texts: Iterable[str], stop_words: bool = False) -> list[Stems]:
    """Return a stem for each word of each text, by default less the stop words."""
    corpus = analyzer.analyze_texts(texts)
    words = np.flatnonzero(~corpus.stop | stop_words)
    stems = [corpus.lexicon.stems[i] for i in corpus.stem[words].tolist()]
    return [tuple(stems[a:b]) for a, b in pairwise(words.searchsorted(corpus.doc_ptr).tolist())]


def searched_stems(
    analyzer: Analyzer, texts: Iterable[str], keys: Sequence[str] = ()
) -> list[Stems]:
    """Return each text as the field `stems` would hold it, where a word may give several.

    With `keys`, only the words whose stems are in a text's key count: a phrase with gaps is worded
    with the words that usually fill them.
    """
    corpus = analyzer.analyze_texts(texts)
    words, ids = corpus.searched
    if keys:
        pairs = zip(corpus.stem.tolist(), owners(corpus.doc_ptr).tolist(), strict=True)
        own = np.array([corpus.lexicon.stems[i] in keys[doc].split() for i, doc in pairs], np.bool_)
        words, ids = words[own[words]], ids[own[words]]
    stems = [corpus.lexicon.stems[i] for i in ids.tolist()]
    return [tuple(stems[a:b]) for a, b in pairwise(words.searchsorted(corpus.doc_ptr).tolist())]


def check_lengths(phrases: Iterable[str]) -> None:
    if any(len(phrase) > limits.PHRASE_CHARACTERS for phrase in phrases):
        raise LimitError(
            f"A phrase is longer than {limits.PHRASE_CHARACTERS:,} characters. Shorten it; "
            "to look up a whole text, use `similar`."
        )


class LiveCuration:
    """The parts of a curation that act at once: synonyms in searches, and blocks in lists."""

    def __init__(self, live: Live) -> None:
        self.live = live
        self._analyzer, curation = live.model.analyzer, live.curation
        self._blocked = self._stem_set(curation.blocked)
        self._pinned = self._stem_set(curation.pinned)
        self._groups: dict[Stems, dict[Stems, None]] = {}
        if curation.synonyms:
            terms = searched_stems(self._analyzer, curation.synonyms)
            meanings = searched_stems(self._analyzer, curation.synonyms.values())
            for pair in filter(all, zip(terms, meanings, strict=True)):
                group = {member: None for one in pair for member in self._groups.get(one, [one])}
                self._groups.update(dict.fromkeys(group, group))
        self.phrase = lru_cache(_REMEMBERED)(self._phrase)

    def unblocked(self, counts: dict[str, int]) -> dict[str, int]:
        """Leave the blocked phrases out of a mapping from phrases."""
        blocked = self.blocked_among(list(counts))
        return {text: count for text, count in counts.items() if text not in blocked}

    def blocked_among(self, texts: Sequence[str]) -> set[str]:
        return self._among(texts, self._blocked)

    def blocks_key(self, key: str) -> bool:
        return tuple(key.split()) in self._blocked

    def pinned_among(self, texts: Sequence[str]) -> set[str]:
        return self._among(texts, self._pinned)

    def with_synonyms(self, stems: Stems) -> list[Stems]:
        """Return some stems, and all that synonyms make of them."""
        ways = list(islice(self._rewritten(stems), _WORDINGS + 1)) if self._groups else [stems]
        if len(ways) > _WORDINGS:
            raise LimitError(
                f"Synonyms turn one phrase into more than {_WORDINGS}. Search for its parts as "
                "separate phrases."
            )
        return ways

    def _stem_set(self, texts: Sequence[str]) -> set[Stems]:
        return set(stems_of(self._analyzer, texts)) if texts else set()

    def _among(self, texts: Sequence[str], entries: set[Stems]) -> set[str]:
        if not entries:
            return set()
        pairs = zip(texts, stems_of(self._analyzer, texts), strict=True)
        return {text for text, stems in pairs if stems in entries}

    def _phrase(self, text: str, window: int | None = None) -> Phrase:
        """Return a phrase's spellings and what synonyms make of them, each with as many gaps."""
        ways, corpus, note = sought(self._analyzer, text)
        if not ways:
            return Phrase((), note)
        length = int(np.count_nonzero(~corpus.stop))
        # Chinese has a word for each character, and an address one for each of its pieces.
        if min(length, len(text.split())) > _LONGEST:
            raise LimitError(
                f"A phrase has more than {_LONGEST} words. Shorten it; to look up a whole text, "
                "use `similar`."
            )
        if window is not None and window < min(length, len(text.split())):
            raise SettingsError(
                f"A window of {window} cannot hold a phrase of {length} words. "
                f"Give a window of {length} or more."
            )
        gaps = _SLACK if window is None else max(window - max(length, 1), 0)
        has_negation = bool(corpus.negated.any())
        wordings: dict[Stems, Wording] = {}
        for way in ways:
            for stems in self.with_synonyms(way.stems):
                spelling = way if stems == way.stems else Way(stems)
                allowed = (0 if spelling.tight else gaps), len(spelling.breaks)
                wordings.setdefault(stems, Wording(stems, *allowed, has_negation))
        return Phrase(tuple(wordings.values()), note)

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


class _LiveCurations(dict[str, LiveCuration]):
    """What `live_curation` last built for each index."""


def live_curation(cluster: Cluster, live: Live) -> LiveCuration:
    """Return the index's curation, which is built again only when its state has changed."""
    known = cluster.memory(_LiveCurations)
    found = known.get(live.target)
    if found is None or found.live is not live:
        found = known[live.target] = LiveCuration(live)
    return found
