"""A controlled vocabulary: the only terms that may be returned, with synonyms and ids."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..core import limits
from ..core.errors import InputError, LimitError
from ..core.rows import Path
from ..text.records import split_list

_TERMS = ("term", "terms", "keyword", "keywords", "preferred term", "label", "name", "text")
_SYNONYMS = ("synonyms", "synonym", "aliases", "alias", "alternatives")
_IDS = ("id", "uri", "code")
_SYNONYM_COLUMN = re.compile(rf"(?:{'|'.join(_SYNONYMS)}|alternative)[\s\d_.#()-]*")
_TABLES = (".csv", ".tsv", ".xlsx", ".xlsm")
_WORD = re.compile(r"[^\W_]")
_CONTROL = re.compile("[\x00-\x08\x0e-\x1f]")


class Term(NamedTuple):
    text: str
    synonyms: tuple[str, ...] = ()
    id: str | None = None


_Entry = tuple[str, Any, Any, Any]  # where it stands, then a term's parts as they were given


@dataclass(frozen=True)
class Vocabulary:
    """Terms with distinct ids. `of` and `read_vocabulary` check and build one."""

    terms: tuple[Term, ...]
    # What matching has made of the terms, for each set of languages.
    matchers: dict[tuple[str, ...], Any] = field(default_factory=dict, compare=False, repr=False)

    def __len__(self) -> int:
        return len(self.terms)

    @classmethod
    def of(cls, value: Any, encoding: str = "utf-8") -> "Vocabulary":
        """Take a path, a mapping of terms to synonyms, or a list of texts, Terms or objects."""
        if isinstance(value, Vocabulary):
            return value
        if isinstance(value, str | os.PathLike):
            return read_vocabulary(value, encoding=encoding)
        if not isinstance(value, Iterable):
            raise InputError("A vocabulary is a file or a list of terms. Give one of those.")
        if isinstance(value, Mapping):
            value = [Term(*pair) for pair in value.items()]
        entries = (_entry(f"Vocabulary entry {n}", item) for n, item in enumerate(value, 1))
        return _checked(entries, "The vocabulary")

    def to_json(self) -> list[dict[str, Any]]:
        return [{"term": t.text, "synonyms": list(t.synonyms), "id": t.id} for t in self.terms]


def read_vocabulary(path: Path, *, encoding: str = "utf-8") -> Vocabulary:
    """Read a list, one term a line; a table with term, synonyms and id; or the same as JSON."""
    from ..files import read_lines
    from ..files.streams import name_of, suffix_of

    if suffix_of(path) in (".json", ".jsonl", ".ndjson"):
        return _checked(_from_json(path, encoding), name_of(path))
    if suffix_of(path) in _TABLES:
        return _checked(_from_table(path, encoding), name_of(path))
    lines = read_lines(path, encoding=encoding)
    entries = ((f"{name_of(path)}, line {line}", text, (), None) for line, text in lines)
    return _checked(entries, name_of(path))


def _entry(where: str, item: Any) -> _Entry:
    if isinstance(item, Term):
        return where, *item
    if not isinstance(item, Mapping):
        return where, item, (), None
    given = {str(name).lower(): value for name, value in item.items()}
    term, id = (
        next((given[name] for name in names if name in given), None) for names in (_TERMS, _IDS)
    )
    columns = (value for name, value in given.items() if _SYNONYM_COLUMN.fullmatch(name))
    return where, term, [text for value in columns for text in _synonyms(where, value)], id


def _synonyms(where: str, value: Any) -> Iterable[Any]:
    if isinstance(value, str):
        return [part for part in split_list(value, None) if part.strip()]
    if not isinstance(value, list | tuple | None):
        raise InputError(f"{where}: give the synonyms as a list of texts.")
    return value or ()


def _maps_terms(value: Any) -> bool:
    """Tell {"Asthma": ["wheeze"]} from one term's object, {"term": "Asthma"}."""
    if not isinstance(value, dict):
        return False
    parts = [item for key, item in value.items() if key.lower() in _TERMS + _IDS]
    return len(parts) < len(value) and all(isinstance(item, list) for item in parts)


def _from_json(path: Path, encoding: str) -> Iterator[_Entry]:
    from ..files.json_files import json_values
    from ..files.streams import open_text

    with open_text(path, encoding) as file:
        in_array = file.start.lstrip().startswith("[")
        values = list(json_values(file, _TERMS))
    for line, value in values:
        where = f"{file.name}, line {line}"
        if len(values) == 1 and not in_array and _maps_terms(value):
            for number, (term, synonyms) in enumerate(value.items(), 1):
                yield f"{file.name}, entry {number}", term, synonyms, None
        else:
            yield _entry(where, value)


def _from_table(path: Path, encoding: str) -> Iterator[_Entry]:
    from ..files import read_table

    with read_table(path, _TERMS + _SYNONYMS + _IDS, encoding=encoding) as table:
        if len(table.header) > 1 and set(table.header) & set(_TERMS):
            for line, cells in table.rows:
                yield _entry(table.where(line), dict(zip(table.header, cells, strict=True)))
            return
    # One column. A term such as `code` further down must not be taken for its header.
    with read_table(path, encoding=encoding) as table:
        for number, (line, cells) in enumerate(table.rows):
            if any(cells[1:]):
                raise InputError(
                    f"{table.where(line)}: this row has several cells, and no header says which "
                    "is the term. Add a header with the columns 'term', 'synonyms' and 'id'."
                )
            if number or cells[0].lower() not in _TERMS:
                yield table.where(line), cells[0], (), None


def _checked(entries: Iterable[_Entry], name: str) -> Vocabulary:
    """Check each entry, and join those that repeat a term, as with a row for each synonym."""
    synonyms_of: dict[tuple[str, str | None], dict[str, None]] = {}
    owners: dict[str, str] = {}
    for where, term, synonyms, id in entries:
        if not isinstance(id, str | int | None):
            raise InputError(f"{where}: give the id as text.")
        term = _text(where, "the term", term)
        id = None if id is None else str(id).strip() or None
        if id is not None and owners.setdefault(id, term) != term:
            raise InputError(
                f"{where}: the id {id!r} already belongs to another term. Give each term an id "
                "of its own, and list other wordings as synonyms."
            )
        known = synonyms_of.setdefault((term, id), {})
        known.update((_text(where, "a synonym", text), None) for text in _synonyms(where, synonyms))
    if not synonyms_of:
        raise InputError(f"{name} holds no terms. Give at least one.")
    return Vocabulary(tuple(Term(text, tuple(s), id) for (text, id), s in synonyms_of.items()))


def _text(where: str, what: str, text: Any) -> str:
    if not isinstance(text, str) or not _WORD.search(text):
        raise InputError(f"{where}: {what} has no letter or digit. Fill it in, or remove it.")
    if "\t" in text.strip():
        raise InputError(
            f"{where}: {what} holds a tab. A list has one term a line; save a table as .tsv or "
            ".csv, with a header that names the columns 'term', 'synonyms' and 'id'."
        )
    if _CONTROL.search(text):
        raise InputError(f"{where}: {what} holds control characters. Save the file as UTF-8 text.")
    if len(text) > limits.PHRASE_CHARACTERS:
        raise LimitError(
            f"{where}: {what} is longer than {limits.PHRASE_CHARACTERS:,} characters. "
            "Put each term on a line of its own."
        )
    return " ".join(text.split())
