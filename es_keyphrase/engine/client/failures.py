"""The cluster's errors as our own. A server's reason may quote a record or a query, so only
reasons of kinds that never do are passed on."""

import re
import ssl
import time
from collections.abc import Iterator, Mapping
from math import inf
from random import uniform
from typing import Any

from ...core.errors import ClusterError

_SAFE_REASONS = {
    "circuit_breaking_exception",
    "cluster_block_exception",
    "index_closed_exception",
    "invalid_index_name_exception",
    "too_many_clauses",
    "too_many_nested_clauses",
}
_PASSING = {
    "circuit_breaking_exception",
    "es_rejected_execution_exception",
    "illegal_index_shard_state_exception",
    "no_shard_available_action_exception",
    "node_closed_exception",
    "connect_transport_exception",
    "send_request_transport_exception",
    "unavailable_shards_exception",
    "node_disconnected_exception",
    "node_not_connected_exception",
    "rejected_execution_exception",
    "shard_not_found_exception",
}
_LASTING = {
    "query_shard_exception",
    "script_exception",
    "too_many_buckets_exception",
    "too_many_clauses",
    "too_many_nested_clauses",
}
_DOUBT_SECONDS = 2.0
_REMEDIES = {
    400: "Check the options, above all any `filter=`; the cluster's log has the details.",
    401: (
        "Check `api_key=`, or `user=` and `password=`. Those in the environment are sent only to "
        "the address that is set there."
    ),
    403: "`es-keyphrase check INDEX` prints the role that is needed and any block on the index.",
    413: (
        "Raise the limit on a request's size: that of any proxy in front of the cluster, such as "
        "nginx's client_max_body_size, or else the cluster's http.max_content_length."
    ),
    429: "The cluster is overloaded. Try again later, or with `max_rate=`.",
}
_FULL_DISK = re.compile("flood-stage|read-only-allow-delete|create-index blocked|No space left")
_FULL_DISK_REMEDY = (
    "A disk of the cluster is full. Free or add space on its data nodes; a block on writing then "
    "lifts itself. Then run the command again."
)
_LOW_MEMORY_REMEDY = (
    "The cluster is short of memory. Try again later, or give its nodes a larger heap; for the "
    "local node, stop it and run `es-keyphrase local start --heap 4g`."
)
_FIELD = re.compile(r"^(?:\[\d+:\d+\] )?(?:failed to parse field|object mapping for) \[([^\]]+)\]")
_ACTION = re.compile(r"\[((?:indices|cluster):[\w/]+)")


class RequestError(ClusterError):
    """A request failed. `status` is 0 when no reply came; `kinds` are the server's error types.

    `reasons` is the server's own wording, for code to inspect and never to show.
    """

    def __init__(
        self, message: str, status: int = 0, error: Any = None, *, lasting: bool = False
    ) -> None:
        super().__init__(message)
        self._lasting = lasting
        self.status = status
        self.kinds = {kind for kind, _ in _causes(error)}
        self.reasons = "; ".join(dict.fromkeys(reason for _, reason in _causes(error)))

    @property
    def context_lost(self) -> bool:
        """Whether a scroll is gone, by expiry or with the node that held it."""
        return (
            "search_context_missing_exception" in self.kinds or "] is not available" in self.reasons
        )

    @property
    def wait_limit(self) -> float:
        """The most seconds for which trying again makes sense: 0 if it can never succeed."""
        if self._lasting or self.kinds & _LASTING:
            return 0
        if _FULL_DISK.search(self.reasons):
            return _DOUBT_SECONDS
        if self.status in (0, 408, 429, 502, 503, 504) or self.kinds & _PASSING:
            return inf
        # An error that the cluster names, and that is not known to pass, most likely recurs.
        if self.status == 500:
            return _DOUBT_SECONDS if self.kinds else inf
        return 0


def _causes(error: Any) -> Iterator[tuple[str, str]]:
    if isinstance(error, list):
        for item in error:
            yield from _causes(item)
    elif isinstance(error, Mapping):
        if "type" in error:
            yield str(error["type"]), str(error.get("reason") or "")
        for key in ("root_cause", "caused_by", "failed_shards", "reason"):
            yield from _causes(error.get(key))


def explain(error: Any) -> str:
    """Say what the server objected to, with nothing of the record or query."""
    said: dict[str, str] = {}
    for kind, reason in _causes(error):
        if kind in _SAFE_REASONS:
            said[kind] = f"{kind}: {reason}"
        elif kind == "security_exception" and (denied := _ACTION.search(reason)):
            said[kind] = f"no right to {denied[1]}"
        elif field := _FIELD.match(reason):
            said[kind] = f"{kind} in field {field[1]!r}"
        else:
            said.setdefault(kind, kind)
    return "; ".join(said.values()) or "no reason given"


def refusal(status: int, error: Any, what: str) -> RequestError:
    """Turn an error reply to the request `what` into an error with a remedy."""
    if isinstance(error, Mapping) and error.get("type") == "index_not_found_exception":
        message = (
            f"There is no index {error.get('index', '')!r}. Check its name, or create it with "
            "`es-keyphrase index INDEX FILE`."
        )
    elif any("document level security" in reason for _, reason in _causes(error)):
        message = (
            "A role with field or document level security cannot update records. Use another "
            "role, or keep our fields in a copy with `into=NEW`."
        )
    else:
        remedy = _remedy(status, error)
        message = f"The cluster answered {what} with status {status} ({explain(error)}). {remedy}"
    return RequestError(message, status, error)


def _remedy(status: int, error: Any) -> str:
    causes = list(_causes(error))
    if any(_FULL_DISK.search(reason) for _, reason in causes):
        return _FULL_DISK_REMEDY
    if any(kind == "circuit_breaking_exception" for kind, _ in causes):
        return _LOW_MEMORY_REMEDY
    if any(kind == "index_closed_exception" for kind, _ in causes):
        return "The index is closed. Open it with POST /INDEX/_open, then run the command again."
    if any(kind in _LASTING for kind, _ in causes):
        return _REMEDIES[400]
    return _REMEDIES.get(status, "Check the cluster's health, then run the command again.")


def amazon_refusal(status: int, reply: Mapping[str, Any], what: str) -> RequestError | None:
    """Explain a refusal by the gateway of Amazon OpenSearch Service; None for any other.

    It answers 401 for an API that it does not offer and 403 for a failed login. The error has the
    status that a cluster would have given. The reply is never shown: it can hold a session token.
    """
    said = str(reply.get("Message") or reply.get("message"))
    if status == 401 and "is not allowed" in said:
        return RequestError(f"Amazon OpenSearch Service does not offer {what}.", 403)
    if status == 403 and re.search("User: anonymous|[Ss]ignature|security token", said):
        return RequestError(
            "Amazon OpenSearch Service refused the request's signature, or got none. Give the "
            "domain's region as `aws_region=`, and check your AWS credentials and the clock.",
            401,
        )
    if status == 403 and "es:ESHttp" in said:
        return RequestError(f"The domain's access policy refuses {what}. Allow es:ESHttp*.", 403)
    return None


def unreachable(address: str) -> RequestError:
    return RequestError(
        f"Cannot reach the cluster at {address}. Check `url=` or ES_KEYPHRASE_URL, and that the "
        "cluster is running."
    )


def no_answer(address: str, timeout: float) -> RequestError:
    return RequestError(
        f"No answer came in {timeout:g} s from the cluster at {address}. Check its address and "
        "its health, then run the command again."
    )


def untrusted(address: str, error: BaseException) -> RequestError:
    """Explain a failure of TLS by the error of Python's `ssl` that lies behind `error`."""
    cause: BaseException | None = error
    while cause is not None and not isinstance(cause, ssl.SSLError):
        cause = cause.__cause__ or cause.__context__
    if isinstance(cause, ssl.SSLEOFError):  # a node that went away
        return unreachable(address)
    if isinstance(cause, ssl.SSLCertVerificationError):
        why = cause.verify_message.rstrip(".")
        remedy = "Check the host name, and that `ca_cert=` holds the authority that signed it."
    else:
        why = cause.reason if cause else "the certificate was refused"
        remedy = "Check that the URL's scheme, host and port are the cluster's."
    return RequestError(
        f"No trusted TLS connection could be made to the cluster at {address} ({why}). {remedy}",
        lasting=True,
    )


def redirected(status: int, address: str, location: str) -> RequestError:
    """Explain a redirect. It is never followed, since records and credentials would go along."""
    target = re.match(r"(https?://)(?:[^/?#]*@)?([\w.:\[\]-]+)", location, re.ASCII)
    where = "".join(target.groups()) if target else "another page"
    return RequestError(
        f"The server at {address} redirects to {where} (status {status}), which is not followed. "
        "If that is the cluster, give its address as `url=`. If it is a login page, give the "
        "address of the cluster's API instead, which is not that of Kibana or Dashboards.",
        status,
    )


def not_json(address: str) -> RequestError:
    return RequestError(
        f"Something other than JSON was exchanged with the cluster at {address}. Check that "
        "`url=` is the cluster's HTTP port, and that a filter is plain JSON.",
        lasting=True,
    )


def partial(reply: Mapping[str, Any]) -> RequestError | None:
    """Return an error if a reply leaves out shards, so that it is never taken as complete."""
    shards = reply.get("_shards", {})
    missing = max(shards.get("failed", 0), shards.get("total", 0) - shards.get("successful", 0))
    if not missing and not reply.get("timed_out"):
        return None
    failures = shards.get("failures")
    cause = (
        f"{missing} of {shards.get('total')} shards failed ({explain(failures)})"
        if missing
        else "The search timed out"
    )
    message = f"{cause}, so the result would be incomplete. {_remedy(500, failures)}"
    return RequestError(message, 500, failures)


class Backoff:
    """Pauses that double, for as long as `patience` seconds have not passed since the first."""

    def __init__(self, patience: float) -> None:
        self._patience = patience
        self._first: float | None = None
        self._doubted: float | None = None  # since when errors have been unlikely to pass
        self._pause = 0.1

    def retries(self, error: RequestError) -> bool:
        """Like `wait`, but give up sooner, or at once, on an error that waiting will not cure."""
        if error.wait_limit == inf:
            self._doubted = None
            return self.wait()
        now = time.monotonic()
        if self._doubted is None:
            self._doubted = now
        return now - self._doubted < error.wait_limit and self.wait()

    def wait(self) -> bool:
        """Sleep and return True, or return False when it is time to give up."""
        now = time.monotonic()
        if self._first is None:
            self._first = now
        left = self._first + self._patience - now
        if left <= 0:
            return False
        time.sleep(min(self._pause * uniform(1, 1.5), left))
        self._pause = min(self._pause * 2, 4)
        return True
