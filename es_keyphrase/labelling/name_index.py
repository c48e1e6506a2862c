"""Finding labels' names in text: in any order within a sentence, and in words that only resemble.

Resemblance is by shared runs of letters, which finds a name's word inside a compound, and in an
inflection that the stemmer missed.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..core.hashing import SortedKeys
from ..core.kernel import kernel
from ..core.sparse import (
    Bools,
    Floats,
    Ints,
    Sparse,
    best_places,
    check_rows,
    columns,
    owners,
)
from ..mining.matching import tally
from ..text.analyzer import Analyzer
from ..text.corpus import SENTENCE, Corpus
from .storing import sparse_arrays, stored_sparse
from .subwords import run_keys

_QUALIFIER = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_ANCHORS = 2  # a name is looked up by this many of its rarest words
_NAMES_A_WORD = 300  # the shortest ones, so that a sentence's cost does not grow with the names
_LEAST_RUNS = 3  # shared by words that resemble each other
_LEAST_LIKENESS = 0.5
_LEAST_COVER = 0.4


class NameMatches(NamedTuple):
    """Each name that some sentence holds in part or whole, in the order of the text."""

    name: Ints  # int32
    first: Ints  # int32, the first and the last word of the corpus that it matched
    last: Ints
    cover: Floats  # the share of the name's weight that was found, from _LEAST_COVER to 1
    rivalry: Floats  # its strength over that of the strongest name that claims one of its words


class NameIndex(NamedTuple):
    """The words here are the distinct stems of all the names."""

    words: SortedKeys
    runs: SortedKeys
    run_words: Sparse  # (n_runs, n_words); each value is how many runs that word has
    name_words: Sparse  # (n_names, n_words), the weights of a name's words
    word_names: Sparse  # (n_words, n_names), the names that are looked up by each word
    name_class: Ints  # (n_names,) int32

    @classmethod
    def of(cls, names: Sequence[tuple[int, str]], analyzer: Analyzer) -> "NameIndex":
        """Index pairs of a class and a name. "Cranes (birds)" is also found as "cranes"."""
        plain = [(label, _QUALIFIER.sub(" ", name)) for label, name in names]
        names = list(dict.fromkeys([*names, *plain]))
        corpus = analyzer.analyze_texts(name for _, name in names)
        content = np.flatnonzero(~corpus.stop)
        keys, firsts, ids = np.unique(corpus.hash[content], return_index=True, return_inverse=True)
        ptr: Ints = content.searchsorted(corpus.doc_ptr)
        held = tally(ids.astype(np.int32), np.ones(len(ids), np.float32), ptr)
        idf = np.log(1 + len(names) / np.bincount(held.ids, minlength=len(keys)))
        name_words = held._replace(values=idf[held.ids].astype(np.float32))

        anchor_ptr, anchors = best_places(name_words.values, name_words.ptr, _ANCHORS)
        brevity = (1 / np.diff(held.ptr)[owners(anchor_ptr)]).astype(np.float32)
        every = Sparse(anchor_ptr, held.ids[anchors], brevity).transposed(len(keys))
        ptr, kept = best_places(every.values, every.ptr, _NAMES_A_WORD)
        word_names = Sparse(ptr, every.ids[kept], every.values[kept])

        stems = [corpus.lexicon.stems[i] for i in corpus.stem[content[firsts]].tolist()]
        run_hashes, run_ptr = run_keys(stems)
        runs, run_ids = np.unique(run_hashes, return_inverse=True)
        own = tally(run_ids.astype(np.int32), np.ones(len(run_ids), np.float32), run_ptr)
        sizes = np.diff(own.ptr).astype(np.float32)[owners(own.ptr)]
        run_words = own._replace(values=sizes).transposed(len(runs))
        classes = np.array([label for label, _ in names], np.int32)
        return cls(SortedKeys(keys), SortedKeys(runs), run_words, name_words, word_names, classes)

    def find(self, corpus: Corpus) -> NameMatches:
        used, stem = np.unique(corpus.stem, return_inverse=True)
        keys, key_ptr = run_keys([corpus.lexicon.stems[i] for i in used.tolist()])
        runs = tally(self.runs.find(keys), np.ones(len(keys), np.float32), key_ptr)
        same = self.words.find(corpus.lexicon.stem_hash.values[used])
        sizes = np.diff(key_ptr)
        alike = _alike(runs.ids, runs.ptr, sizes, same, *self.run_words, len(self.words))
        starts = np.append(np.flatnonzero(corpus.gap >= SENTENCE), len(stem))
        anchor_ptr, anchored, _ = self.word_names
        names = anchor_ptr, anchored, self.name_words.ptr, self.name_words.ids
        return NameMatches(
            *_mentions(stem, corpus.stop, starts, *alike, *names, self.name_words.values)
        )

    def to_arrays(self) -> dict[str, Any]:
        arrays = {"words": self.words.keys, "runs": self.runs.keys, "name_class": self.name_class}
        for table in ("run_words", "name_words", "word_names"):
            arrays |= sparse_arrays(table, getattr(self, table))
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any], n_classes: int) -> "NameIndex":
        words, runs, classes = columns(arrays, words="i8", runs="i8", name_class="i4")
        check_rows(np.array([0, len(classes)]), classes, 1, n_classes)
        index = cls(
            SortedKeys(words),
            SortedKeys(runs),
            stored_sparse(arrays, "run_words", len(runs), len(words)),
            stored_sparse(arrays, "name_words", len(classes), len(words)),
            stored_sparse(arrays, "word_names", len(words), len(classes)),
            classes,
        )
        if min(it.values.min(initial=1) for it in (index.run_words, index.name_words)) <= 0:
            raise ValueError("a word of a name has no weight")
        return index


@kernel
def _alike(
    runs: Ints,
    ptr: Ints,
    sizes: Ints,
    same: Ints,
    run_ptr: Ints,
    run_words: Ints,
    word_sizes: Floats,
    n_words: int,
) -> tuple[Ints, Ints, Floats]:
    """Return how like each stem of a text the names' words are, as sparse (n_stems, n_words).

    runs, ptr: each stem's runs that some name has. sizes: (n_stems,) how many it has in all.
    same: (n_stems,) the word that it is, or -1. The next three: `NameIndex.run_words`.
    """
    new_ptr = np.zeros(len(ptr), np.int64)
    words, likeness = [np.int32(0)], [np.float32(0)]  # typed by a first entry, dropped at the end
    shared, touched = np.zeros(n_words, np.int32), np.empty(n_words, np.int64)
    for stem in range(len(ptr) - 1):
        count = 0
        for run in runs[ptr[stem] : ptr[stem + 1]]:
            for i in range(run_ptr[run], run_ptr[run + 1]):
                if shared[run_words[i]] == 0:
                    touched[count] = i
                    count += 1
                shared[run_words[i]] += 1
        if same[stem] >= 0:
            words.append(np.int32(same[stem]))
            likeness.append(np.float32(1))
        for i in touched[:count]:
            word = run_words[i]
            both, shared[word] = int(shared[word]), 0
            if both >= _LEAST_RUNS and word != same[stem]:
                # Letters that the name's word lacks cost little, as in a compound.
                value = both / float(word_sizes[i]) * (both / int(sizes[stem])) ** 0.25
                if value >= _LEAST_LIKENESS:
                    words.append(np.int32(word))
                    likeness.append(np.float32(value))
        new_ptr[stem + 1] = len(words) - 1
    return new_ptr, np.array(words)[1:], np.array(likeness)[1:]


@kernel
def _mentions(
    stem: Ints,
    stop: Bools,
    sentence_ptr: Ints,
    alike_ptr: Ints,
    alike: Ints,
    likeness: Floats,
    anchor_ptr: Ints,
    anchored: Ints,
    name_ptr: Ints,
    name_words: Ints,
    weights: Floats,
) -> tuple[Ints, Ints, Ints, Floats, Floats]:
    """Return the columns of `NameMatches`.

    stem, stop: (n_words of the corpus,). alike_ptr, alike, likeness: what `_alike` gives.
    anchor_ptr, anchored: `NameIndex.word_names`. The last three: `NameIndex.name_words`.
    """
    # Name, first word, last word, cover and strength. The first entry is dropped, as in `_alike`.
    found = [(np.int64(0), 0, 0, 0.0, 0.0)]
    rivalry = [0.0]
    # For each word of the names: its best likeness in this sentence, and to which word of it.
    best, where = np.zeros(len(anchor_ptr), np.float32), np.zeros(len(anchor_ptr), np.int64)
    present = np.empty(len(anchor_ptr), np.int32)
    tried_in = np.full(len(name_ptr), -1, np.int64)
    claimed = np.zeros(len(stem), np.float32)  # the strength of the strongest name on each word
    for sentence in range(len(sentence_ptr) - 1):
        count, opening = 0, len(found)
        for at in range(sentence_ptr[sentence], sentence_ptr[sentence + 1]):
            for i in range(alike_ptr[stem[at]], 0 if stop[at] else alike_ptr[stem[at] + 1]):
                if best[alike[i]] == 0:
                    present[count] = alike[i]
                    count += 1
                if likeness[i] > best[alike[i]]:
                    best[alike[i]], where[alike[i]] = likeness[i], at
        for anchor in present[:count]:
            for name in anchored[anchor_ptr[anchor] : anchor_ptr[anchor + 1]]:
                if tried_in[name] == sentence:
                    continue
                tried_in[name] = sentence
                first, last, matched, total = len(stem), -1, 0.0, 0.0
                for i in range(name_ptr[name], name_ptr[name + 1]):
                    total += float(weights[i])
                    if best[name_words[i]] > 0:
                        matched += float(weights[i]) * float(best[name_words[i]])
                        at = int(where[name_words[i]])
                        first, last = min(first, at), max(last, at)
                if matched > 0 and matched >= _LEAST_COVER * total:
                    strength = matched * (matched / total) ** 4
                    found.append((np.int64(name), first, last, matched / total, strength))
                    for word in name_words[name_ptr[name] : name_ptr[name + 1]]:
                        if best[word] > 0:
                            claimed[where[word]] = max(float(claimed[where[word]]), strength)
        for _, first, last, _, strength in found[opening:]:
            rivalry.append(strength / float(max(claimed[first], claimed[last])))
        best[present[:count]] = 0
    names, firsts, lasts = np.empty((3, len(found) - 1), np.int32)
    covers = np.empty(len(found) - 1, np.float32)
    for i in range(len(covers)):
        names[i], firsts[i], lasts[i], covers[i], _ = found[i + 1]
    return names, firsts, lasts, covers, np.array(rivalry)[1:].astype(np.float32)
