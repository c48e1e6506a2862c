"""The words that deny a finding, and those that end the denial, read from `negation_cues/`."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from ..core.sparse import Ints
from .folding import fold, without_accents
from .languages import word_lists

# What a cue does, as bits. negation_cues/english.toml explains each under its name.
DENIES_NEXT = 1
DENIES_VERB = 2
DENIES_WORD = 4
DENIES_PREVIOUS = 8
DENIES_PREVIOUS_WORD = 16
ANSWER = 32
HARMLESS = 64
ENDS = 128
CLAUSE = 256
QUALIFIER = 512
PREPOSITION = 1_024
AND = 2_048
OR = 4_096
COPULA = 8_192

_BY_NAME = {
    "denies_next": DENIES_NEXT,
    "denies_verb": DENIES_VERB,
    "denies_word": DENIES_WORD,
    "denies_previous": DENIES_PREVIOUS,
    "denies_either": DENIES_NEXT | DENIES_PREVIOUS,
    "denies_previous_word": DENIES_PREVIOUS_WORD,
    "answers": ANSWER,
    "harmless": HARMLESS,
    "ends": ENDS,
    "clauses": CLAUSE,
    "qualifiers": QUALIFIER,
    "prepositions": PREPOSITION,
    "and": AND,
    "or": OR,
    "copulas": COPULA | CLAUSE,
}

_NOTS = {"cannot", "cant", "wont", "dont", "doesnt", "didnt", "isnt", "wasnt", "hasnt", "havent"}


class Cues(NamedTuple):
    """A trie of cues. Node 0 is its root; word 0 stands for every word that is in no cue."""

    word_ids: dict[str, int]
    child: Ints  # (n_nodes, n_words) int16: the node that a word leads to, or 0
    action: Ints  # (n_nodes,) int16: the bits of the cue that ends at the node, or 0

    def ids(self, forms: Iterable[str], words: Iterable[str]) -> list[int]:
        return [self.word_ids.get(key, 0) for key in map(_key, forms, words)]


def with_cues(languages: Sequence[str]) -> tuple[str, ...]:
    """Return those of the languages in which negation is recognised."""
    return tuple(name for name in languages if word_lists("negation_cues", name))


@cache
def negation_cues(languages: tuple[str, ...]) -> Cues:
    word_ids: dict[str, int] = {}
    edges: dict[tuple[int, int], int] = {}
    actions: dict[int, int] = {}
    for language in languages:
        for name, listed in word_lists("negation_cues", language).items():
            for cue in filter(str.strip, listed.split(",")):
                choices = [
                    [
                        word_ids.setdefault(_key(it, fold(it)), len(word_ids) + 1)
                        for it in part.split("|")
                    ]
                    for part in cue.split()
                ]
                for ids in product(*choices):
                    node = 0
                    for id in ids:
                        node = edges.setdefault((node, id), len(edges) + 1)
                    actions[node] = actions.get(node, 0) | _BY_NAME[name]
    child = np.zeros((len(edges) + 1, len(word_ids) + 1), np.int16)
    action = np.zeros(len(child), np.int16)
    if edges:
        child[tuple(np.array(list(edges)).T)] = list(edges.values())
        action[list(actions)] = list(actions.values())
    return Cues(word_ids, child, action)


def cue_words(languages: tuple[str, ...]) -> set[str]:
    """Return the single words that deny what follows them."""
    cues = negation_cues(languages)
    denies = cues.action[cues.child[0]] & (DENIES_NEXT | DENIES_VERB)
    return {word for word, id in cues.word_ids.items() if denies[id]}


def _key(form: str, word: str) -> str:
    if word.isascii():
        return "not" if word.endswith("n't") or word in _NOTS else word
    # Only its accent tells the Greek for `or` from the article.
    return "ή" if word == "η" and form not in ("η", "Η") else without_accents(word)
