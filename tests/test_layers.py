"""Imports point down the layers only, and only the engine talks to the cluster's client."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import pytest

import es_keyphrase

PACKAGE = Path(es_keyphrase.__file__).parent
LAYERS = {
    "cli": 9,
    "web": 9,
    "sklearn": 9,
    "jobs": 8,
    "evaluation": 7,
    "localnode": 6,
    "engine": 5,
    "model": 4,
    "mining": 3,
    "labelling": 3,
    "extraction": 3,
    "files": 2,
    "text": 1,
    "core": 0,
}
ENTRY_POINTS = {"__init__.py", "__main__.py"}


def imported(source, package):
    """Every module or name that the source imports, anywhere in it, as an absolute dotted name."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{base}.{alias.name}" for alias in node.names)


def violations(source, package):
    own = [*package.split("."), "sklearn"][1]  # the one module at the root
    for name in imported(source, package):
        top, layer = [*name.split("."), None][:2]
        if top in ("elasticsearch", "elastic_transport") and own != "engine":
            yield name
        # The bare package is the jobs' exports.
        if top == "es_keyphrase" and LAYERS.get(layer, LAYERS["jobs"]) > LAYERS[own]:
            yield name


def test_every_subpackage_has_a_layer():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} <= set(LAYERS)


def test_imports_point_down():
    found = [
        f"{path.relative_to(PACKAGE)} imports {name}"
        for path in PACKAGE.rglob("*.py")
        if str(path.relative_to(PACKAGE)) not in ENTRY_POINTS
        for name in violations(
            path.read_text(encoding="utf-8"),
            ".".join(path.parent.relative_to(PACKAGE.parent).parts),
        )
    ]
    assert found == []


@pytest.mark.parametrize(
    ("source", "package"),
    [
        ("from ..engine import scan", "es_keyphrase.model"),
        ("def f():\n    from ... import jobs", "es_keyphrase.engine.query"),
        ("from ..text import corpus", "es_keyphrase.core"),
        ("import es_keyphrase", "es_keyphrase.engine"),
        ("from elasticsearch import helpers", "es_keyphrase.jobs"),
    ],
)
def test_an_upward_import_is_noticed(source, package):
    assert len(list(violations(source, package))) == 1
