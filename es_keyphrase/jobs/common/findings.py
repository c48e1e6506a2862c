"""One line of the report of `check`."""

from typing import Literal, TypedDict


class Finding(TypedDict):
    topic: str
    status: Literal["ok", "note", "problem"]
    message: str


def ok(topic: str, message: str) -> Finding:
    return Finding(topic=topic, status="ok", message=message)


def remark(topic: str, message: str) -> Finding:
    return Finding(topic=topic, status="note", message=message)


def problem(topic: str, message: str) -> Finding:
    return Finding(topic=topic, status="problem", message=message)
