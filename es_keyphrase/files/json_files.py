"""JSON Lines and JSON, streamed, with every number's digits kept."""

import json
import re
from collections.abc import Collection, Iterator
from typing import Any

import orjson

from ..core import limits
from ..core.errors import InputError, LimitError
from .headers import folded
from .streams import TextFile, too_long

_CHUNK = 1 << 18
_SPACE = re.compile(r"[\s\ufeff]*")
# What is left of an emoji where a text was cut short. Nothing can store or print it.
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")
_EXACT_TYPES = frozenset([str, int, bool, type(None)])


class _Number(str):
    """A JSON number as it was typed."""


def _integer(digits: str) -> int | _Number:
    return int(digits) if len(digits) < 19 else _Number(digits)


# Python's own json module writes NaN for an empty cell of a data frame.
_DECODER = json.JSONDecoder(parse_float=_Number, parse_int=_integer, parse_constant=lambda _: None)


def json_lines(file: TextFile, as_text: Collection[str]) -> Iterator[tuple[int, Any]]:
    """Yield each line's number and value. Numbers in `as_text` (folded names) become text."""
    loads = orjson.loads
    for line in file.lines():
        try:
            value = loads(line)
            if _is_exact(value, 0):
                yield file.line, value
                continue
        except orjson.JSONDecodeError:
            pass
        # orjson is the faster, but rounds numbers and does not say as well what is wrong.
        text = line.rstrip().lstrip("\ufeff")
        if text:
            try:
                yield file.line, _settled(_DECODER.decode(text), "", as_text, 0)
            except (ValueError, RecursionError) as error:
                raise _fault(error, file.name, file.line, file.line) from None


def json_values(file: TextFile, as_text: Collection[str]) -> Iterator[tuple[int, Any]]:
    """Yield the line and value of each item of an array, or of values that follow each other."""
    window = _Window(file)
    while sign := window.sign():
        if sign != "[":
            yield window.value(as_text)
            continue
        window.place += 1
        while window.sign() != "]":
            yield window.value(as_text)
            if window.sign() == ",":
                window.place += 1
            elif window.sign() != "]":
                raise InputError(
                    f"{file.name}, line {window.line}: this is not valid JSON (a comma or the "
                    "closing ] is missing). Correct it, or export the file again."
                )
        window.place += 1


def reread(value: Any, as_text: Collection[str]) -> Any:
    """Return part of a value as if it had stood alone in the file."""
    return _settled(_DECODER.decode(orjson.dumps(value).decode()), "", as_text, 0)


class _Window:
    """The unread part of a file that is in memory: `text` from `place`, which is on `line`."""

    def __init__(self, file: TextFile) -> None:
        self.file = file
        self.place = 0
        self.text = ""
        self.line = file.line + 1 if file.start else 1

    def sign(self) -> str:
        """Pass over white space and return the next character, or "" at the end."""
        while True:
            space = _SPACE.match(self.text, self.place)
            self._move(space.end() if space else self.place)
            if self.place < len(self.text) or not self._extend():
                return self.text[self.place : self.place + 1]

    def value(self, as_text: Collection[str]) -> tuple[int, Any]:
        line = self.line
        while True:
            try:
                value, end = _DECODER.raw_decode(self.text, self.place)
                self._move(end)
                return line, _settled(value, "", as_text, 0)
            except json.JSONDecodeError as error:
                # A cut in the middle of a string or a word such as false is reported at its start.
                cut = error.pos > len(self.text) - 16 or error.msg.startswith("Unterminated")
                at = line + self.text.count("\n", self.place, error.pos)
                if not (cut and self._extend()):
                    raise _fault(error, self.file.name, line, at) from None
            except (ValueError, RecursionError) as error:
                raise _fault(error, self.file.name, line, line) from None

    def _move(self, place: int) -> None:
        self.line += self.text.count("\n", self.place, place)
        self.place = place

    def _extend(self) -> bool:
        held = len(self.text) - self.place
        if held >= limits.WRITTEN_CHARACTERS:
            raise too_long(f"{self.file.name}, line {self.line}")
        more = self.file.read(min(max(_CHUNK, held), limits.WRITTEN_CHARACTERS - held))
        self.text, self.place = self.text[self.place :] + more, 0
        return bool(more)


def _fault(error: Exception, name: str, start: int, line: int) -> InputError:
    if isinstance(error, RecursionError):
        return LimitError(
            f"{name}, line {start}: the record is nested more than {limits.NESTING} levels deep, "
            "which is the limit. Flatten it."
        )
    if isinstance(error, json.JSONDecodeError):
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        cause = cause[0].lower() + cause[1:]
        if start == line and error.lineno == 1:
            cause += f" at column {error.colno}"
    else:
        cause = "a value cannot be read"
    return InputError(
        f"{name}, line {line}: this is not valid JSON ({cause}). Correct or remove the record."
    )


def _is_exact(value: Any, depth: int) -> bool:
    """Say whether a parsed value holds no rounded number and is within the limit on nesting."""
    kind = type(value)
    if kind is float or depth >= limits.NESTING:
        return False
    if kind is dict or kind is list:
        for item in value.values() if kind is dict else value:
            if type(item) not in _EXACT_TYPES and not _is_exact(item, depth + 1):
                return False
    return True


def _settled(value: Any, path: str, as_text: Collection[str], depth: int) -> Any:
    """Replace each _Number: by text in the fields `as_text`, else by what orjson writes alike."""
    kind = type(value)
    if kind is str:
        return value if value.isascii() else _HALF_CHARACTER.sub("\ufffd", value)
    if kind is _Number:
        if folded(path) in as_text:
            return str(value)
        number = float(value)
        return number if repr(number) == value else orjson.Fragment(str(value))
    if kind is not dict and kind is not list:
        return value
    if depth >= limits.NESTING:
        raise RecursionError
    if kind is list:
        return [_settled(item, path, as_text, depth + 1) for item in value]
    inside = folded(path) in as_text
    prefix = f"{path}." if path else ""
    return {
        _settled(key, "", (), 0): _settled(
            item, path if inside else prefix + key, as_text, depth + 1
        )
        for key, item in value.items()
    }
