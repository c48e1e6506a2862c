"""From a path to numbered lines of text: standard input, gzip, the encoding, the size limit."""

import gzip
import io
import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, Any

from ..core import limits
from ..core.errors import InputError, LimitError, SettingsError
from ..core.rows import Path

_PIECE = 1 << 16
_FILE_ENDING = re.compile(r"\.[a-z][a-z0-9]{1,6}$", re.IGNORECASE)


def name_of(path: Path) -> str:
    """Return what messages call the file."""
    name = os.fspath(path)
    return "standard input" if name == "-" else name


def suffix_of(path: Path) -> str:
    """Return the ending that tells the format, in lower case and without `.gz`."""
    return os.path.splitext(os.fspath(path).lower().removesuffix(".gz"))[1]  # noqa: PTH122


def check_is_path(value: Path, right_call: str) -> None:
    """Refuse a string that names no file and may be a record's text, without quoting it."""
    if not isinstance(value, str) or value == "-" or os.path.lexists(value):
        return
    folder = os.path.dirname(value)  # noqa: PTH120
    spaced = any(map(str.isspace, value))
    is_name = len(value) < 1_000 and _FILE_ENDING.search(value) and "@" not in value
    if not is_name or (spaced and not os.path.lexists(folder)):
        raise InputError(
            "A string was given that names no file or folder. If it is a path, check how it is "
            f"written. If it is a text, {right_call}."
        )


def too_long(where: str) -> LimitError:
    return LimitError(
        f"{where}: a record is written in more than {limits.WRITTEN_CHARACTERS:,} characters, "
        "which is the limit. Split it into several records."
    )


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """Open a file, or standard input for "-", and undo gzip."""
    with ExitStack() as stack:
        try:
            stream: Any
            if os.fspath(path) == "-":
                if sys.stdin is None:
                    raise InputError("Standard input is closed. Pipe records in, or name a file.")
                stream = sys.stdin.buffer
            else:
                stream = stack.enter_context(open(path, "rb", buffering=_PIECE))  # noqa: PTH123
            if hasattr(stream, "peek") and stream.peek(2)[:2] == b"\x1f\x8b":
                stream = stack.enter_context(gzip.GzipFile(fileobj=stream))
            yield stream
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise InputError(
                f"{name_of(path)} is a damaged or unfinished gzip file. Copy or pack it again."
            ) from None
        except OSError as error:
            raise InputError(
                f"Cannot read {name_of(path)}: {error.strerror}. Check the path and its rights."
            ) from error


class TextFile:
    """An open file of text whose line ends all read as "\\n"; `line` counts the lines read."""

    def __init__(self, stream: IO[str], name: str) -> None:
        self.name = name
        self.line = 0
        self._stream = stream
        self._held: str | None = None

    @property
    def start(self) -> str:
        """The beginning of the first line that is not blank, which stays to be read."""
        if self._held is None:
            self._held = self._stream.readline(_PIECE).removeprefix("\ufeff")
            while self._held.isspace():
                self.line += self._held.endswith("\n")
                self._held = self._stream.readline(_PIECE)
            # Every other byte of UTF-16 is the number of its alphabet, and 0 for Latin.
            if sum(map(self._held.count, "\0\1\2\3\4")) * 4 > len(self._held):
                raise InputError(
                    f"{self.name}, line {self.line + 1}: this looks like UTF-16, or is no text. "
                    "Save the file as UTF-8, or give `encoding=utf-16-le` (or utf-16-be)."
                )
        return self._held

    def lines(self) -> Iterator[str]:
        """Yield the lines from the first that is not blank."""
        readline, limit = self._stream.readline, limits.WRITTEN_CHARACTERS
        text, self._held = self.start, ""
        if not text.endswith("\n"):
            text += readline(limit)
        while text:
            if len(text) >= limit:
                raise too_long(f"{self.name}, line {self.line + 1}")
            self.line += 1
            yield text
            text = readline(limit)

    def read(self, size: int) -> str:
        """Return about `size` more characters, or "" at the end."""
        pieces, self._held = [self.start], ""
        self.line += pieces[0].endswith("\n")
        # By lines, so that the count is right when the next bytes cannot be decoded.
        while size > 0 and (piece := self._stream.readline(size)):
            pieces.append(piece)
            self.line += piece.endswith("\n")
            size -= len(piece)
        return "".join(pieces)

    def whole(self) -> str:
        """Return all the text, leading blank lines too."""
        blank = self.start and "\n" * self.line
        text = blank + self.read(limits.WRITTEN_CHARACTERS)
        if len(text) >= limits.WRITTEN_CHARACTERS:
            raise too_long(self.name)
        return text


@contextmanager
def open_text(path: Path, encoding: str) -> Iterator[TextFile]:
    with open_bytes(path) as binary:
        try:
            stream = io.TextIOWrapper(binary, encoding)
        except LookupError:
            raise SettingsError(
                f"{encoding!r} is not a known encoding. Give one such as utf-8, utf-16 or cp1253."
            ) from None
        file = TextFile(stream, name_of(path))
        try:
            yield file
        except UnicodeError as error:
            where = file.name
            if isinstance(error, UnicodeDecodeError):
                line = file.line + error.object.count(b"\n", 0, error.start) + 1
                where = f"{where}, line {line}"
            raise InputError(
                f"{where}: the bytes are not {encoding} text. Save the file as UTF-8, or name its "
                "encoding with `encoding=` (cp1252 or cp1253 from Windows, utf-16 for 'Unicode')."
            ) from None
        finally:
            stream.detach()  # closing it would close standard input


def read_lines(path: Path, *, encoding: str = "utf-8") -> Iterator[tuple[int, str]]:
    """Yield each line that is not blank, trimmed, after its number."""
    with open_text(path, encoding) as file:
        for line in file.lines():
            if text := line.strip():
                yield file.line, text
