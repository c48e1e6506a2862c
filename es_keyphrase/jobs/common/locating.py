"""Where searched phrases stand in records."""

from collections.abc import Mapping, Sequence

import numpy as np

from ...core.hashing import hash_strings
from ...core.kernel import kernel
from ...core.rows import PhraseRow
from ...core.sparse import Bools, Ints
from ...engine.query.phrases import MentionKind, Wording
from ...engine.store.stems import SENTENCE_GAP
from ...text.corpus import SENTENCE, Corpus


def located(
    corpus: Corpus, phrases: Mapping[str, Sequence[Wording]], mentions: MentionKind
) -> list[list[PhraseRow]]:
    """Return, for each record, a row for each phrase and each field that holds it.

    It finds the mentions that the cluster finds for `engine.query.phrases.occurs`.
    """
    rows: list[list[PhraseRow]] = [[] for _ in range(len(corpus))]
    for text, wordings in phrases.items():
        found: dict[tuple[int, int], dict[tuple[int, int], bool]] = {}
        for wording in wordings:
            for doc, segment, start, end, negated in _spans(corpus, wording):
                if mentions == "any" or negated == (mentions == "negated"):
                    found.setdefault((doc, segment), {}).setdefault((start, end), bool(negated))
        for (doc, segment), flags in sorted(found.items()):
            spans = sorted(flags)
            rows[doc].append(
                {
                    "text": text,
                    "key": " ".join(wordings[0].stems),
                    "field": corpus.segment_fields[segment],
                    "spans": list(map(list, spans)),
                    "negated": [flags[span] for span in spans],
                }
            )
    return rows


def _spans(corpus: Corpus, wording: Wording) -> list[tuple[int, int, int, int, int]]:
    """Return each mention's record, segment, start and end, and whether it is negated."""
    word, stem = corpus.searched
    first, last, negated = _mentions(
        corpus.lexicon.stem_hash.values.take(stem),
        word,
        corpus.gap,
        corpus.negated,
        hash_strings(wording.stems),
        wording.gaps,
        wording.breaks,
        wording.counts_gaps,
        wording.has_negation,
    )
    segment = corpus.segment_ptr.searchsorted(first, "right") - 1
    in_one_field = (last < corpus.segment_ptr[segment + 1]).tolist()
    doc = corpus.doc_segments.searchsorted(segment, "right") - 1
    columns = doc, segment, corpus.start[first], corpus.end[last], negated
    spans = zip(*(column.tolist() for column in columns), strict=True)
    return [span for span, whole in zip(spans, in_one_field, strict=True) if whole]


@kernel
def _mentions(
    stems: Ints,
    word: Ints,
    gap: Ints,
    negated: Bools,
    wanted: Ints,
    gaps: int,
    breaks: int,
    counts_gaps: bool,
    has_negation: bool,
) -> tuple[Ints, Ints, Bools]:
    """Return the first word, the last word and the negation of each mention of a Wording.

    stems, word: (n_tokens,), each searched stem's hash and its word. gap, negated: (n_words,).
    wanted: the hashes of the wording's stems. Of mentions that end together, the shortest counts.
    """
    starts = np.flatnonzero(stems == wanted[0])
    firsts, lasts = np.empty(len(starts), np.int64), np.empty(len(starts), np.int64)
    flags = np.empty(len(starts), np.bool_)
    count = 0
    for start in starts:
        at, matched, skipped, crossed, flag = start, 1, 0, 0, negated[word[start]]
        while matched < len(wanted) and at + 1 < len(stems) and crossed <= breaks:
            if skipped > gaps and counts_gaps:
                break
            at += 1
            crossed += int((gap[word[at - 1] + 1 : word[at] + 1] >= SENTENCE).any())
            flag |= negated[word[at]] and (not has_negation or stems[at] == wanted[0])
            fits = int(stems[at] == wanted[matched])
            matched, skipped = matched + fits, skipped + 1 - fits
        reach = skipped + crossed * SENTENCE_GAP
        if matched == len(wanted) and reach <= gaps + breaks * SENTENCE_GAP:
            count -= int(count > 0 and lasts[count - 1] == word[at])
            firsts[count], lasts[count], flags[count] = word[start], word[at], flag
            count += 1
    return firsts[:count], lasts[:count], flags[:count]
