"""The features of a candidate: of its place in the record, its words and its past."""

import numpy as np

from ..core.kernel import inline, kernel
from ..core.sparse import Floats, Ints
from ..text.corpus import JOINED, PUNCTUATION, SENTENCE
from ..text.words import CAPITAL, HAS_LOWER, HAS_UPPER, SINGLE
from .boundaries import LINK, NUMBER, PLAIN, WEAK, Words
from .candidates import Candidates, repeats
from .statistics import MEASURES, Statistics

# The rows of `phrase_features`, in order.
PHRASE_FEATURES = (
    "words",
    "links",
    "hyphens",
    "weak_words",
    "numbers",
    "acronym",
    "record_length",
    "count",
    "tf_idf",
    "place",
    "relative_place",
    "second_place",
    "spread",
    "whole_runs",
    "starts_run",
    "ends_run",
    "capitalised",
    "nested",
    "word_count",
    "word_place",
    "share",
    "cohesion",
    "opening",
    "word_opening",
    "named",
    "named_share",
    "word_inside",
    "word_before",
    "word_after",
    "count_among_words",
    "count_among_phrases",
)
# Each measure of a word is a feature in each of these places.
ROLES = ("only", "first", "last")
FEATURES = (*PHRASE_FEATURES, *(f"{role}_word_{name}" for role in ROLES for name in MEASURES))

_SIZE = len(PHRASE_FEATURES)
_SHARE, _OPENING, _INSIDE, _PRECEDES, _FOLLOWS = map(
    MEASURES.index, ("share", "opening", "inside", "precedes", "follows")
)


def phrase_features(
    words: Words, found: Candidates, statistics: Statistics, measures: Floats
) -> Floats:
    """Return (n_phrase_features, n_candidates) float32, given the measures of every form."""
    corpus = words.corpus
    return _features(
        corpus.form,
        words.kind,
        words.gap,
        corpus.shape,
        *repeats(corpus),
        corpus.doc_ptr,
        found.start,
        found.end,
        found.following,
        found.first,
        found.count,
        _longer_counts(found.start, found.end, found.owner, found.count, words.kind),
        found.ptr,
        measures,
        statistics.phrases.get(found.key),
        statistics.taught_phrases.get(found.key),
        statistics.records,
    )


def all_features(words: Words, found: Candidates, rows: Ints, statistics: Statistics) -> Floats:
    """Return the FEATURES of some candidates, with NaN in a role that one does not have."""
    corpus, spelled = words.corpus, words.spelled
    measures = statistics.measures(corpus, slice(0, len(spelled.kind)), spelled)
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
def _longer_counts(start: Ints, end: Ints, owner: Ints, count: Ints, kind: Ints) -> Ints:
    """Return the highest count among the candidates that add one word to each, with no link."""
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


@inline
def _is_acronym(shape: int) -> bool:
    return shape & (HAS_UPPER | HAS_LOWER | SINGLE) == HAS_UPPER


@kernel
def _features(
    form: Ints,
    kind: Ints,
    gap: Ints,
    shape: Ints,
    word_count: Ints,
    word_first: Ints,
    doc_ptr: Ints,
    start: Ints,
    end: Ints,
    following: Ints,
    first: Ints,
    count: Ints,
    longer: Ints,
    ptr: Ints,
    measures: Floats,
    seen: Floats,
    taught: Floats,
    records: int,
) -> Floats:
    # Sums and ratios are taken in float64, so that interpreting rounds as compiled code does.
    out = np.empty((_SIZE, len(first)), np.float32)
    for doc in range(len(ptr) - 1):
        origin, limit = int(doc_ptr[doc]), int(doc_ptr[doc + 1])
        length = limit - origin
        scale = 1.0 / np.sqrt(length + 50.0)
        top_word = top_phrase = 1  # the highest counts in the record
        for c in range(ptr[doc], ptr[doc + 1]):
            if end[first[c]] - start[first[c]] == 1:
                top_word = max(top_word, int(count[c]))
            else:
                top_phrase = max(top_phrase, int(count[c]))
        for c in range(ptr[doc], ptr[doc + 1]):
            at = int(first[c])
            left, right = int(start[at]), int(end[at])
            links = hyphens = weak = numbers = acronym = repeated = 0
            opening = inside = 0.0
            for i in range(left, right):
                inside += np.float64(measures[form[i], _INSIDE])
                if kind[i] == LINK:
                    links += 1
                    continue
                hyphens += i > left and gap[i] == JOINED
                weak += kind[i] == WEAK
                numbers += kind[i] == NUMBER
                acronym |= _is_acronym(shape[i])
                repeated += int(word_count[i])
                opening += np.float64(measures[form[i], _OPENING])

            second = int(start[following[at]]) - origin if following[at] >= 0 else 1 << 30
            whole = starts = ends = capitals = latest = 0
            before = after = 0.0
            while at >= 0:
                latest, stop = int(start[at]), int(end[at])
                opens = gap[latest] >= PUNCTUATION
                closes = stop == limit or gap[stop] >= PUNCTUATION
                before += 1.0 if opens else np.float64(measures[form[latest - 1], _PRECEDES])
                after += 1.0 if closes else np.float64(measures[form[stop], _FOLLOWS])
                opens = opens or kind[latest - 1] != PLAIN
                closes = closes or kind[stop] != PLAIN
                starts += opens
                ends += closes
                whole += opens & closes
                capitals += gap[latest] < SENTENCE and shape[latest] & shape[stop - 1] & CAPITAL > 0
                at = int(following[at])

            times, held = int(count[c]), np.float64(seen[c, 0])
            share = held / (records + 20)
            rarest = min(measures[form[left], _SHARE], measures[form[right - 1], _SHARE])
            parts = max(right - left - links, 1)
            out[0, c] = right - left - hyphens
            out[1, c] = links
            out[2, c] = hyphens
            out[3, c] = weak
            out[4, c] = numbers
            out[5, c] = acronym
            out[6, c] = length
            out[7, c] = times
            out[8, c] = times * scale * (7.0 if held == 0 else -np.log(share))
            out[9, c] = left - origin
            out[10, c] = (left - origin) / length
            out[11, c] = second
            out[12, c] = (latest - left) / length
            out[13, c] = whole
            out[14, c] = starts / times
            out[15, c] = ends / times
            out[16, c] = capitals / times
            out[17, c] = longer[c] / times if longer[c] > 1 else 0.0
            out[18, c] = repeated * scale / parts
            out[19, c] = max(word_first[left], word_first[right - 1]) - origin
            out[20, c] = share
            out[21, c] = (held + 0.2) / (np.float64(rarest) * (records + 20) + 1)
            out[22, c] = (np.float64(seen[c, 1]) + 0.2) / (held + 3)
            out[23, c] = opening / parts
            out[24, c] = taught[c, 2]
            out[25, c] = (np.float64(taught[c, 1]) + 0.1) / (np.float64(taught[c, 0]) + 2)
            out[26, c] = inside / (right - left)
            out[27, c] = before / times
            out[28, c] = after / times
            out[29, c] = (times - 1) / (top_word + 1) if right - left == 1 else 0.0
            out[30, c] = (times - 1) / (top_phrase + 1) if right - left > 1 else 0.0
    return out
