"""Looking a half-typed phrase up among a model's whole phrases."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property

import numpy as np

from ...model import Model
from ...text.folding import fold, without_accents
from .wordings import stems_of

_AFTER_ALL = "\U0010ffff"
_SHORTEST_MISTYPED = 4  # characters; nearly any shorter prefix is one typing error from another
# As in the analyser, the hyphen of `rice-water` parts two words and that of `IL-6` does not.
_BETWEEN_WORDS = re.compile(r"\s+|[-‐/](?=[^\W\d])")


class _Prefixes:
    """Strings in sorted order, each with its place in the list that they came from."""

    def __init__(self, strings: list[str]) -> None:
        order = sorted(range(len(strings)), key=strings.__getitem__)
        self._sorted = [strings[i] for i in order]
        self._places = np.array(order, np.int32)

    def starting(self, prefixes: Iterable[str], most: int) -> list[int]:
        """Return the first places whose strings have one of these prefixes."""
        found: set[int] = set()
        for prefix in prefixes:
            places = self._places[slice(*self._bounds(prefix))]
            first = np.partition(places, most)[:most] if len(places) > most else places
            found.update(first.tolist())
        return sorted(found)[:most]

    def corrections(self, typed: str) -> Iterator[str]:
        """Yield what one error could have turned into `typed`, if strings may start with it.

        An error adds, drops or replaces a character, or swaps two. Digits are left alone, since
        another number is another thing.
        """
        for at, character in enumerate(typed):
            head, tail = typed[:at], typed[at + 1 :]
            if not character.isdigit():
                yield head + tail
                yield head + tail[:1] + character + tail[1:]
                for other in self._following(head):
                    if not other.isdigit():
                        yield from (head + other + tail, head + other + character + tail)

    def _bounds(self, prefix: str) -> tuple[int, int]:
        low = bisect_left(self._sorted, prefix)
        return low, bisect_left(self._sorted, prefix + _AFTER_ALL, low)

    def _following(self, head: str) -> Iterator[str]:
        """Yield each character that follows `head` in some string."""
        at, end = self._bounds(head)
        while at < end:
            character = self._sorted[at][len(head) : len(head) + 1]
            yield character
            at = self._bounds(head + character)[1] if character else at + 1


def _plain_word(word: str) -> str:
    return word and without_accents(fold(word))


def _plain(text: str, word: Callable[[str], str] = _plain_word) -> str:
    return " ".join(map(word, _BETWEEN_WORDS.split(text)))


class Completer:
    """A model's completions, which are listed commonest first, sorted for look-up."""

    def __init__(self, model: Model) -> None:
        self._analyzer, self._phrases = model.analyzer, model.completions
        once = cache(_plain_word)
        self._by_text = _Prefixes([_plain(text, once) for text in self._phrases.texts])

    @cached_property
    def _by_key(self) -> _Prefixes:
        return _Prefixes([f"{key} " for key in self._phrases.keys])

    def candidates(self, prefix: str, most: int) -> Iterator[dict[str, str]]:
        """Yield ever less literal completions of a prefix, each as a mapping of texts to keys.

        First come those spelled as typed; then those of its stems, since the inflection shown may
        differ; then those of a prefix that is one typing error away.
        """
        plain = _plain(prefix)
        yield self._keyed(self._by_text.starting([plain], most))
        *earlier, last = _BETWEEN_WORDS.split(prefix)
        whole, finished = stems_of(self._analyzer, [prefix, " ".join(earlier)])
        starts = [" ".join(whole) + " "] if whole else []
        if finished:
            starts.append(" ".join([*finished, _plain_word(last)]))
        yield self._keyed(self._by_key.starting(starts, most))
        if len(plain) >= _SHORTEST_MISTYPED and not plain.endswith(" "):
            yield self._keyed(self._by_text.starting(set(self._by_text.corrections(plain)), most))

    def _keyed(self, places: list[int]) -> dict[str, str]:
        return {self._phrases.texts[place]: self._phrases.keys[place] for place in places}
