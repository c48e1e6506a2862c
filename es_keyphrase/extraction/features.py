"""The features of a candidate: of its own words, its place in the record and its past.

Sums and ratios are taken in float64, so that an interpreted kernel rounds as a compiled one does.
"""

from enum import IntEnum

import numpy as np

from ..core.kernel import kernel, prefetch, run_of, unsigned, upcoming
from ..core.sparse import Floats, Ints
from ..text.corpus import JOINED, PUNCTUATION, SENTENCE
from ..text.words import CAPITAL
from .boundaries import LINK, NUMBER, PLAIN, WEAK, Words, is_acronym
from .candidates import Candidates, repeats
from .statistics import MEASURES, Statistics


class Feature(IntEnum):
    """The rows of `phrase_features`. Stored tables follow this order."""

    WORDS = 0  # a hyphenated word counts as one
    LINKS = 1
    HYPHENS = 2
    WEAK_WORDS = 3
    NUMBERS = 4
    ACRONYM = 5  # whether it holds one
    RECORD_LENGTH = 6
    COUNT = 7  # of its occurrences in the record
    TF_IDF = 8
    PLACE = 9  # words before its first occurrence
    RELATIVE_PLACE = 10
    SECOND_PLACE = 11
    SPREAD = 12  # from its first occurrence to its last, as a share of the record
    WHOLE_RUNS = 13  # occurrences with no plain word on either side
    STARTS_RUN = 14  # the share with none before
    ENDS_RUN = 15  # the share with none after
    CAPITALISED = 16  # the share with capitals, inside a sentence
    NESTED = 17  # the count of the commonest candidate that adds one word, over its own
    WORD_COUNT = 18  # how often the record repeats its words
    WORD_PLACE = 19  # by when the record has used both its first and its last word
    SHARE = 20  # of the collection's records that hold it
    COHESION = 21  # those records, over the records that hold the rarer of its end words
    OPENING = 22  # the share of them that open with it
    WORD_OPENING = 23  # the same for its words
    NAMED = 24  # taught records that have it as a keyword
    NAMED_SHARE = 25  # their share among the taught records that hold it
    WORD_INSIDE = 26  # how much its words tend to stand inside keywords
    WORD_BEFORE = 27  # how much the words before it tend to precede keywords
    WORD_AFTER = 28  # how much the words after it tend to follow them
    COUNT_AMONG_WORDS = 29  # its count against the highest of a single word
    COUNT_AMONG_PHRASES = 30  # its count against the highest of a longer candidate


# Each measure of a word is a feature in each of these places.
ROLES = ("only", "first", "last")
FEATURES = (
    *(feature.name.lower() for feature in Feature),
    *(f"{role}_word_{name}" for role in ROLES for name in MEASURES),
)

_SHARE, _OPENING, _INSIDE, _PRECEDES, _FOLLOWS = map(
    MEASURES.index, ("share", "opening", "inside", "precedes", "follows")
)
_NEVER = 1 << 30  # the second place of a candidate that occurs once
_UNSEEN_IDF = 7.0


def phrase_features(
    words: Words, found: Candidates, statistics: Statistics, measures: Floats
) -> Floats:
    """Return (len(Feature), n_candidates) float32, given the measures of every form."""
    corpus = words.corpus
    out = np.empty((len(Feature), len(found.first)), np.float32)
    text = corpus.form, words.kind, words.gap, corpus.shape, corpus.doc_ptr
    seen, taught = statistics.phrases.get(found.key), statistics.taught_phrases.get(found.key)
    _of_its_words(*text, *repeats(corpus), found, measures, out)
    _of_its_occurrences(*text, found, measures, out)
    _of_its_counts(
        *text[:2], corpus.doc_ptr, found, measures, seen, taught, statistics.records, out
    )
    return out


def all_features(words: Words, found: Candidates, rows: Ints, statistics: Statistics) -> Floats:
    """Return the FEATURES of some candidates, with NaN in a role that one does not have."""
    corpus, facts = words.corpus, words.facts
    measures = statistics.measures(corpus, slice(0, len(facts.kind)), facts)
    start, end = found.start[found.first[rows]], found.end[found.first[rows]]
    first, last = (measures[corpus.form[at]].T for at in (start, end - 1))
    alone = end - start == 1
    roles = [(alone, first), (~alone, first), (~alone, last)]
    return np.vstack(
        [
            phrase_features(words, found, statistics, measures)[:, rows],
            *(np.where(has, values, np.float32("nan")) for has, values in roles),
        ]
    )


@kernel
def _of_its_words(
    form: Ints,
    kind: Ints,
    gap: Ints,
    shape: Ints,
    doc_ptr: Ints,
    word_count: Ints,
    word_first: Ints,
    found: Candidates,
    measures: Floats,
    out: Floats,
) -> None:
    """Fill the rows of `out` that describe the words of each candidate's first occurrence.

    form, kind, gap, shape: (n_words,), as in `Words`; `doc_ptr` parts them into records.
    word_count, word_first: (n_words,), from `repeats`. measures: (n_forms, len(MEASURES)).
    """
    start, end, first, ptr = found.start, found.end, found.first, found.ptr
    for doc in range(len(ptr) - 1):
        origin = int(doc_ptr[doc])
        scale = 1.0 / np.sqrt(int(doc_ptr[doc + 1]) - origin + 50.0)
        for c in run_of(ptr, doc):
            left, right = int(start[first[c]]), int(end[first[c]])
            prefetch(measures, upcoming(form, left))
            links = hyphens = weak = numbers = acronym = repeated = 0
            opening = inside = 0.0
            for i in range(unsigned(left), unsigned(right)):
                inside += np.float64(measures[form[i], _INSIDE])
                if kind[i] == LINK:
                    links += 1
                    continue
                hyphens += i > left and gap[i] == JOINED
                weak += kind[i] == WEAK
                numbers += kind[i] == NUMBER
                acronym |= is_acronym(shape[i])
                repeated += int(word_count[i])
                opening += np.float64(measures[form[i], _OPENING])
            parts = max(right - left - links, 1)
            out[Feature.WORDS.value, c] = right - left - hyphens
            out[Feature.LINKS.value, c] = links
            out[Feature.HYPHENS.value, c] = hyphens
            out[Feature.WEAK_WORDS.value, c] = weak
            out[Feature.NUMBERS.value, c] = numbers
            out[Feature.ACRONYM.value, c] = acronym
            out[Feature.WORD_COUNT.value, c] = repeated * scale / parts
            out[Feature.WORD_PLACE.value, c] = max(word_first[left], word_first[right - 1]) - origin
            out[Feature.WORD_OPENING.value, c] = opening / parts
            out[Feature.WORD_INSIDE.value, c] = inside / (right - left)


@kernel
def _of_its_occurrences(
    form: Ints,
    kind: Ints,
    gap: Ints,
    shape: Ints,
    doc_ptr: Ints,
    found: Candidates,
    measures: Floats,
    out: Floats,
) -> None:
    """Fill the rows of `out` that say where each candidate stands, and what stands beside it.

    The arrays are those of `_of_its_words`.
    """
    start, end, following, first, ptr = (
        found.start,
        found.end,
        found.following,
        found.first,
        found.ptr,
    )
    count = found.count
    for doc in range(len(ptr) - 1):
        origin, limit = int(doc_ptr[doc]), int(doc_ptr[doc + 1])
        length = limit - origin
        for c in run_of(ptr, doc):
            at, times = int(first[c]), int(count[c])
            earliest = int(start[at])
            second = int(start[following[at]]) - origin if following[at] >= 0 else _NEVER
            whole = starts = ends = capitals = left = 0
            before = after = 0.0
            while at >= 0:
                left, right = int(start[at]), int(end[at])
                opens = gap[left] >= PUNCTUATION
                closes = right == limit or gap[right] >= PUNCTUATION
                before += 1.0 if opens else np.float64(measures[form[left - 1], _PRECEDES])
                after += 1.0 if closes else np.float64(measures[form[right], _FOLLOWS])
                opens = opens or kind[left - 1] != PLAIN
                closes = closes or kind[right] != PLAIN
                starts += opens
                ends += closes
                whole += opens & closes
                capitals += gap[left] < SENTENCE and shape[left] & shape[right - 1] & CAPITAL > 0
                at = int(following[at])
            out[Feature.RECORD_LENGTH.value, c] = length
            out[Feature.PLACE.value, c] = earliest - origin
            out[Feature.RELATIVE_PLACE.value, c] = (earliest - origin) / length
            out[Feature.SECOND_PLACE.value, c] = second
            out[Feature.SPREAD.value, c] = (left - earliest) / length
            out[Feature.WHOLE_RUNS.value, c] = whole
            out[Feature.STARTS_RUN.value, c] = starts / times
            out[Feature.ENDS_RUN.value, c] = ends / times
            out[Feature.CAPITALISED.value, c] = capitals / times
            out[Feature.WORD_BEFORE.value, c] = before / times
            out[Feature.WORD_AFTER.value, c] = after / times


@kernel
def _of_its_counts(
    form: Ints,
    kind: Ints,
    doc_ptr: Ints,
    found: Candidates,
    measures: Floats,
    seen: Floats,
    taught: Floats,
    records: int,
    out: Floats,
) -> None:
    """Fill the rows of `out` that weigh each candidate's count against others.

    seen, taught: each candidate's row of `Statistics.phrases` and `taught_phrases`, counted over
    `records` records. The other arrays are those of `_of_its_words`.
    """
    start, end, first, count, ptr = found.start, found.end, found.first, found.count, found.ptr
    longer = _longer_counts(start, end, found.owner, count, kind)
    for doc in range(len(ptr) - 1):
        scale = 1.0 / np.sqrt(int(doc_ptr[doc + 1] - doc_ptr[doc]) + 50.0)
        top_word = top_phrase = 1  # the highest counts in the record
        for c in run_of(ptr, doc):
            if end[first[c]] - start[first[c]] == 1:
                top_word = max(top_word, int(count[c]))
            else:
                top_phrase = max(top_phrase, int(count[c]))
        for c in run_of(ptr, doc):
            left, last, times = int(start[first[c]]), int(end[first[c]]) - 1, int(count[c])
            held, opened = np.float64(seen[c, 0]), np.float64(seen[c, 1])
            taught_held, held_and_named = np.float64(taught[c, 0]), np.float64(taught[c, 1])
            share = held / (records + 20)
            idf = _UNSEEN_IDF if held == 0 else -np.log(share)
            rarest = np.float64(min(measures[form[left], _SHARE], measures[form[last], _SHARE]))
            among = (times - 1) / ((top_word if left == last else top_phrase) + 1)
            out[Feature.COUNT.value, c] = times
            out[Feature.TF_IDF.value, c] = times * scale * idf
            out[Feature.NESTED.value, c] = longer[c] / times if longer[c] > 1 else 0.0
            out[Feature.SHARE.value, c] = share
            out[Feature.COHESION.value, c] = (held + 0.2) / (rarest * (records + 20) + 1)
            out[Feature.OPENING.value, c] = (opened + 0.2) / (held + 3)
            out[Feature.NAMED.value, c] = taught[c, 2]
            out[Feature.NAMED_SHARE.value, c] = (held_and_named + 0.1) / (taught_held + 2)
            out[Feature.COUNT_AMONG_WORDS.value, c] = among if left == last else 0.0
            out[Feature.COUNT_AMONG_PHRASES.value, c] = 0.0 if left == last else among


@kernel
def _longer_counts(start: Ints, end: Ints, owner: Ints, count: Ints, kind: Ints) -> Ints:
    """Return the highest count among the candidates that add one word to each, with no link.

    start, end, owner, count: as in `Candidates`. kind: (n_words,). Result: (n_candidates,).
    """
    longer = np.zeros(len(count), np.int32)
    ending = np.zeros(len(kind) + 1, np.int32)  # the count of the latest occurrence to end here
    for i in range(len(start)):
        most = 0
        if ending[end[i]] and kind[start[i] - 1] != LINK:
            most = ending[end[i]]
        if i + 1 < len(start) and start[i + 1] == start[i] and kind[end[i]] != LINK:
            most = max(most, count[owner[i + 1]])
        ending[end[i]] = count[owner[i]]
        longer[owner[i]] = max(longer[owner[i]], most)
    return longer
