"""Which words a keyword may start with, end with or hold.

Keywords use fuller word lists than search does. They name the `links` that may stand inside a
keyword, further `breaks` that no keyword holds, and `weak` words (common verbs and vague
adjectives), which are allowed but which the model learns to distrust, as it does words with
`verb_endings`. Boilerplate and the pieces of addresses are breaks too.
"""

from functools import cache
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from ..core import limits
from ..core.hashing import Letters, hash_runs
from ..core.kernel import inline, kernel
from ..core.sparse import Bools, Ints, gather
from ..text import languages as known
from ..text.corpus import JOINED, SENTENCE, SPACE, Corpus
from ..text.per_form import PerForm
from ..text.words import HAS_LOWER, HAS_UPPER, SINGLE, UNSPACED
from .boilerplate import Boilerplate
from .counts import spanned
from .unspaced import function_characters
from .word_lists import FINITE, MODIFIER, NOUN, VAGUE, VERB, list_bits, word_list

# A word's kind.
PLAIN = 0
WEAK = 1
NUMBER = 2
LINK = 3
BREAK = 4
_KIND = 7  # the bits that hold it
_SEARCH_STOP = 8  # added to the kind of a word on the search stop list
_CURATED = 16  # added to the kind of a user's own stop word

_NONE = np.empty(0, np.int64)
_SHORT = 3  # letters in a stop word that may link, in a language with no list of links
_ENDING = 3  # letters
_LONGEST_NOT_VERB = 4  # letters: `bed` and `red` only look like verbs
_LOAN_ENDINGS = ("εϊ", "έι", "ΕΪ")  # once folded, `βόλεϊ` would end as a Greek verb does
_APOSTROPHES = "'’ʼ´᾽᾿"


class FormFacts(NamedTuple):
    """What holds for a form wherever it stands. Each array is (n_forms,)."""

    kind: Ints
    word: Ints  # a key of the folded word
    ending: Ints  # a key of its last letters, which hint at its part of speech
    letters: Ints
    verbal: Bools
    lists: Ints  # the bits of `word_lists`


class Words(NamedTuple):
    """A corpus, with each word's kind where it stands, and a gap after each elided word."""

    corpus: Corpus
    facts: FormFacts
    kind: Ints
    gap: Ints
    masked: Bools  # boilerplate, whose kind is BREAK

    def take(self, docs: Ints) -> "Words":
        """Return the given records, which are in rising order."""
        if len(docs) == len(self.corpus):
            return self
        at = gather(self.corpus.doc_ptr, docs)[1]
        return Words(
            self.corpus.take(docs), self.facts, self.kind[at], self.gap[at], self.masked[at]
        )


class Boundaries:
    """Reads kinds from the lists. `stops` and `links` are keys of further stems and words."""

    def __init__(
        self, stops: Ints = _NONE, links: Ints = _NONE, boilerplate: Boilerplate | None = None
    ) -> None:
        self.stops, self.links, self.boilerplate = stops, links, boilerplate or Boilerplate()

    def words(self, corpus: Corpus, masked: Bools | None = None) -> Words:
        """Give each word its kind. `masked` is the corpus's boilerplate, if that is at hand."""
        forms = _form_facts(corpus)
        listed = forms.kind.take(corpus.form)
        if len(self.links):
            listed[np.isin(forms.word.take(corpus.form), self.links)] = LINK
        if len(self.stops):
            listed[np.isin(corpus.hash, self.stops)] = BREAK | _CURATED
        gap = _part_elisions(corpus, listed)
        if corpus.lexicon.version > 1 and np.bitwise_or.reduce(corpus.shape) & UNSPACED:
            parting = function_characters(corpus)
            listed[parting] = BREAK
            gap[(gap == JOINED) & (parting | np.roll(parting, 1))] = SPACE
        kind = _in_context(listed, corpus.stop, gap, corpus.shape)
        masked = self.boilerplate.mask(corpus) if masked is None else masked
        kind[masked | corpus.address] = BREAK
        return Words(corpus, forms, kind, gap, masked)


def _form_facts(corpus: Corpus) -> FormFacts:
    return FormFacts(*_fact_finder(corpus.lexicon.languages, corpus.lexicon.version)(corpus))


def on_list(words: Words, bit: int) -> Bools:
    """Tell which forms have one of the bits of `word_lists`: (n_forms,)."""
    return words.facts.lists & bit > 0


def say_little(words: Words, at: Ints) -> Bools:
    """Tell which of some words, such as `way` and `showed`, mean little by themselves."""
    listed = words.facts.lists[words.corpus.form[at]] & (VAGUE | FINITE | MODIFIER) > 0
    little: Bools = (listed | (words.kind[at] == WEAK)) & ~is_acronym(words.corpus.shape[at])
    return little


def unlisted_links(corpus: Corpus) -> Ints:
    """Return the keys of short, very common words, if the lists know few words of this text.

    That is so in a language with no stop list, and in one that the user did not name.
    """
    forms = _form_facts(corpus)
    counts = np.bincount(corpus.form, minlength=len(forms.kind))
    total = len(corpus.form)
    if total < 2_000 or counts[forms.kind >= LINK].sum() > 0.1 * total:
        return _NONE
    common = (counts > 0.002 * total) & (forms.letters <= _SHORT) & (forms.kind == PLAIN)
    ids = [i for i in np.flatnonzero(common).tolist() if corpus.lexicon.forms[i].islower()]
    # Function words make up a large part of any prose; a few common short words do not.
    return np.unique(forms.word[ids if counts[ids].sum() > 0.1 * total else []])


@cache
def _fact_finder(languages: tuple[str, ...], analysis: int) -> PerForm:
    listed = _listed_kinds(languages, analysis)
    verbal, finite = (
        Letters.of([end for name in languages for end in word_list(name, kind)])
        for kind in ("verb_endings", "finite_endings")
    )
    bits = list_bits(languages)

    def compute(corpus: Corpus, forms: slice) -> FormFacts:
        words, written = corpus.lexicon.words[forms], corpus.lexicon.forms[forms]
        kind = np.fromiter(map(listed.get, words, repeat(PLAIN)), np.uint8, len(words))
        spelled = Letters.of(words)
        # 5mg and 2nd are numbers; 3D and 5G are names.
        kind[[i for i, w in enumerate(written) if w[0].isnumeric() and w == w.lower()]] = NUMBER
        letters = np.diff(spelled.ptr).astype(np.int32)
        kind[letters > limits.WORD_CHARACTERS] = BREAK
        ptr, last = spanned(spelled.ptr[1:] - np.minimum(letters, _ENDING), spelled.ptr[1:])
        endings = hash_runs(spelled.codes.take(last), ptr) ^ 1
        verb_like = _end_with(*spelled, *verbal)
        lists = np.fromiter(map(bits.get, words, repeat(0)), np.uint16, len(words))
        could_be = (letters > _LONGEST_NOT_VERB) & (lists & NOUN == 0)
        lists[could_be & verb_like] |= VERB
        is_finite = np.flatnonzero(could_be & _end_with(*spelled, *finite)).tolist()
        lists[[i for i in is_finite if not written[i].endswith(_LOAN_ENDINGS)]] |= FINITE
        return FormFacts(kind, hash_runs(*spelled), endings, letters, verb_like, lists)

    return PerForm(compute)


@kernel
def _end_with(codes: Ints, ptr: Ints, endings: Ints, ending_ptr: Ints) -> Bools:
    """Tell which of some words end with one of the endings. Both are given as their `Letters`."""
    found = np.zeros(len(ptr) - 1, np.bool_)
    for word in range(len(found)):
        for ending in range(len(ending_ptr) - 1):
            i, j = ptr[word + 1], ending_ptr[ending + 1]
            while i > ptr[word] and j > ending_ptr[ending] and codes[i - 1] == endings[j - 1]:
                i, j = i - 1, j - 1
            found[word] |= j == ending_ptr[ending]
    return found


def _listed_kinds(languages: tuple[str, ...], analysis: int) -> dict[str, int]:
    """Return the kind of each listed word, by its folded spelling."""
    kinds: dict[str, int] = {}
    for name in ("units", *languages):
        stops = [word for word, role in known.roles((name,)).items() if role & known.STOP]
        links = word_list(name, "links") or [word for word in stops if len(word) <= _SHORT]
        kinds |= dict.fromkeys(word_list(name, "weak"), WEAK)
        kinds |= dict.fromkeys(word_list(name, "breaks") + stops, BREAK)
        kinds |= dict.fromkeys(links, LINK)
        if analysis > 1:
            kinds |= dict.fromkeys(word_list(name, "more_breaks"), BREAK)
    for word, role in known.roles(languages).items():
        if role & known.STOP:
            kinds[word] = max(kinds[word], LINK) | _SEARCH_STOP
    return kinds


def _part_elisions(corpus: Corpus, listed: Ints) -> Ints:
    """Return the gaps, with `l'émotion` as two words, while `in-hospital` stays one."""
    joined = np.flatnonzero(corpus.gap == JOINED)
    joined = joined[listed[joined - 1] >= LINK]
    segments = corpus.segment_ptr.searchsorted(joined, "right") - 1
    texts = corpus.segment_texts
    places = zip(segments.tolist(), corpus.end[joined - 1].tolist(), strict=True)
    gap = corpus.gap.copy()
    gap[joined[[texts[segment][at] in _APOSTROPHES for segment, at in places]]] = SPACE
    return gap


@inline
def is_acronym(shape: Any) -> Any:
    """Tell whether a word of this shape, or each of an array, is several letters, all capitals."""
    return shape & (HAS_UPPER | HAS_LOWER | SINGLE) == HAS_UPPER


@kernel
def _in_context(listed: Ints, stop: Bools, gap: Ints, shape: Ints) -> Ints:
    """Give the parts of a hyphenated word one kind, and tell names such as `NO` from stop words.

    Each array is (n_words,). `listed` holds the kinds that the lists give, with their added bits.
    """
    size = len(listed)
    kind = np.empty(size, np.uint8)
    first = 0
    least = BREAK
    for i in range(size):
        own = int(listed[i]) & _KIND
        if listed[i] & _SEARCH_STOP:
            own = own if stop[i] else PLAIN
        elif listed[i] == BREAK and is_acronym(shape[i]):
            before = gap[i] < SENTENCE and shape[i - 1] & HAS_LOWER
            if before or (i + 1 < size and gap[i + 1] <= SPACE and shape[i + 1] & HAS_LOWER):
                own = PLAIN
        kind[i] = own
        if gap[i] != JOINED:
            first, least = i, own
            continue
        least = min(least, own)
        if i + 1 == size or gap[i + 1] != JOINED:
            for part in range(first, i + 1):
                kind[part] = NUMBER if least == NUMBER else PLAIN
    return kind
