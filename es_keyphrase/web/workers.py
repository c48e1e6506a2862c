"""Threads for the event loop's blocking calls, at half the delay of `run_in_executor`."""

import asyncio
import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any, TypeVar

R = TypeVar("R")


class Workers:
    """Starts threads as they are needed, up to `most`. They last as long as the process."""

    def __init__(self, most: int) -> None:
        self._calls: SimpleQueue[Any] = SimpleQueue()
        self._most = most
        self._threads = self._unanswered = 0

    def run(self, function: Callable[..., R], *args: Any) -> "asyncio.Future[R]":
        future = asyncio.get_running_loop().create_future()
        self._unanswered += 1
        if self._threads < min(self._unanswered, self._most):
            self._threads += 1
            threading.Thread(target=self._work, daemon=True).start()
        self._calls.put((future, function, args))
        return future

    def _work(self) -> None:
        while True:
            self._call(*self._calls.get())

    def _call(self, future: "asyncio.Future[R]", function: Callable[..., R], args: Any) -> None:
        outcome: tuple[Any, Any]
        try:
            outcome = future.set_result, function(*args)
        except Exception as error:
            outcome = future.set_exception, error
        if not (loop := future.get_loop()).is_closed():
            loop.call_soon_threadsafe(self._answer, future, *outcome)

    def _answer(self, future: "asyncio.Future[R]", settle: Callable[[Any], None], it: Any) -> None:
        self._unanswered -= 1
        if not future.cancelled():
            settle(it)
