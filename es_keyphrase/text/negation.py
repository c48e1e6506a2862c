"""Which words a text denies: the `fever` of `no cough or fever` and of `fever was ruled out`.

As in NegEx, a cue denies a stretch of its sentence. Here the stretch also follows the sentence's
lists, brackets and clauses, so that `no fever, mild cough` leaves the cough affirmed.
"""

import numpy as np

from ..core.kernel import inline, kernel
from ..core.sparse import Bools, Ints
from .corpus import JOINED, PARAGRAPH, SEGMENT, SENTENCE, SPACE, Corpus
from .cues import (
    AND,
    ANSWER,
    CLAUSE,
    COPULA,
    DENIES_NEXT,
    DENIES_PREVIOUS,
    DENIES_PREVIOUS_WORD,
    DENIES_VERB,
    DENIES_WORD,
    ENDS,
    HARMLESS,
    OR,
    PREPOSITION,
    QUALIFIER,
    negation_cues,
    with_cues,
)
from .marks import (
    AFTER_CLOSING,
    AFTER_COLON,
    AFTER_COMMA,
    AFTER_DASH,
    AFTER_LINE,
    AFTER_OPENING,
    AFTER_POINT,
    AFTER_SEMICOLON,
)
from .minus_signs import deny_by_signs

__all__ = ["find_negated", "with_cues"]

_DENIES = DENIES_NEXT | DENIES_VERB | DENIES_WORD | DENIES_PREVIOUS | DENIES_PREVIOUS_WORD
_CLOSING = AFTER_COMMA | AFTER_SEMICOLON | AFTER_CLOSING | AFTER_POINT
_REACH = 60  # words from a cue; text with no points must not cost more than its length
_SHORT_ITEM = 5  # words in an item of a list that has no `or` to show that it is one


def find_negated(corpus: Corpus) -> Bools:
    """Return a flag for each word. None is set in a language that has no cues."""
    lexicon = corpus.lexicon
    cues = negation_cues(lexicon.languages)
    with lexicon.lock:
        done = len(lexicon.form_cue.values)
        lexicon.form_cue.extend(cues.ids(lexicon.forms[done:], lexicon.words[done:]))
    ids = lexicon.form_cue.values.take(corpus.form)
    negated = _negated(ids, corpus.gap, corpus.marks, corpus.stop, cues.child, cues.action)
    if cues.word_ids and len(negated):
        deny_by_signs(corpus, negated)
    return negated


@kernel
def _negated(ids: Ints, gap: Ints, marks: Ints, stop: Bools, child: Ints, action: Ints) -> Bools:
    """Return a flag for each word.

    ids: (n_words,) each word's column in `child`. The other arrays are those of Corpus and Cues.
    """
    # A cue's bits stand at its first word, and `after` holds the word that follows it there.
    cue, after = np.zeros(len(ids) + 1, np.int16), np.zeros(len(ids), np.int32)
    at = 0
    while at < len(ids):
        node, word, after[at] = child[0, ids[at]], at + 1, at + 1
        while node:
            if action[node]:
                cue[at], after[at] = action[node], word
            goes_on = word < len(ids) and (gap[word] <= SPACE or marks[word] == 0)
            node = child[node, ids[word]] if goes_on and gap[word] < SENTENCE else 0
            word += 1
        at = int(after[at])
    negated = np.zeros(len(ids), np.bool_)
    for at in range(len(ids)):
        if cue[at] and action[child[0, ids[at]]] & (DENIES_NEXT | DENIES_VERB):
            # A cue's own later words count too: the `change` of `no change`.
            negated[at + 1 : after[at]] = True
        if cue[at] & (_DENIES | ANSWER) and not cue[at] & HARMLESS:
            _apply(cue, after, gap, marks, stop, at, negated)
    return negated


@inline
def _apply(
    cue: Ints, after: Ints, gap: Ints, marks: Ints, stop: Bools, at: int, negated: Bools
) -> None:
    """Decide which way the cue at `at` looks, and mark what it denies."""
    bits, following = cue[at], int(after[at])
    closed = following == len(gap) or gap[following] >= SENTENCE or marks[following] & _CLOSING > 0
    heads = following < len(gap) and marks[following] & AFTER_COLON and gap[following] < SEGMENT
    if bits & ANSWER and not heads and _is_answer(gap, marks, at, following, closed):
        _deny_label(gap, marks, at, negated)
    elif bits & DENIES_PREVIOUS and (closed or _is_predicate(cue, gap, marks, stop, at, following)):
        _deny_before(cue, gap, marks, stop, at, negated)
    elif bits & DENIES_PREVIOUS_WORD:
        if gap[at] == JOINED or (gap[at] == SPACE and (closed or cue[following] > 0)):
            _deny_word_before(gap, stop, at, negated)
    elif heads and marks[following] & AFTER_LINE and bits & DENIES_NEXT:
        _deny_lines(gap, marks, following, negated)
    elif not closed:
        if bits & DENIES_WORD or (gap[following] == JOINED and marks[following]):
            negated[following] = True
        elif bits & (DENIES_NEXT | DENIES_VERB):
            _deny_after(cue, after, gap, marks, stop, at, negated)


@inline
def _is_predicate(cue: Ints, gap: Ints, marks: Ints, stop: Bools, at: int, following: int) -> bool:
    """Tell `MI was ruled out early` and `MI ruled out by tests` from `we ruled out MI`."""
    if cue[following] & (PREPOSITION | ENDS | AND) or marks[following] & AFTER_OPENING:
        return True
    if gap[at] >= SENTENCE or not cue[at - 1] & COPULA:
        return False
    return not (cue[at] & DENIES_NEXT and stop[following])  # `has denied any pain`


@inline
def _deny_lines(gap: Ints, marks: Ints, first: int, negated: Bools) -> None:
    """Deny the lines under `Denies:`, up to a blank line, a point or the next heading."""
    line = first
    for word in range(first, min(first + _REACH, len(gap))):
        if word > first and marks[word] & AFTER_COLON:
            negated[line:word] = False
            return
        if word > first and (gap[word] >= PARAGRAPH or marks[word] & AFTER_POINT):
            return
        line = word if marks[word] & AFTER_LINE else line
        negated[word] = True


@inline
def _is_answer(gap: Ints, marks: Ints, at: int, following: int, closed: bool) -> bool:
    """Tell the `no` of `Fever: no` from that of `Lungs: no wheeze`."""
    if gap[at] == SEGMENT or gap[at] == JOINED:
        return False
    if not marks[at] & (AFTER_COLON | AFTER_DASH | AFTER_OPENING):
        # It may yet fill the next cell of a table, or the next line of a form.
        fills = following == len(gap) or gap[following] == SEGMENT or marks[following] & AFTER_LINE
        return bool(fills and marks[at] == AFTER_LINE and gap[at] >= SENTENCE)
    if closed or marks[following] & AFTER_LINE:
        return True
    return bool(following + 1 < len(gap) and marks[following + 1] & AFTER_COLON)  # the next label


@inline
def _deny_label(gap: Ints, marks: Ints, at: int, negated: Bools) -> None:
    for word in range(at - 1, max(at - _REACH, -1), -1):
        negated[word] = True
        if gap[word] >= SENTENCE or marks[word] & (AFTER_COMMA | AFTER_SEMICOLON | AFTER_LINE):
            return
        if marks[word] & AFTER_COLON:  # in `Cough: yes Fever: no`, this is the earlier answer
            negated[word] = word == at - 1
            return


@inline
def _deny_word_before(gap: Ints, stop: Bools, at: int, negated: Bools) -> None:
    """Deny the `pain` of `pain-free`, and the `chest` before it."""
    negated[at - 1] = not stop[at - 1]
    if gap[at - 1] == SPACE and at > 2 and not stop[at - 2] and stop[at - 3] and not stop[at - 1]:
        negated[at - 2] = at + 1 == len(gap) or gap[at + 1] > SPACE


@inline
def _clause_end(cue: Ints, gap: Ints, marks: Ints, first: int) -> int:
    """Return the first word past the clause that starts at `first`."""
    depth = 0
    for word in range(first, min(first + _REACH, len(gap))):
        if word > first:
            depth += int(marks[word] & AFTER_OPENING > 0) - int(marks[word] & AFTER_CLOSING > 0)
            if gap[word] >= SENTENCE or marks[word] & AFTER_SEMICOLON or depth < 0:
                return word
        elif marks[word] & AFTER_OPENING:
            depth = 1
        labels = word + 1 < len(gap) and marks[word + 1] & AFTER_COLON and gap[word + 1] < SENTENCE
        if cue[word] & ENDS or (labels and word > first and marks[word] & AFTER_COMMA):
            return word
    return min(first + _REACH, len(gap))


@inline
def _goes_on(cue: Ints, marks: Ints, word: int, end: int, last_or: int) -> bool:
    """Tell whether the item at `word`, after a comma or `and`, is one more of a denied list."""
    if cue[word] & (AND | OR):
        if cue[word] & OR:
            return True
        word += 1
    if cue[word] & (CLAUSE | PREPOSITION | HARMLESS | _DENIES):
        return False
    if word < last_or:
        return True
    if cue[word] & QUALIFIER:
        return False
    for other in range(word + 1, end):
        if marks[other] & AFTER_COMMA or cue[other] & (AND | PREPOSITION | _DENIES):
            return True
        if cue[other] & (CLAUSE | QUALIFIER) or other - word >= _SHORT_ITEM:
            return False
    return True


@inline
def _deny_after(
    cue: Ints, after: Ints, gap: Ints, marks: Ints, stop: Bools, at: int, negated: Bools
) -> None:
    """Deny what follows the cue at `at`, item by item."""
    first = int(after[at])
    end = _clause_end(cue, gap, marks, first)
    last_or = last_comma = first
    for word in range(first, end):
        last_comma = word if marks[word] & AFTER_COMMA else last_comma
        if cue[word] & OR:
            last_or = word
        elif word > first and cue[word] & _DENIES and marks[word] & AFTER_COMMA:
            break  # a later `or` belongs to that cue
    paused = False  # in `no pain after surgery`, the surgery took place
    stated = False  # whether a new statement has begun, and not just an aside
    found = False  # whether a word that matters has been denied
    word = first
    while word < end:
        if word > first and (marks[word] & AFTER_COMMA or cue[word] & AND):
            if not cue[at] & DENIES_NEXT and word > last_or:
                return
            if not _goes_on(cue, marks, word, end, last_or):
                return
            # After `on exertion`, a comma with more to come takes up the denied list again.
            resumes = not stated and marks[word] & AFTER_COMMA > 0 and word < last_comma
            paused = paused and word > last_or and not resumes
        aside = word > first and cue[word] & (PREPOSITION | HARMLESS) and gap[word] != JOINED
        if cue[word] & OR:
            paused = False
        elif aside or (found and cue[word] & CLAUSE):  # `CT without contrast shows a mass`
            paused, stated = True, stated or not cue[word] & PREPOSITION
        found = found or not (stop[word] or cue[word])
        following = max(int(after[word]), word + 1)
        negated[word:following] |= not paused and not cue[word] & _DENIES
        word = following


@inline
def _deny_before(cue: Ints, gap: Ints, marks: Ints, stop: Bools, at: int, negated: Bools) -> None:
    """Deny the subject of `fever was ruled out`, which may be a list."""
    while gap[at] < SENTENCE and (cue[at - 1] & COPULA or (stop[at - 1] and not cue[at - 1])):
        at -= 1
    first = item = at  # where the subject starts, and where the last item of its list does
    listed = False
    while gap[first] < SENTENCE and at - first < _REACH and not cue[first - 1] & ENDS:
        if first < at and marks[first] & (AFTER_SEMICOLON | AFTER_COLON | AFTER_OPENING):
            break
        if marks[first] & AFTER_COMMA and not listed and not cue[first] & (AND | OR):
            break
        if cue[first - 1] & (CLAUSE | _DENIES):  # `she has cough and MI was ruled out`
            first = item if item < at else first
            break
        if cue[first - 1] & (AND | OR) or marks[first] & AFTER_COMMA:
            item, listed = item if listed else first, True
        if cue[first - 1] & PREPOSITION and listed:
            first = item
            break
        first -= 1
    negated[first:at] = True
