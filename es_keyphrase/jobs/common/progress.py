"""Reporting how far a stream of records has come."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from ...core.rows import Progress

T = TypeVar("T")


def counted(items: Iterable[T], stage: str, progress: Progress) -> Iterator[T]:
    for count, item in enumerate(items, 1):
        yield item
        if not count % 1_000:
            progress(stage, count, None)
