"""A proxy that lets a test answer, alter, delay or drop chosen requests."""

import io
import json
import re
import threading
from dataclasses import dataclass

from .proxy import Proxy, _Handler


def error(status, kind, reason="injected"):
    return status, {"error": {"type": kind, "reason": reason}, "status": status}


def answer(status, kind="injected_exception"):
    """A fault that answers in the server's place."""
    return lambda request: error(status, kind)


def limited(most):
    """A fault that refuses bodies of more than `most` bytes, as nginx does."""
    return lambda request: (413, {}) if len(request.body) > most else request.forward()


def hang_up(request):
    """A fault that lets the server do the work, and loses its reply."""
    request.forward()
    raise ConnectionResetError


def first(action):
    """A fault that runs `action` just before the request reaches the server."""

    def fault(request):
        action()
        return request.forward()

    return fault


def failing_items(ids, status, kind):
    """A fault that keeps some updates or records from a bulk request, and reports them failed."""

    def fault(request):
        lines = request.body.splitlines(keepends=True)
        pairs = list(zip(lines[::2], lines[1::2], strict=True))
        held = [next(iter(json.loads(head).values()))["_id"] in ids for head, _ in pairs]
        rest = b"".join(b"".join(pair) for pair, out in zip(pairs, held, strict=True) if not out)
        done = iter(request.forward(rest)[1]["items"] if rest else ())
        failed = {"update": error(status, kind)[1]}
        return 200, {"errors": True, "items": [failed if out else next(done) for out in held]}

    return fault


@dataclass
class Request:
    line: str  # method and target
    body: bytes
    send: object
    headers: dict

    def forward(self, body=None):
        """Pass the request on, and return the status and the reply."""
        status, _, reply = self.send(self.body if body is None else body)
        return status, json.loads(reply)


@dataclass
class Rule:
    pattern: str
    fault: object
    skip: int
    times: float
    fired: int = 0


class _FaultHandler(_Handler):
    def forward(self, headers, body):
        plain = super().forward
        line = f"{self.command} {self.path}"
        request = Request(line, body, lambda sent: plain(headers, sent), headers)
        if (fault := self.server.fault_for(request)) is None:
            return plain(headers, body)
        status, reply = fault(request)
        return status, [("content-type", "application/json")], json.dumps(reply).encode()


class FaultProxy(Proxy):
    def __init__(self, upstream):
        self.answered = []  # "STATUS /target" of each finished exchange
        super().__init__(upstream, watch=lambda e: self.answered.append(f"{e.status} {e.target}"))
        self.RequestHandlerClass = _FaultHandler
        self.rules, self.requests = [], []
        self._lock = threading.Lock()

    def on(self, pattern, fault, *, skip=0, times=1):
        """Let `fault` handle requests whose "METHOD /target" matches, after the first `skip`."""
        self.rules.append(Rule(pattern, fault, skip, times))
        return self.rules[-1]

    def fault_for(self, request):
        with self._lock:
            self.requests.append(request)
            for rule in self.rules:
                if rule.fired < rule.times and re.search(rule.pattern, request.line):
                    if rule.skip:
                        rule.skip -= 1
                        continue
                    rule.fired += 1
                    return rule.fault
        return None

    def seen(self, pattern):
        return [request for request in self.requests if re.search(pattern, request.line)]

    def writes(self):
        """The requests that could have changed something."""
        changing = self.seen(r"^(PUT|DELETE) |/_bulk|/_update|/_aliases")
        return [request.line for request in changing if "/_search/scroll" not in request.line]


class MockServer(FaultProxy):
    """Has no server behind it: a request that no rule takes gets an empty object."""

    def __init__(self):
        super().__init__("")

    def dial(self):
        return io.BytesIO()

    def fault_for(self, request):
        return super().fault_for(request) or (lambda request: (200, {}))
