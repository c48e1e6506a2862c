"""Completing a half-typed phrase from the collection's frequent ones."""

import re
import threading
import time
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import compress
from weakref import WeakKeyDictionary

import numpy as np

from ..core.options import Options, as_texts, option, takes
from ..engine.client.connection import Cluster, Connection, as_cluster
from ..engine.query.hits import any_holds
from ..engine.query.queries import Wording
from ..engine.store.models import CACHE_SECONDS, Live, open_index
from ..model import Model
from ..text.folding import fold, without_accents
from .common.results import Suggestion
from .common.wordings import SLACK, check_lengths, curated, stems_of

_SPARE = 100  # candidates beyond those asked for, in case some are blocked or gone
_WELL_ATTESTED = 5  # records
_AFTER_ALL = "\U0010ffff"
# As in the analyser, the hyphen of `rice-water` parts two words and that of `IL-6` does not.
_BETWEEN_WORDS = re.compile(r"\s+|[-‐/](?=[^\W\d])")


class _Prefixes:
    """Strings in sorted order, each with its place in the list that they came from."""

    def __init__(self, strings: list[str]) -> None:
        order = sorted(range(len(strings)), key=strings.__getitem__)
        self._sorted = [strings[i] for i in order]
        self._places = np.array(order, np.int32)

    def starting(self, prefix: str, most: int) -> list[int]:
        """Return the first places whose strings have this prefix."""
        low = bisect_left(self._sorted, prefix)
        places = self._places[low : bisect_left(self._sorted, prefix + _AFTER_ALL, low)]
        first = np.partition(places, most)[:most] if len(places) > most else places
        return sorted(first.tolist())


def _plain_word(word: str) -> str:
    return word and without_accents(fold(word))


def _plain(text: str, word: Callable[[str], str] = _plain_word) -> str:
    return " ".join(map(word, _BETWEEN_WORDS.split(text)))


class Completer:
    """Looks a prefix up in a model's frequent phrases, which are listed commonest first."""

    def __init__(self, model: Model) -> None:
        self._analyzer, self._phrases = model.analyzer, model.completions
        once = cache(_plain_word)
        self._by_text = _Prefixes([_plain(text, once) for text in self._phrases.texts])

    @cached_property
    def _by_key(self) -> _Prefixes:
        return _Prefixes([f"{key} " for key in self._phrases.keys])

    def places(self, prefix: str, most: int) -> list[int]:
        """Match the spelling; failing that, the stems, since the inflection shown may differ."""
        plain = _plain(prefix)
        if found := self._by_text.starting(plain, most):
            return found
        *earlier, last = _BETWEEN_WORDS.split(prefix)
        whole, finished = stems_of(self._analyzer, [prefix, " ".join(earlier)])
        starts = [" ".join(whole) + " "] if whole else []
        if finished:
            starts.append(" ".join([*finished, _plain_word(last)]))
        return sorted({place for start in starts for place in self._by_key.starting(start, most)})

    def row(self, place: int) -> Suggestion:
        phrases = self._phrases
        count = int(phrases.counts[place])
        return {"text": phrases.texts[place], "key": phrases.keys[place], "count": count}


_COMPLETERS: WeakKeyDictionary[Model, Completer] = WeakKeyDictionary()
_BUILDING = threading.Lock()


def completer(model: Model) -> Completer:
    with _BUILDING:  # each keystroke that comes meanwhile would build one of its own
        if model not in _COMPLETERS:
            _COMPLETERS[model] = Completer(model)
        return _COMPLETERS[model]


@dataclass(frozen=True, kw_only=True)
class SuggestOptions(Options):
    size: int = option(10, "How many phrases to offer.", least=1, most=100)


@takes(SuggestOptions)
def suggest(
    cluster: Connection, index: str, prefix: str, *, options: SuggestOptions
) -> list[Suggestion]:
    """Complete a word or phrase, ignoring case and accents. Commonest first; each has hits."""
    size = options.size
    check_lengths(as_texts([prefix]))
    cluster = as_cluster(cluster)
    live = open_index(cluster, index)
    live.require_vectors()
    known = completer(live.model)
    places = known.places(prefix.lstrip(), size + _SPARE)
    rows: list[Suggestion] = []
    step = size
    while places and len(rows) < size:
        rows += _still_held(cluster, live, list(map(known.row, places[:step])))
        places, step = places[step:], 2 * step
    return rows[:size]


class _Trust(dict[tuple[str, str], float | None]):
    """By index and model version: until when phrases go unchecked, or None for never."""


def _still_held(cluster: Cluster, live: Live, rows: list[Suggestion]) -> list[Suggestion]:
    """Drop what is blocked, and what has left the index since the model was mined.

    Asking the cluster is most of the cost. So if the index has not shrunk and no phrase has yet
    been missed in it, well-attested phrases go unchecked for a moment after each check.
    """
    rows = list(compress(rows, curated(cluster, live).allowed([row["text"] for row in rows])))
    trust = cluster.memory(_Trust)
    key, now = (live.target, live.model.version), time.monotonic()
    if not rows or (now < (trust.get(key) or 0) and rows[-1]["count"] >= _WELL_ATTESTED):
        return rows
    stems = stems_of(live.model.analyzer, [row["text"] for row in rows])
    held, records = any_holds(cluster, live, [Wording(own, SLACK) for own in stems if own])
    intact = all(held) and records >= live.model.summary["records"]
    trust[key] = now + CACHE_SECONDS if intact and trust.get(key, 0) is not None else None
    return list(compress(compress(rows, stems), held))
