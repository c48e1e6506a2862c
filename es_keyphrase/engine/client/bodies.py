"""How the body of a request is written, and how large it may be."""

from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate
from typing import Any

from ...core import json_text

JSON = "application/json"
NDJSON = "application/x-ndjson"


class BodyLimit:
    """The bytes that a request of many items may have on one connection.

    A proxy may allow far less than the cluster does: nginx, by default, one megabyte.
    """

    most = 5_000_000

    def fitting(self, sizes: Iterable[int], wanted: float = float("inf")) -> int:
        """Count the first items that fit the limit and `wanted` bytes. That is at least one."""
        return max(1, bisect_right(list(accumulate(sizes)), min(self.most, wanted)))

    def refused(self, size: int) -> None:
        """Learn from a request that was answered with status 413."""
        self.most = min(self.most, size // 2)


def request_json(value: Any) -> bytes:
    """Write JSON, with the official client's forms for dates, decimals and the like."""
    return json_text.dumps(value, _as_the_client_writes)


def _as_the_client_writes(value: Any) -> Any:
    from elastic_transport import JsonSerializer, SerializationError

    try:
        return JsonSerializer().default(value)
    except SerializationError:  # its message quotes the value
        raise TypeError(f"{type(value).__name__} is not a JSON value") from None
