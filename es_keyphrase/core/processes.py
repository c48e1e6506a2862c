"""Streaming in batches through forked processes, which do not wait for each other as threads do.

Only the command line does this. A library has no business forking its caller.
"""

import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from .errors import LimitError
from .threads import overlap

T = TypeVar("T")
R = TypeVar("R")

_function: Callable[[Any], Any]  # what `_work` does; a fork inherits it, so it need not pickle


def forking(function: Callable[[T], R], items: Iterable[T], processes: int) -> Iterator[R]:
    """Map as `overlap` does. Items and results are pickled, so they should be plain and few."""
    global _function
    _function = function
    try:
        yield from overlap(_work, items, 2 * processes, _AfterTheFirst(processes))
    except BrokenExecutor:
        raise LimitError(
            "A process of this command was killed, most likely for want of memory. Give a smaller "
            "`processes=`, or more memory."
        ) from None


def _work(item: Any) -> Any:
    return _function(item)


class _AfterTheFirst(Executor):
    """Works on the first item itself, so the processes inherit all that it loaded and compiled."""

    def __init__(self, processes: int) -> None:
        self._processes, self._is_first = processes, True
        self._pool: Executor | None = None

    def submit(self, function: Callable[..., R], /, *args: Any, **keywords: Any) -> Future[R]:
        if self._is_first:
            self._is_first, done = False, Future[R]()
            done.set_result(function(*args))
            return done
        self._pool = self._pool or _pool(self._processes)
        return self._pool.submit(function, *args)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        if self._pool:
            self._pool.shutdown(wait, cancel_futures=cancel_futures)


def _pool(processes: int) -> Executor:
    """Return threads where forking is unsafe: on macOS, or beside an encoder's own threads."""
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    with suppress(OSError):  # only Linux lists a process's threads, and a sandbox may forbid pools
        if processes > 1 and len(list(Path("/proc/self/task").iterdir())) == 1:
            return ProcessPoolExecutor(processes, get_context("fork"), _start)
    return ThreadPoolExecutor(processes)


def _start() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl+C, and stops us
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A process whose parent was killed would else wait for work for ever."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)
