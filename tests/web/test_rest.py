"""The REST API, served by the real command."""

import asyncio
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import pytest
from harness.command import run
from harness.indices import eventually
from harness.proxy import Proxy
from harness.tools import path_with
from jsonschema import validate
from prometheus_client.parser import text_string_to_metric_families
from starlette.applications import Starlette
from starlette.routing import Mount

import es_keyphrase
from es_keyphrase.core import limits
from es_keyphrase.web.app import create_app

TEXT = "Crushing chest pain; troponin was raised. Οπισθοστερνικό άλγος."
RECORDS = [{"id": "a", "text": TEXT}, {"id": "b", "title": "Hydatid cyst"}]
TOKEN = "0123456789abcdef"


@pytest.fixture(scope="module")
def sent():
    return []


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    return tmp_path_factory.mktemp("serve") / "log"


@pytest.fixture(scope="module")
def api(serving, node_url, letters, sent, log):
    with (
        Proxy(node_url, watch=sent.append) as proxy,
        log.open("w") as file,
        serving("--no-token", log=file, ES_KEYPHRASE_URL=proxy.url) as url,
        httpx.Client(base_url=f"{url}api/indices/", timeout=120, trust_env=False) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def schema(api):
    return api.get(api.base_url.join("/openapi.json")).json()


def post(api, schema, index, job, body):
    """Return the answer, once it is seen to be what the API's description promises."""
    reply = api.post(f"{index}/{job}", json=body)
    assert reply.status_code == 200, reply.text
    promised = schema["paths"][f"/api/indices/{{index}}/{job}"]["post"]["responses"]["200"]
    validate(reply.json(), {**schema, **promised["content"]["application/json"]["schema"]})
    return reply.json()


@pytest.mark.parametrize(
    ("job", "body", "key"),
    [
        ("search", {"phrase": "άλγος", "none_of": ["πυρετός"], "facets": True, "size": 3}, None),
        ("search", {"phrase": ["fever"], "filter": {"bool": {"must": {"match_all": {}}}}}, None),
        ("phrase_query", {"phrase": "chest pain", "labels": ["486"]}, "query"),
        ("similar_query", {"text": TEXT, "max_phrases": 5}, "query"),
        ("search", {"phrase": "fever", "mentions": "affirmed", "fields": ["title"]}, None),
        ("record", {"id": "letter-10", "phrase": "hydatid cyst"}, None),
        ("phrases", {"filter": {"match": {"text": "cyst"}}}, "phrases"),
        ("suggest", {"prefix": "che"}, "suggestions"),
        ("similar", {"text": TEXT, "size": 3}, "hits"),
        ("similar", {"id": "letter-10", "evidence": True}, "hits"),
        ("classify", {"text": TEXT, "exclude_labels": ["486"]}, None),
        ("keywords", {"text": TEXT, "top": 4}, None),
    ],
)
def test_a_route_answers_as_the_python_call_does(api, schema, cluster, letters, job, body, key):
    expected = getattr(es_keyphrase, job)(cluster, letters, **body)

    assert expected
    assert post(api, schema, letters, job, body) == ({key: expected} if key else expected)


@pytest.mark.parametrize("job", ["similar", "classify", "keywords"])
def test_a_batch_answers_each_record(api, schema, cluster, letters, job):
    expected = list(getattr(es_keyphrase, f"{job}_many")(cluster, letters, RECORDS))

    assert [row["id"] for row in expected] == ["a", "b"]
    assert post(api, schema, letters, f"{job}/batch", {"records": RECORDS})["results"] == expected


@pytest.mark.parametrize(("job", "field"), [("search", "phrase"), ("suggest", "prefix")])
def test_a_batch_answers_each_request(api, schema, letters, job, field):
    requests = [{field: "fever"}, {field: "κύστη"}]

    results = post(api, schema, letters, f"{job}/batch", {"requests": requests})["results"]

    assert results == [post(api, schema, letters, job, request) for request in requests]


def test_a_new_index_and_a_new_model_are_picked_up(api, cluster, index_name):
    assert api.get(index_name).status_code == 404
    es_keyphrase.index(cluster, index_name, [{"text": "Mild asthma."}, {"text": "Bad asthma."}])
    eventually(lambda: api.get(index_name).is_success)
    first = api.get(index_name).json()["version"]

    es_keyphrase.mine(cluster, index_name)

    eventually(lambda: api.get(index_name).json()["version"] != first)
    assert len(api.post(f"{index_name}/similar", json={"text": "asthma"}).json()["hits"]) == 2


@pytest.mark.parametrize(
    ("job", "body", "status"),
    [
        ("search", {}, 400),
        ("search", {"phrase": "Zebedee " * 200}, 413),
        ("search", {"phrase": {"Zebedee": 1}}, 422),
        ("search", {"phrase": "pain", "size": 101}, 422),
        ("search", {"phrase": "pain", "filter": {"script": {"script": "Zebedee"}}}, 422),
        ("search", {"phrase": "pain", "filter": {"terms": {"id": {"index": "Zebedee"}}}}, 422),
        ("search", {"phrase": "pain", "filter": {"bool": {"must": [{"wrapper": {}}]}}}, 422),
        ("search", {"filter": {"nested": {"path": "a", "query": {"script": {}}}}}, 422),
        ("search", {"filter": {"nested": {"query": {"match_all": {}}, "inner_hits": {}}}}, 422),
        ("search", {"phrase": "pain", "filter": {"term": {"fictional": "Zebedee"}}}, 400),
        ("similar", {"text": "Zebedee", "id": "letter-01"}, 400),
        ("record", {"id": "letter-0"}, 404),
        ("similar", {"id": "letter-0"}, 404),
        ("similar_query", {"id": "letter-0"}, 404),
        ("classify", {"text": "pain", "method": "Zebedee"}, 422),
        ("keywords", {"text": "Zebedee", "vocabulary": "terms.txt"}, 422),
        ("keywords/batch", {"records": ["Zebedee.jsonl"]}, 422),
    ],
)
def test_a_bad_request_gets_one_sentence_without_its_text(api, letters, log, job, body, status):
    reply = api.post(f"{letters}/{job}", json=body)

    assert reply.status_code == status
    assert isinstance(reply.json()["detail"], str)
    assert "Zebedee" not in reply.text + log.read_text()


@pytest.mark.parametrize("content", [b"{", b"\xff", b"[" * 100_000, b'{"text": "\\ud800 pain"}'])
def test_odd_bytes_are_never_a_server_error(api, letters, content):
    headers = {"content-type": "application/json"}

    assert api.post(f"{letters}/classify", content=content, headers=headers).status_code < 500


def test_a_body_that_a_foreign_page_could_send_is_refused(api, letters):
    for kind in "text/plain", "application/x-www-form-urlencoded", "text/plain; application/json":
        reply = api.post(
            f"{letters}/suggest", content='{"prefix": "c"}', headers={"content-type": kind}
        )
        assert (reply.status_code, "Content-Type" in reply.json()["detail"]) == (422, True)


def test_a_long_number_as_an_id_keeps_its_digits(api, schema, letters):
    body = {"records": [{"id": 10**29 + 1, "text": "fever"}]}

    (row,) = post(api, schema, letters, "keywords/batch", body)["results"]

    assert row["id"] == str(10**29 + 1)


def test_a_listing_reads_its_options_from_the_url(api, cluster, letters, schema):
    reply = api.get(f"{letters}/phrases", params={"label": "486", "size": 3})

    assert reply.json() == {"phrases": es_keyphrase.phrases(cluster, letters, label="486", top=3)}
    assert api.get(f"{letters}/phrases", params={"size": "many"}).status_code == 422
    assert api.head(letters).status_code == 200
    assert api.get(f"{letters}/nothing").status_code == 404
    described = schema["paths"]["/api/indices/{index}/phrases"]["get"]["parameters"]
    assert {"index", "label", "size"} <= {parameter["name"] for parameter in described}


def test_a_slow_request_holds_up_no_other(serving, node_url, letters):
    arrived, released = threading.Event(), threading.Event()

    def hold(exchange):
        if b"intervals" in exchange.body and not arrived.is_set():
            arrived.set()
            released.wait(60)

    with (
        Proxy(node_url, watch=hold) as proxy,
        serving(letters, "--no-token", ES_KEYPHRASE_URL=proxy.url) as url,
        httpx.Client(base_url=f"{url}api/indices/{letters}/", timeout=120, trust_env=False) as own,
        ThreadPoolExecutor(8) as pool,
    ):

        def total(phrase):
            return own.post("search", json={"phrase": phrase}).json()["total"]

        slow = pool.submit(total, "fever")
        assert arrived.wait(60)
        others = list(pool.map(total, ["fever", "hydatid cyst"] * 10))
        assert not slow.done()
        released.set()
        assert others == [slow.result(), total("hydatid cyst")] * 10


def test_the_application_can_be_mounted_in_another(cluster, letters):
    outer = Starlette(routes=[Mount("/kp", create_app(cluster, [letters], token=TOKEN))])

    async def ask():
        transport = httpx.ASGITransport(outer)
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost/kp/") as own:
            token = {"authorization": f"Bearer {TOKEN}"}
            return [
                await own.get("api/indices", headers=token),
                await own.get("api/indices"),
                await own.get("page/main.js"),
                await own.get("openapi.json"),
            ]

    replies = asyncio.run(ask())

    assert [reply.status_code for reply in replies] == [200, 401, 200, 200]
    assert replies[3].json()["servers"] == [{"url": "/kp"}]
    assert replies[0].json() == {"indices": [letters]}


def test_an_oversized_body_is_refused_whether_declared_or_not(api, letters):
    body = b'{"text": "' + b"x" * limits.REQUEST_BYTES + b'"}'
    headers = {"content-type": "application/json"}

    for content in (body, iter([body[:100], body[100:]])):
        assert api.post(f"{letters}/keywords", content=content, headers=headers).status_code == 413


def test_only_loopback_names_are_answered(api, letters):
    def status(host):
        return api.get(letters, headers={"host": host}).status_code

    assert [status(host) for host in ("localhost:1", "127.0.0.1", "[::1]:80")] == [200] * 3
    assert [status(host) for host in ("records.example", "localhost.example", "[")] == [400] * 3
    assert api.base_url.host == "127.0.0.1"


def test_the_server_only_reads(api, letters, sent):
    api.post(f"{letters}/classify/batch", json={"records": RECORDS})

    assert api.delete(letters).status_code == 405
    posted = {urlsplit(it.target).path.split("/")[-1] for it in sent if it.method != "GET"}
    assert posted <= {"_search", "_msearch", "_mget"}


def test_a_token_guards_all_data_and_only_named_indices_are_served(serving, letters):
    with (
        serving(letters, "--allow-host", "records.example", ES_KEYPHRASE_TOKEN=TOKEN) as url,
        httpx.Client(base_url=url, trust_env=False, headers={"host": "records.example"}) as client,
    ):

        def status(path, token=None):
            return client.get(path, headers={"authorization": f"Bearer {token}"}).status_code

        assert client.get("api/indices").status_code == 401
        assert status(f"api/indices/{letters}/phrases", TOKEN[:-1]) == 401
        assert status(f"api/indices/{letters}/phrases", TOKEN) == 200
        assert status(f"api/indices/{letters}.keyphrase-model", TOKEN) == 404
        assert status("") == status("page/main.js") == 200
        assert "default-src 'self'" in client.get("").headers["content-security-policy"]


def test_a_nested_filter_reaches_into_a_records_objects(api, schema, cluster, es, index_name):
    es.indices.create(index=index_name, mappings={"properties": {"stays": {"type": "nested"}}})
    wards = {"a": [("north", 2), ("south", 9)], "b": [("north", 9)]}
    es_keyphrase.index(
        cluster,
        index_name,
        [
            {"id": id, "text": "Mild asthma.", "stays": [{"ward": w, "days": d} for w, d in stays]}
            for id, stays in wards.items()
        ],
    )
    both = [{"match": {"stays.ward": "north"}}, {"range": {"stays.days": {"gte": 5}}}]
    nested = {"nested": {"path": "stays", "query": {"bool": {"filter": both}}}}
    eventually(lambda: api.get(index_name).is_success)

    found = post(api, schema, index_name, "search", {"phrase": "asthma", "filter": nested})

    assert [hit["id"] for hit in found["hits"]] == ["b"]


def test_metrics_count_requests_by_route_and_hold_nothing_that_a_caller_wrote(api, letters):
    def metrics():
        return api.get(api.base_url.join("/metrics")).text

    def searches(status):
        wanted = {"route": "search", "status": status}
        families = text_string_to_metric_families(metrics())
        samples = [sample for family in families for sample in family.samples]
        return sum(it.value for it in samples if it.labels == wanted and it.name.endswith("total"))

    before = searches("200"), searches("404")
    for path in (f"{letters}/search", "Zebedee/search", f"{letters}/Zebedee"):
        api.post(path, json={"phrase": "Zebedee"})

    assert (searches("200"), searches("404")) == (before[0] + 1, before[1] + 1)
    assert 'es_keyphrase_request_seconds_count{route="search"}' in metrics()
    assert "Zebedee" not in metrics()


def test_enriched_documents_keep_their_digits_and_can_be_indexed(api, cluster, es, index_name):
    es_keyphrase.index(cluster, index_name, [{"text": "Mild asthma."}, {"text": "Bad asthma."}])
    eventually(lambda: api.get(index_name).is_success)
    body = '{"documents": [{"id": "n", "text": "Nocturnal asthma.", "sum": 12345678901234567.89}]}'

    reply = api.post(
        f"{index_name}/enrich", content=body, headers={"content-type": "application/json"}
    )

    assert '"sum":12345678901234567.89' in reply.text
    assert es.count(index=index_name)["count"] == 2
    (row,) = reply.json()["results"]
    es.index(index=index_name, id=row["id"], document=row["document"], refresh=True)
    assert [hit["id"] for hit in es_keyphrase.search(cluster, index_name, "nocturnal")["hits"]] == [
        "n"
    ]


def test_the_docs_curl_examples_print_what_they_say(api, cluster, node_url, index_name):
    page = (Path(__file__).parents[2] / "docs/web.md").read_text(encoding="utf-8")
    script = "".join(re.findall(r"^```bash\n(.*?)^```$", page, re.M | re.S))
    es_keyphrase.demo(cluster, index_name)
    eventually(lambda: api.get(index_name).is_success)
    env = {
        "API": f"{api.base_url}{index_name}",
        "ES_KEYPHRASE_URL": node_url,
        "ES_KEYPHRASE_TOKEN": TOKEN,
        "PATH": path_with("curl", "jq"),
    }

    own = script.replace("/letters/", f"/{index_name}/")
    result = run(command=["bash", "-eu", "-o", "pipefail", "-c", own], env=env)

    assert result.returncode == 0, result.stderr
    assert result.stdout.splitlines() == re.findall(r"^# (.*)$", script, re.M) != []
