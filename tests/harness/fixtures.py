"""Fixtures for the jobs that write."""

import pytest

import es_keyphrase
from es_keyphrase.engine.query import scan
from es_keyphrase.engine.store import models
from es_keyphrase.engine.write import switch
from harness import indices
from harness.faults import FaultProxy


@pytest.fixture(scope="session")
def model():
    """A model of the usual records, for tests that are not about learning."""
    return es_keyphrase.train([{"id": id, **doc} for id, doc in indices.records(60).items()])


@pytest.fixture
def documents(es, index_name):
    """The 30 records of an index, `index_name`, that someone else made."""
    return indices.create(es, index_name, indices.records(30))


@pytest.fixture
def mined(cluster, index_name, documents, model):
    """The name of that index, once it is enriched in place."""
    es_keyphrase.import_model(cluster, index_name, model, in_place=True)
    return index_name


@pytest.fixture
def proxy(node_url):
    with FaultProxy(node_url) as made:
        yield made


@pytest.fixture
def through(proxy):
    """A connection through `proxy` that soon gives up."""
    return es_keyphrase.connect(proxy.url, patience=1.5)


@pytest.fixture
def small_pages(monkeypatch):
    monkeypatch.setattr(scan, "PAGE_RECORDS", 10)


@pytest.fixture
def quick(monkeypatch):
    """For tests with no query in flight: nothing is cached, so nothing is waited out."""
    monkeypatch.setattr(models, "CACHE_SECONDS", 0)
    monkeypatch.setattr(switch, "_DRAIN_SECONDS", 0)
