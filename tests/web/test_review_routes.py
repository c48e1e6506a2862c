"""The routes of `serve --review`."""

import pytest
from fastapi.testclient import TestClient
from harness import indices

from es_keyphrase.web.app import create_app
from es_keyphrase.web.review_routes import REVIEW_ROUTES

TOKEN = "0123456789abcdef"


def client_of(cluster, name, **options):
    app = create_app(cluster, [name], token=TOKEN, **options)
    return TestClient(app, "http://localhost", headers={"Authorization": f"Bearer {TOKEN}"})


@pytest.mark.parametrize("review", [False, True])
def test_the_routes_need_the_switch_and_the_token(cluster, letters, review):
    client = client_of(cluster, letters, review=review)
    assert client.get("/api/review").json() == {"review": review}
    if review:
        del client.headers["Authorization"]
    for route in REVIEW_ROUTES:
        reply = client.post(f"/api/indices/{letters}{route.path}", json={})
        assert reply.status_code == (401 if review else 404)


def test_a_round_of_review(cluster, es, mined):
    client = client_of(cluster, mined, review=True)

    def post(route, status=200, **body):
        reply = client.post(f"/api/indices/{mined}/{route}", json=body)
        assert reply.status_code == status, reply.text
        return reply.json()

    indices.put(es, mined, {"new": {"text": "Night cough and mild asthma."}})
    [row] = post("review")["rows"]
    accepted = {key: row[key] for key in ("id", "labels", "version")}
    assert (
        "`new_labels: true`"
        in post("decide", 400, decisions=[accepted | {"labels": ["?"]}])["detail"]
    )
    post("decide", 422, decisions="queue.csv")
    [made] = post("decide", decisions=[accepted], reviewer="Ann")["decisions"]
    assert (made["labels"], post("decisions")["decisions"]) == (["lung"], [made])
    assert post("review")["rows"] == post("audit")["rows"] == []
    assert post("review/progress") == {"total": 1, "new": 1, "enough": False}

    post("undo", decisions=[{"id": "new", "time": made["time"]}])
    assert post("review")["rows"][0]["id"] == "new"

    post("curate", 422, synonyms="synonyms.csv")
    curation = post("curate", block=["peak flow"], synonyms={"MI": "heart attack"})["curation"]
    assert [it["kind"] for it in curation] == ["blocked", "synonym"]
    assert client.get("/openapi.json").status_code == 200
