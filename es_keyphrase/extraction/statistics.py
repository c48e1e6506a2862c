"""What a collection tells of its words and phrases, with and without keywords of its own."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..core.hashing import mix
from ..core.sparse import Bools, Floats, Ints
from ..text.corpus import PUNCTUATION, SEGMENT, Corpus
from .boundaries import BREAK, LINK, NUMBER, PLAIN, WEAK, FormFacts, Words
from .candidates import Candidates, repeats
from .counts import Counts, stored_array

OPENING = 12  # words at the start of a record, where its title stands

_PHRASES = 100_000  # rows kept in a table
_WORDS = 40_000
_EVERY_WORD = np.zeros(1, np.int64)  # the key under which a table of words keeps its totals

# What is known of a form. Those from `in_keywords` on need records with keywords.
MEASURES = (
    "share",  # of records that hold its stem
    "repeated",  # share of those that hold it twice
    "opening",  # share of those that open with it
    "letters",
    "weak",
    "verbal",  # it ends as a verb or an adverb does
    "ends_run",  # against other words, how often no plain word follows it
    "before_pause",
    "before_link",
    "before_break",
    "after_break",
    "in_keywords",  # keywords that hold its stem, for each record that does
    "starts",  # against other words, how often it is a keyword's first
    "ends",
    "inside",
    "precedes",
    "follows",
)
_COLUMNS = {
    "stems": 3,
    "words": 6,
    "phrases": 2,
    "taught_stems": 2,
    "taught_words": 6,
    "taught_phrases": 3,
}


class Gold(NamedTuple):
    """The records' own keywords."""

    doc: Ints  # (n_keywords,) the record of each
    key: Ints  # (n_keywords,) as a candidate's
    stems: Ints  # the keys of all their stems

    def marks(self, found: Candidates) -> Bools:
        """Tell which candidates are among their record's keywords."""
        wanted = Counts.counted(mix(self.key, self.doc))
        return wanted.rows(mix(found.key, found.doc)) >= 0


@dataclass(frozen=True)
class Statistics:
    """Counts by key. The columns of each table are listed beside it."""

    records: int
    stems: Counts  # records that hold it, hold it twice, open with it
    words: Counts  # of words and endings: uses, then one column for each measure of context
    phrases: Counts  # records that hold it, open with it
    taught_stems: Counts  # records that hold it, keywords that hold it
    taught_words: Counts  # of words and endings: records, then one column for each role
    taught_phrases: Counts  # records that hold it, hold and name it, name it

    @classmethod
    def of_nothing(cls) -> "Statistics":
        keys = np.empty(0, np.int64)
        return cls(0, **{name: Counts(keys, np.empty((0, n))) for name, n in _COLUMNS.items()})

    def measures(self, corpus: Corpus, forms: slice, facts: FormFacts) -> Floats:
        """Return MEASURES for some forms: (n_forms, n_measures) float32."""
        lexicon = corpus.lexicon
        stems = lexicon.stem_hash.values.take(lexicon.form_stem.values[forms])
        word, ending = facts.word[forms], facts.ending[forms]
        held, repeated, opening = self.stems.get(stems).T
        taught, named = self.taught_stems.get(stems).T
        columns = [
            held / (self.records + 20),
            (repeated + 0.9) / (held + 3),
            (opening + 0.5) / (held + 5),
            facts.letters[forms],
            facts.kind[forms] == WEAK,
            facts.verbal[forms],
            _lifts(self.words, word, ending),
            (named + 0.5) / (taught + 3),
            _lifts(self.taught_words, word, ending),
        ]
        return np.column_stack(columns).astype(np.float32)

    def to_arrays(self) -> dict[str, Any]:
        arrays = {"records": np.array([self.records], np.int64)}
        for name in _COLUMNS:
            arrays |= getattr(self, name).to_arrays(name)
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> "Statistics":
        tables = {name: Counts.from_arrays(arrays, name, size) for name, size in _COLUMNS.items()}
        return cls(max(int(stored_array(arrays, "records", np.int64, (1,))[0]), 0), **tables)


def _lifts(table: Counts, word: Ints, ending: Ints) -> Floats:
    """Return each event's rate for a word over its rate for all words; 1 when nothing is known.

    A rare word leans on the words that end as it does, and a rare ending on all words.
    """
    totals = table.get(_EVERY_WORD)
    usual = (totals[:, 1:] + 1) / (totals[:, :1] + 2)
    lift: Any = np.ones(1, np.float32)
    for keys in (ending, word):
        counts = table.get(keys)
        lift = (counts[:, 1:] + lift) / (counts[:, :1] * usual + 1)
    return np.asarray(lift)


def count_collection(words: Words, found: Candidates) -> dict[str, Counts]:
    """Count what needs no keywords. What only one record holds is left out."""
    corpus, facts, kind = words.corpus, words.facts, words.kind
    count, first = repeats(corpus)
    opens = np.zeros(len(kind) + 1, np.bool_)
    opening = corpus.doc_ptr[:-1, None] + np.arange(OPENING)
    opens[opening[opening < corpus.doc_ptr[1:, None]]] = True
    once = np.flatnonzero(first == np.arange(len(first), dtype=np.int32))
    stem = corpus.stem.take(once)
    size = int(stem.max(initial=-1)) + 1
    stems = np.column_stack(
        [np.bincount(stem[part], None, size) for part in (..., count[once] > 1, opens[once])]
    )
    shared = stems[:, 0] > 1

    after = np.where(words.gap >= PUNCTUATION, np.uint8(BREAK + 1), kind)
    after = np.append(after[1:], np.uint8(BREAK + 1))[: len(kind)]
    follows_break = (np.roll(kind, 1) == BREAK) & (words.gap < PUNCTUATION)
    settings = 2 * (BREAK + 2)
    code = corpus.form * settings + (after * 2 + follows_break)
    uses = np.bincount(code[kind < NUMBER], None, settings * len(facts.kind))
    after, follows_break = np.divmod(np.arange(settings), 2)
    events = [after >= 0, after != PLAIN, after > BREAK, after == LINK, after == BREAK]
    contexts = uses.reshape(-1, settings) @ np.column_stack([*events, follows_break]).astype(float)
    form_stem = corpus.lexicon.form_stem.values[: len(contexts)]
    in_opening = opens.take(found.start.take(found.first))
    return {
        "stems": Counts.summed(
            corpus.lexicon.stem_hash.values[:size][shared], stems[shared]
        ).commonest(_WORDS),
        "words": _by_word(facts, contexts, np.append(shared, False).take(form_stem, mode="clip")),
        "phrases": Counts.counted(found.key, found.key[in_opening], least=2).commonest(_PHRASES),
    }


def count_keywords(words: Words, found: Candidates, gold: Gold) -> dict[str, Counts]:
    """Count how the records' own keywords use each phrase, stem, word and ending."""
    corpus, facts, size = words.corpus, words.facts, len(words.kind)
    marked = gold.marks(found)
    start, end = found.start[marked[found.owner]], found.end[marked[found.owner]]
    runs_on = np.append(words.gap, SEGMENT) < PUNCTUATION
    depth = np.cumsum(np.bincount(start, None, size + 1) - np.bincount(end, None, size + 1))
    roles = [
        np.arange(size),
        start,
        end - 1,
        np.flatnonzero(depth),
        start[runs_on[start]] - 1,
        end[runs_on[end]],
    ]
    count, first = repeats(corpus)
    # A record has one vote on a stem, however often it repeats it.
    uses = np.column_stack(
        [np.bincount(corpus.form[at], 1 / count[at], len(facts.kind)) for at in roles]
    )
    held = corpus.hash[first == np.arange(size)]
    candidates = Counts.counted(found.key, found.key[marked])
    named = Counts.counted(gold.key)
    useful = (candidates.values[:, 0] > 1) | (candidates.values[:, 1] > 0)
    candidates = Counts(candidates.keys[useful], candidates.values[useful])
    return {
        "taught_stems": _joined(Counts.counted(held).commonest(_WORDS), Counts.counted(gold.stems)),
        "taught_words": _by_word(facts, uses, np.ones(len(uses), np.bool_)),
        "taught_phrases": _joined(candidates.commonest(_PHRASES), named.commonest(_PHRASES)),
    }


def _by_word(facts: FormFacts, counts: Any, kept: Bools) -> Counts:
    """Sum the counts of forms, (n_forms, n_columns), by word, by ending and in all."""
    used = counts[:, 0] > 0
    content = used & (facts.kind < NUMBER)
    keys = [facts.word[used & kept], facts.ending[content], _EVERY_WORD]
    rows = [counts[used & kept], counts[content], counts[content].sum(axis=0, keepdims=True)]
    return Counts.summed(np.concatenate(keys), np.concatenate(rows)).commonest(_WORDS)


def _joined(left: Counts, right: Counts) -> Counts:
    keys = np.union1d(left.keys, right.keys)
    return Counts(keys, np.hstack([left.get(keys), right.get(keys)]))
