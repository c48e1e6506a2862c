"""Checks HTTP requests against Elastic's API model: endpoint, parameters and body.

The model describes shapes. It cannot tell whether a server would like what a request means.
"""

import gzip
from functools import cache
from urllib.parse import parse_qsl, urlsplit

import orjson

from . import tools
from .api_types import Mismatch, Types, key, named

# Each major version's model, and the oldest release of it that we support.
RELEASES = {"8.19.1": (8, 12), "9.5.0": (9, 0)}


_LINES = ("bulk", "msearch")


@cache
def models():
    return [ApiModel(version, oldest) for version, oldest in RELEASES.items()]


def mismatches(method, target, body=b"", headers=None):
    """Say what Elasticsearch 8 or 9 would not accept in a request."""
    if (headers or {}).get("content-encoding") == "gzip":
        body = gzip.decompress(body)
    found = []
    for model in models():
        try:
            model.check(method, target, body)
        except Mismatch as mismatch:
            found.append(f"Elasticsearch {model.version[0]}: {method} {target}: {mismatch}")
    return found


class ApiModel:
    def __init__(self, version, oldest):
        schema = orjson.loads(tools.api_model(version).read_bytes())
        self.version = version
        self.types = Types(schema["types"], oldest)
        self.routes = {}
        for endpoint in schema["endpoints"]:
            if endpoint["request"] and self.types.exists(endpoint):
                for url in endpoint["urls"]:
                    steps = url["path"].strip("/").split("/")
                    for method in url["methods"]:
                        self.routes.setdefault((method, len(steps)), []).append((steps, endpoint))
        for routes in self.routes.values():
            routes.sort(key=lambda route: [step.startswith("{") for step in route[0]])

    def check(self, method, target, body):
        url = urlsplit(target)
        endpoint = self._endpoint(method, url.path)
        request = self.types.definitions[key(endpoint["request"])]
        self._parameters(dict(parse_qsl(url.query, keep_blank_values=True)), request)
        if not body:
            if endpoint["requestBodyRequired"]:
                raise Mismatch("is missing", "body")
        elif endpoint["name"] in _LINES:
            if not body.endswith(b"\n"):
                raise Mismatch("does not end with a newline", "body")
            getattr(self, f"_{endpoint['name']}")(iter(body[:-1].split(b"\n")))
        elif request["body"]["kind"] == "no_body":
            raise Mismatch("is not allowed", "body")
        elif request["body"]["kind"] == "value":
            self.types.check_at("body", orjson.loads(body), request["body"]["value"])
        else:
            self.types.check_object(orjson.loads(body), request)

    def _endpoint(self, method, path):
        steps = path.strip("/").split("/")
        for pattern, endpoint in self.routes.get((method, len(steps)), ()):
            if all(map(_fits, steps, pattern)):
                return endpoint
        raise Mismatch("is unknown", "endpoint")

    def _parameters(self, given, request):
        known = self.types.by_name(request["query"])
        for behavior in request.get("attachedBehaviors", ()):
            if behavior.endswith("QueryParameters"):
                known |= self.types.members(self.types.definitions["_spec_utils", behavior])[0]
        for name, text in given.items():
            if name not in known:
                raise Mismatch("is unknown", f"?{name}")
            # A parameter is text, which may stand for a number, a boolean or a list.
            options = [
                text,
                text.split(","),
                {"true": True, "": True, "false": False}.get(text, text),
            ]
            if text.lstrip("-").replace(".", "", 1).isdigit():
                options.append(orjson.loads(text))
            if not any(self._is(option, known[name]["type"]) for option in options):
                raise Mismatch(f"cannot be {text!r}", f"?{name}")

    def _is(self, value, kind):
        try:
            self.types.check(value, kind)
        except Mismatch:
            return False
        return True

    def _bulk(self, lines):
        for line in lines:
            action = orjson.loads(line)
            self.types.check_at("action", action, named("_global.bulk", "OperationContainer"))
            if "delete" in action:
                continue
            if (document := next(lines, None)) is None:
                raise Mismatch("has no document", "action")
            if "update" in action:
                update = orjson.loads(document)
                self.types.check_at("update", update, named("_global.bulk", "UpdateAction"))

    def _msearch(self, lines):
        header, search = self.types.definitions["_global.msearch", "RequestItem"]["type"]["items"]
        for line in lines:
            self.types.check_at("header", orjson.loads(line), header)
            self.types.check_at("search", orjson.loads(next(lines, b"null")), search)


def _fits(step, pattern):
    if pattern == "{index}":
        return bool(step) and (step == "_all" or not step.startswith("_"))
    return step == pattern or (pattern.startswith("{") and bool(step))
