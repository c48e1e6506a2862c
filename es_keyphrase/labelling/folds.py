"""Splitting records for validation, so that no record is tested on its own copy or its group."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from ..core.sparse import Ints
from ..text.records import Record

_NOT_LETTERS = bytes(code for code in range(128) if not chr(code).isalnum())


def fingerprint(record: Record) -> int:
    """Texts that differ only in case, accents, spacing and punctuation are copies."""
    text = "".join([text for _, text in record.texts])
    if not text.isascii():
        text = re.sub(r"\W+", "", unicodedata.normalize("NFKD", text).casefold())
    return hash(text.encode().lower().translate(None, _NOT_LETTERS))


def assign_folds(records: Sequence[Record], n_folds: int) -> Ints:
    """Return each record's fold, spreading each class as evenly as copies and groups allow."""
    parent = list(range(len(records)))

    def root(i: int) -> int:
        while parent[i] != i:
            parent[i] = parent[parent[i]]
            i = parent[i]
        return i

    firsts: dict[int | str, int] = {}
    for i, record in enumerate(records):
        for key in (fingerprint(record), record.group):
            if key is not None:
                parent[root(i)] = root(firsts.setdefault(key, i))
    roots = np.array([root(i) for i in range(len(records))], np.int64)
    units = np.random.default_rng(0).permutation(np.unique(roots)).tolist()
    units.sort(key=lambda unit: records[unit].labels[:1])
    fold = np.zeros(len(records), np.int32)
    fold[units] = np.arange(len(units)) % n_folds
    return fold[roots]
