"""The one spelling under which a phrase is shown: the one that a dictionary would cite."""

import numpy as np

from ...core.hashing import SEED, mix
from ...core.kernel import kernel
from ...core.sparse import Bools, Floats, Ints
from ...text.corpus import JOINED, SENTENCE
from ...text.words import CAPITAL, HAS_LOWER, HAS_UPPER
from ..boundaries import Words, on_list
from ..keyword_rows import wordings

_SMALL_LETTERS = 3.0  # times the vote of a spelling with capitals, which emphasis may explain
_FORCED_CAPITALS = 0.01  # times the vote, where a sentence's start or a heading explains them
_CITED = 10.0  # times the vote, after an article of the nominative


def best_occurrences(
    words: Words, start: Ints, end: Ints, entry: Ints, votes: Floats, size: int
) -> Ints:
    """Return, for each of `size` entries, an occurrence in the spelling that wins the vote.

    The four arrays are (n_occurrences,), and each entry has at least one occurrence.
    """
    corpus = words.corpus
    wording, capitals = _wordings(start, end, corpus.form, corpus.gap, corpus.shape)
    votes = votes * np.where(
        capitals, np.where(_forced(words)[start], _FORCED_CAPITALS, 1), _SMALL_LETTERS
    )
    cited = on_list(words, "nominatives")[corpus.form[start - 1]] & (corpus.gap[start] < SENTENCE)
    _, first, which = np.unique(wording, return_index=True, return_inverse=True)
    totals = np.bincount(which, votes * np.where(cited, _CITED, 1))
    order = first[np.lexsort((first, -totals, entry[first]))]
    return order[entry[order].searchsorted(np.arange(size))]


def spellings(words: Words, start: Ints, end: Ints) -> list[str]:
    """Write out some stretches, less the capitals that only their place in a text explains."""
    corpus, forced = words.corpus, _forced(words)
    usual, forms = _usual_forms(words, forced), corpus.lexicon.forms
    texts = wordings(corpus, start, end)
    for place in np.flatnonzero(forced[start] & (corpus.shape[start] & CAPITAL > 0)).tolist():
        own = corpus.form[start[place] : end[place]].tolist()
        # Unless it is all capitals, only the first word of a sentence is forced.
        for form in own if texts[place].isupper() else own[:1]:
            texts[place] = texts[place].replace(forms[form], forms[usual[form]], 1)
    return texts


def _forced(words: Words) -> Bools:
    """Tell where a capital says nothing: after no word with small letters in the same sentence."""
    corpus = words.corpus
    previous = np.roll(corpus.shape, 1)
    forced: Bools = (corpus.gap >= SENTENCE) | (previous & (HAS_LOWER | HAS_UPPER) == HAS_UPPER)
    return forced


def _usual_forms(words: Words, forced: Bools) -> Ints:
    """Return for each form the commonest way to write the same word where nothing forces it."""
    corpus, word = words.corpus, words.facts.word
    free = ~forced | (corpus.shape & HAS_UPPER == 0)
    uses = np.bincount(corpus.form[free], minlength=len(word))
    order = np.lexsort((-uses, word))
    best = order[word[order].searchsorted(word)]
    return np.where(uses[best] > 0, best, np.arange(len(word)))


@kernel
def _wordings(start: Ints, end: Ints, form: Ints, gap: Ints, shape: Ints) -> tuple[Ints, Bools]:
    """Return a key of each stretch's exact spelling, and whether its first word has a capital.

    start, end: (n_stretches,). form, gap, shape: (n_words,).
    """
    keys, capitals = np.empty(len(start), np.int64), np.empty(len(start), np.bool_)
    for stretch in range(len(start)):
        key = SEED
        for i in range(start[stretch], end[stretch]):
            key = mix(key, 2 * int(form[i]) + int(gap[i] == JOINED))
        keys[stretch], capitals[stretch] = key, shape[start[stretch]] & HAS_UPPER > 0
    return keys, capitals
