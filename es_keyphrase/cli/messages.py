"""Errors and warnings in the command line's terms: one line each, with flags for options."""

import errno
import logging
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import fields

import typer

from ..core.errors import KeyphraseError
from ..core.options import Options, flag, reworded

_NO_MEMORY = (
    "The machine has too little memory for this. Close other programs, raise this process's "
    "memory limit, or work on fewer records at a time."
)
# How a lack of memory shows when it is a thread's stack or a library that does not fit.
_SIGNS_OF_NO_MEMORY = ("can't start new thread", "failed to map segment", "allocate memory")
_REMEDIES = {
    errno.ENOSPC: "Free some space on that disk, or write to another one.",
    errno.EDQUOT: "Free some of your quota, or write to another disk.",
    errno.EFBIG: "Raise the limit on a file's size (`ulimit -f`), or write to another disk.",
    errno.EROFS: "Write to a folder that can be changed.",
    errno.EACCES: "Check its permissions, or choose another place.",
    errno.EPERM: "Check its permissions, or choose another place.",
    errno.ENOENT: "Check the path, and that its folder exists.",
    errno.EISDIR: "Name a file, not a folder.",
    errno.EMFILE: "Raise the limit on open files (`ulimit -n`).",
}


class UsageError(Exception):
    """The arguments and options of a command do not go together."""


def printable(text: str) -> str:
    """Blank the control characters with which users' text could drive a terminal."""
    return re.sub("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", " ", text)


def with_flags(message: str, context: typer.Context | None = None) -> str:
    """Rewrite each option that a message names, such as `in_place=True`, as its flag."""
    # A remedy may be an option of another command, so those of every imported job are known.
    flags = {it.name: flag(it) for kind in _subclasses(Options) for it in fields(kind)}
    if context is not None:
        flags |= {str(it.name): max(it.opts, key=len) for it in context.command.params}

    def spelled(name: str, value: str) -> str:
        own = flags.get(name, "")
        if not own.startswith("--"):
            own = name.upper() if own else "--" + name.replace("_", "-")
        if value == "False":
            return f"--no-{own[2:]}"
        return own if value in ("", "True") else own + " " + value.strip("[]'\"")

    return reworded(message, spelled)


def _subclasses(kind: type[Options]) -> Iterator[type[Options]]:
    for child in kind.__subclasses__():
        yield child
        yield from _subclasses(child)


def note(message: str) -> None:
    """Tell the user something that is no result."""
    typer.echo(printable(message), err=True)


class _Warnings(logging.Handler):
    def __init__(self, context: typer.Context | None) -> None:
        super().__init__(logging.WARNING)
        self._context = context

    def emit(self, record: logging.LogRecord) -> None:
        # Not `note`: a progress bar replaces sys.stderr, to keep a warning from tearing it.
        with suppress(OSError):
            print(printable(with_flags(record.getMessage(), self._context)), file=sys.stderr)


@contextmanager
def reporting(context: typer.Context | None = None) -> Iterator[None]:
    """Show the warnings of a block, and end on its failure with one message and status 1."""
    log = logging.getLogger("es_keyphrase")
    before, log.handlers = log.handlers, [_Warnings(context)]
    try:
        yield
        sys.stdout.flush()
    except UsageError as error:
        assert context is not None
        context.fail(with_flags(str(error), context))
    except BrokenPipeError:  # as after `| head`, which has had all that it wants
        _finish_output()
        sys.exit(1)
    except Exception as error:
        if (message := _explained(error)) is None:
            raise
        _finish_output()
        with suppress(OSError):
            note(f"Error: {with_flags(message, context)}")
        sys.exit(1)
    finally:
        log.handlers = before


def _explained(error: Exception) -> str | None:
    """Return the cause and the remedy, or None for a fault of this program's own."""
    if isinstance(error, KeyphraseError):
        return str(error)
    if _lacks_memory(error) or _lacks_memory(error.__context__):
        return _NO_MEMORY
    if not isinstance(error, OSError):
        return None
    what = f"use {error.filename}" if error.filename else "write the output or a temporary file"
    if error.errno not in _REMEDIES and not error.filename:
        what = "go on"
    remedy = _REMEDIES.get(error.errno or 0, "Check the files and disks involved, and try again.")
    return f"Cannot {what}: {(error.strerror or str(error)).rstrip('.')}. {remedy}"


def _lacks_memory(error: BaseException | None) -> bool:
    return isinstance(error, MemoryError) or (
        isinstance(error, OSError | ImportError | RuntimeError)
        and any(sign in str(error) for sign in _SIGNS_OF_NO_MEMORY)
    )


def _finish_output() -> None:
    """Send the rows made so far, or else drop them, so that Python's exit does not fail again."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
