"""A folder of text files: each file is a record, and its subfolder is its label."""

import logging
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..core.errors import InputError
from ..text.records import Fields
from .ids import digest
from .streams import open_text, suffix_of

TEXTS = (".txt", ".text", ".md")


def text_source(text: str, relative: Path, fields: Fields, mark: str) -> dict[str, Any]:
    name = os.fsencode(relative.as_posix()).decode(errors="backslashreplace")
    source: dict[str, Any] = {fields.id: name + mark, fields.text[-1]: text}
    if "/" in name:
        source[fields.label] = [name.partition("/")[0]]
    return source


def folder_mark(folder: Path) -> str:
    """Return the ending that keeps two folders' `1.txt` apart in an index."""
    return "@" + digest(os.fsencode(folder.resolve()), 4)


def folder_sources(
    folder: Path, fields: Fields, encoding: str, storing: bool
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield each file's path and source, in the order of their names."""
    mark = folder_mark(folder) if storing else ""
    count = 0
    skipped: list[Path] = []
    for path in _files(folder, ()):
        if suffix_of(path) not in (*TEXTS, ""):
            skipped.append(path)
            continue
        with open_text(path, encoding) as file:
            text = file.whole()
        count += 1
        yield str(path), text_source(text, path.relative_to(folder), fields, mark)
    if not count:
        raise InputError(
            f"The folder {folder} holds no .txt or .md files. To read JSON or tables, name the "
            "files themselves."
        )
    if skipped:
        logging.getLogger("es_keyphrase").warning(
            f"{folder}: files that are not .txt or .md were left out "
            f"({len(skipped):,}, such as {skipped[0].name})."
        )


def _files(folder: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    real = folder.resolve()
    if real in above:  # a link that leads back up
        return
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise InputError(f"Cannot read {folder}: {error.strerror}. Check its rights.") from error
    for path in paths:
        if path.name.startswith(".") or path.name == "__MACOSX":
            continue
        if path.is_dir():
            yield from _files(path, (*above, real))
        elif path.is_file():
            yield path
