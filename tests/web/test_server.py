"""Starting and stopping the server, and who may call it."""

import os
import signal
import socket
import subprocess
from urllib.parse import urlsplit

import httpx
import pytest
from fastapi.testclient import TestClient
from harness.command import COMMAND

import es_keyphrase
from es_keyphrase.web.app import create_app
from es_keyphrase.web.replies import with_field_names

TOKEN = "0123456789abcdef"
SIGNED = {"authorization": f"Bearer {TOKEN}"}


def client(*arguments, **options):
    return TestClient(create_app(*arguments, **options), base_url="http://localhost")


def test_a_server_with_no_token_makes_one_and_puts_it_in_its_link(serving, letters):
    with serving(letters) as link, httpx.Client(trust_env=False) as own:
        url, token = link.split("#token=")

        def status(path, **headers):
            return own.get(url + path, headers=headers).status_code

        assert len(token) >= 32
        assert [status(path) for path in ("api/indices", "metrics", "health")] == [401, 401, 200]
        assert status("api/indices", authorization=f"Bearer {token}") == 200


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_the_server_ends_quietly_while_a_client_stalls(node_url, letters, stop):
    command = [*COMMAND, "serve", letters, "--port", "0", "--no-token"]
    environment = {**os.environ, "ES_KEYPHRASE_URL": node_url}
    pipe = subprocess.PIPE
    with subprocess.Popen(command, env=environment, stdout=pipe, stderr=pipe, text=True) as server:
        try:
            port = urlsplit(server.stdout.readline().strip()).port
            with socket.create_connection(("127.0.0.1", port)) as stalled:
                stalled.sendall(
                    f"POST /api/indices/{letters}/search HTTP/1.1\r\nHost: localhost\r\n"
                    "Expect: 100-continue\r\nContent-Length: 100\r\n\r\n".encode()
                )
                assert b"100 Continue" in stalled.recv(100)  # the route now waits for the body

                server.send_signal(stop)

                assert "Traceback" not in server.communicate(timeout=30)[1]
        finally:
            server.kill()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"no_token": True, "host": "0.0.0.0"}, "token is needed"),
        ({"no_token": True, "allow_hosts": "records.example"}, "token is needed"),
        ({"no_token": True, "token": TOKEN}, "not both"),
        ({"token": "short"}, "too short"),
        ({"allow_origins": "*"}, "no path or wildcard"),
        ({"allow_origins": "null"}, "no path or wildcard"),
        ({"allow_origins": "https://app.example/search"}, "no path or wildcard"),
    ],
)
def test_a_server_that_would_be_unsafe_does_not_start(options, words):
    with pytest.raises(es_keyphrase.SettingsError, match=words):
        es_keyphrase.serve(None, **options)


def test_a_server_of_a_missing_index_does_not_start(cluster, index_name):
    with pytest.raises(es_keyphrase.KeyphraseError, match="no index"):
        es_keyphrase.serve(cluster, index_name, port=0)


def test_a_port_in_use_is_named(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = cli("serve", "--port", taken.getsockname()[1])

    assert result.returncode == 1
    assert "another --port" in result.stderr


def test_an_application_is_open_only_if_told_to_be(monkeypatch):
    with pytest.raises(es_keyphrase.SettingsError, match="`no_token=True`"):
        create_app(None, "letters")
    monkeypatch.setenv("ES_KEYPHRASE_TOKEN", TOKEN)
    closed = client(None, "letters")

    assert closed.get("/api/indices").status_code == 401
    assert closed.get("/api/indices", headers=SIGNED).json() == {"indices": ["letters"]}
    assert client(None, "letters", no_token=True).get("/api/indices").status_code == 200


def test_only_named_origins_may_call_from_a_browser():
    own = client(None, "letters", token=TOKEN, allow_origins="https://App.example:443/")

    def granted(origin):
        asking = {
            "origin": origin,
            "access-control-request-method": "POST",
            "access-control-request-headers": "authorization, content-type",
        }
        replies = [
            own.options("/api/indices/letters/search", headers=asking),
            own.get("/api/indices", headers={"origin": origin, **SIGNED}),
            own.get("/api/indices", headers={"origin": origin}),
        ]
        return [(it.status_code, it.headers.get("access-control-allow-origin")) for it in replies]

    named = "https://app.example"
    assert granted(named) == [(200, named), (200, named), (401, named)]
    assert granted("https://other.example") == [(400, None), (200, None), (401, None)]


def test_health_follows_the_indices_and_tells_a_stranger_nothing(cluster, letters, index_name):
    well = client(cluster, letters, token=TOKEN).get("/health")
    ill = client(cluster, index_name, token=TOKEN).get("/health")

    assert (well.status_code, well.json()) == (200, {"status": "ok"})
    assert (ill.status_code, ill.json()) == (503, {"status": "unavailable"})


def test_a_refusal_names_options_as_fields():
    assert with_field_names("Give `labels=`, or `facets=True`.") == (
        "Give `labels`, or `facets: true`."
    )
