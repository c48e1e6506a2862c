"""Fixtures for every test. They create and delete only indices named `kptest-<random>...`."""

import os
import uuid
from collections import deque
from importlib.resources import files

import pytest
from harness import api_model, command, elastic, nodes, tools
from harness.faults import MockServer
from harness.proxy import Proxy

import es_keyphrase

# Settings that choose the server under test. Any other of the user's must not reach a test.
_KEPT = ("ES_KEYPHRASE_TEST_", "ES_KEYPHRASE_OPENSEARCH")

_sent = deque()

pytest_plugins = ["harness.fixtures"]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark each test by what its fixtures need. pyproject.toml explains the markers."""
    for item in items:
        needs = set(item.fixturenames)
        if needs & {"server_url", "start_node"}:
            item.add_marker("node")
        if "server_url" in needs and not needs & {"start_node", "chromium"}:
            item.add_marker("server")
        if not (item.get_closest_marker("node") or item.get_closest_marker("installs")):
            item.add_marker("quick")


@pytest.fixture(scope="session", autouse=True)
def _own_environment(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("ES_KEYPHRASE_") and not name.startswith(_KEPT):
                patch.delenv(name)
        patch.setenv("ES_KEYPHRASE_HOME", str(tmp_path_factory.mktemp("home")))
        # Whatever a test gives botocore, it must not go on to ask a cloud's metadata service.
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        yield


@pytest.fixture(scope="session")
def server_url(tmp_path_factory):
    """The URL of ES_KEYPHRASE_TEST_URL's server, or else of a node started for this run."""
    if url := os.environ.get("ES_KEYPHRASE_TEST_URL"):
        yield url.rstrip("/")
        return
    if version := os.environ.get("ES_KEYPHRASE_TEST_ELASTICSEARCH"):
        with elastic.running(version) as url:
            yield url
        return
    node = nodes.Node(tmp_path_factory.mktemp("node"), heap="1g").start()
    yield node.url
    node.stop()


@pytest.fixture(scope="session")
def node_url(server_url):
    """Where tests reach that server: through a proxy that notes each request, from any process."""
    ca_cert = os.environ.get("ES_KEYPHRASE_TEST_CA_CERT")
    with Proxy(server_url, watch=_sent.append, ca_cert=ca_cert) as proxy:
        yield proxy.url


@pytest.fixture(scope="session")
def server_modules(cluster):
    (node, *_) = cluster.call("GET", "/_nodes/plugins")["nodes"].values()
    return node["modules"]


@pytest.fixture(scope="session")
def server_is_opensearch(server_modules):
    """A minimal Elasticsearch does not answer `GET /`, so the modules tell."""
    return any("opensearch_version" in module for module in server_modules)


@pytest.fixture(scope="session")
def missing_modules(server_modules, server_is_opensearch):
    """A function that gives those of the named modules that a minimal Elasticsearch lacks."""
    if server_is_opensearch:
        return lambda *names: []
    return lambda *names: sorted(set(names) - {module["name"] for module in server_modules})


@pytest.fixture(autouse=True)
def _has_its_modules(request):
    marker = request.node.get_closest_marker("module")
    if marker and (missing := request.getfixturevalue("missing_modules")(*marker.args)):
        pytest.skip(f"this Elasticsearch lacks the module {', '.join(missing)}")


@pytest.fixture(autouse=True)
def _requests_fit_elasticsearch(request):
    """Fail a test that sent what the server took, but Elasticsearch 8 or 9 would not know."""
    yield
    found = []
    while _sent:
        sent = _sent.popleft()
        if sent.status != 400:
            found += api_model.mismatches(sent.method, sent.target, sent.body, sent.headers)
    if found and not request.node.get_closest_marker("outside_api_model"):
        pytest.fail("\n".join(list(dict.fromkeys(found))[:10]), pytrace=False)


@pytest.fixture
def mock_server():
    """A server on loopback that answers as the test tells it to, with no node behind it."""
    with MockServer() as server:
        yield server


@pytest.fixture(scope="session")
def chromium():
    """The path of a Chromium for Playwright's `executable_path`."""
    return tools.chromium()


@pytest.fixture(scope="session")
def cluster(node_url):
    return es_keyphrase.connect(node_url)


@pytest.fixture(scope="session")
def es(cluster):
    """The official client, for setting indices up and looking into them."""
    return cluster.client


def _unique_index(es):
    name = f"kptest-{uuid.uuid4().hex[:12]}"
    yield name
    # Elasticsearch refuses to delete by wildcard, so the indices are named one by one.
    # The client's `resolve_index` sends a POST, which older servers refuse.
    found = es.perform_request(
        "GET",
        f"/_resolve/index/{name}*,@{name}*",
        params={"expand_wildcards": "all"},
        headers={"accept": "application/json"},
    )
    for stream in found["data_streams"]:
        es.indices.delete_data_stream(name=stream["name"])
    for index in found["indices"]:
        es.indices.delete(index=index["name"], ignore_unavailable=True)


@pytest.fixture
def index_name(es):
    """A name that no index has. Every index that starts with it is deleted after the test."""
    yield from _unique_index(es)


@pytest.fixture(scope="module")
def module_index_name(es):
    """The same, for an index that the tests of one file share."""
    yield from _unique_index(es)


@pytest.fixture(scope="session")
def letters(cluster, es):
    """The name of an index of the mined sample. Tests only read it."""
    sample = files("es_keyphrase") / "sample"
    for name in _unique_index(es):
        es_keyphrase.index(
            cluster, name, [sample / "letters.jsonl"], label_names=sample / "label_names.csv"
        )
        yield name


@pytest.fixture(scope="session")
def cli(node_url):
    """Run `es-keyphrase` against the server under test; see `harness.command.run`."""

    def run(*args, env=None, **options):
        return command.run(*args, env={"ES_KEYPHRASE_URL": node_url, **(env or {})}, **options)

    return run


@pytest.fixture
def start_node(tmp_path_factory):
    """Start nodes for this test alone, with extra settings for opensearch.yml if given."""
    started = []

    def start(settings=None, **options):
        started.append(nodes.Node(tmp_path_factory.mktemp("node"), settings, **options))
        return started[-1].start()

    yield start
    for node in reversed(started):
        node.stop()


@pytest.fixture
def two_nodes(start_node):
    """The two nodes of a cluster for this test alone."""
    return nodes.start_pair(start_node)
