"""The one spelling under which a phrase is shown: the one that a dictionary would cite."""

import re

import numpy as np

from ...core.hashing import SEED, Interner, hash_strings, mix
from ...core.kernel import kernel
from ...core.sparse import Bools, Floats, Ints
from ...text.corpus import JOINED, PUNCTUATION
from ...text.words import DOTTED, HAS_UPPER
from ..boundaries import Words, on_list
from ..counts import sums
from ..keyword_rows import wordings
from ..word_lists import ACCUSATIVE, GENITIVE, NOMINATIVE
from .grammar import capitals_forced

# What an occurrence's vote is multiplied by.
_SMALL_LETTERS = 1.25  # since emphasis may explain capitals
_FORCED_CAPITALS = 0.01  # where a sentence's start or a heading explains them
_BY_CASE = {NOMINATIVE: 20.0, ACCUSATIVE: 0.6, GENITIVE: 0.1}  # after such an article
_ENDING_LETTERS = "αεηιουωσν"  # of a folded Greek word

# A Greek word takes a second accent before a pronoun: `το τηλέφωνό μου`.
_SECOND_ACCENT = re.compile(r"(?<=[άέήίόύώΆΈΉΊΌΎΏ])(\w*)([άέήίόύώ])")
_UNACCENTED = str.maketrans("άέήίόύώ", "αεηιουω")


def best_occurrences(
    words: Words, start: Ints, end: Ints, entry: Ints, votes: Floats, size: int
) -> Ints:
    """Return, for each of `size` entries, an occurrence in the spelling that wins the vote.

    The four arrays are (n_occurrences,), and each entry has at least one occurrence. The words are
    chosen before their capitals, or `window` would beat `Windows` and `windows` by their split.
    """
    corpus = words.corpus
    by_article = np.select([on_list(words, case) for case in _BY_CASE], [*_BY_CASE.values()], 1)
    after_article = np.where(corpus.gap[start] < PUNCTUATION, by_article[corpus.form[start - 1]], 1)
    by_capitals = np.select(
        [corpus.shape[start] & HAS_UPPER == 0, capitals_forced(words)[start]],
        [_SMALL_LETTERS, _FORCED_CAPITALS],
        1,
    )
    if (after_article != 1).any():  # a case may choose among one word's forms, not another word
        keys = _spelling_keys(start, end, corpus.form, _greek_roots(words), corpus.gap)
        votes = votes * after_article * _winning(keys, entry, votes, size)
    keys = _spelling_keys(start, end, corpus.form, words.facts.word, corpus.gap)
    at = np.flatnonzero(_winning(keys, entry, votes, size))
    entry, votes = entry[at], (votes * by_capitals)[at]
    forms = np.arange(len(words.facts.word))
    keys = _spelling_keys(start[at], end[at], corpus.form, forms, corpus.gap)
    best: Ints = at[_strongest(entry, votes * _winning(keys, entry, votes, size), size)]
    return best


def _greek_roots(words: Words) -> Ints:
    """Return a key of each form less its ending, which parts `αγώνας` from `αγώνισμα`.

    The forms of other alphabets all get one key.
    """
    folded = words.corpus.lexicon.words[: len(words.facts.word)]
    roots = [it.rstrip(_ENDING_LETTERS) if it[-1:] in _ENDING_LETTERS else "" for it in folded]
    return hash_strings([it.removesuffix("ατ") for it in roots])


def _winning(keys: Ints, entry: Ints, votes: Floats, size: int) -> Bools:
    """Mark the occurrences whose key has the most votes of their entry."""
    number, fresh = Interner().add(mix(keys, entry))
    winners = _strongest(entry[fresh], sums(number, votes, len(fresh)), size)
    wins: Bools = winners[entry] == number
    return wins


def spellings(words: Words, start: Ints, end: Ints) -> list[str]:
    """Write out some stretches, less the capitals that only their place in a text explains."""
    corpus, forced = words.corpus, capitals_forced(words)
    usual, forms = _usual_forms(words, forced), corpus.lexicon.forms
    texts = wordings(corpus, start, end)
    for place in np.flatnonzero(forced[start] & (corpus.shape[start] & HAS_UPPER > 0)).tolist():
        own = corpus.form[start[place] : end[place]].tolist()
        text = texts[place]
        # In `Mark Twain` one name vouches for the other, while `Atrial Flutter` is a title.
        is_name = len(own) > 1 and all(forms[form].istitle() for form in (own[0], own[1]))
        if text.isupper() or not is_name or all(forms[usual[form]].islower() for form in own):
            for form in own:
                text = text.replace(forms[form], forms[usual[form]], 1)
            texts[place] = text
    for place in np.flatnonzero(corpus.shape[end - 1] & DOTTED).tolist():
        texts[place] += "."  # the last point of `U.S.` is no part of the word
    return [text if text.isascii() else _SECOND_ACCENT.sub(_one_accent, text) for text in texts]


def _one_accent(match: re.Match[str]) -> str:
    return match[1] + match[2].translate(_UNACCENTED)


def _usual_forms(words: Words, forced: Bools) -> Ints:
    """Return for each form the commonest way to write the same word where nothing forces it."""
    corpus, word = words.corpus, words.facts.word
    free = (~forced | (corpus.shape & HAS_UPPER == 0)) & ~corpus.address
    uses = np.bincount(corpus.form[free], minlength=len(word))
    number, distinct = Interner().add(word)
    best = _strongest(number, uses.astype(np.float64), len(distinct))[number]
    return np.where(uses[best] > 0, best, np.arange(len(word)))


@kernel
def _spelling_keys(start: Ints, end: Ints, form: Ints, names: Ints, gap: Ints) -> Ints:
    """Return a key of each stretch's spelling.

    form, gap: (n_words,). names: (n_forms,), equal for the forms that count as one.
    """
    keys = np.empty(len(start), np.int64)
    for stretch in range(len(start)):
        key = SEED
        for i in range(start[stretch], end[stretch]):
            key = mix(key, names[form[i]] ^ np.int64(int(gap[i] == JOINED) << 32))
        keys[stretch] = key
    return keys


def _strongest(number: Ints, votes: Floats, size: int) -> Ints:
    """Return, for each number up to `size`, its earliest place with the most votes."""
    most = np.zeros(size)
    np.maximum.at(most, number, votes)
    places = np.flatnonzero(votes == most[number])
    first = np.full(size, len(number))
    np.minimum.at(first, number[places], places)
    return first
