"""Replies as proxies and servers really send them, from a scripted server on loopback."""

import logging
import os
import socket
import subprocess
import sys
import threading
import typing
from contextlib import suppress
from datetime import date

import pytest
from elastic_transport import Transport
from elastic_transport.client_utils import url_to_node_config
from elasticsearch import Elasticsearch

import es_keyphrase
from es_keyphrase import ClusterError
from es_keyphrase.engine.client import verbatim

OK = b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\n"
SIZED = OK + b'content-length: 8\r\n\r\n{"a": 1}'


class Scripted:
    """Answers each request with `reply`, at once when its head has come."""

    def __init__(self, reply, hangs_up):
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self.listener.getsockname()[1]}"
        self.reply, self.hangs_up = reply, hangs_up
        self.connections, self.requests = 0, []
        self.hung_up = threading.Event()
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        with suppress(OSError):
            while True:
                line, _ = self.listener.accept()
                self.connections += 1
                threading.Thread(target=self.answer, args=[line], daemon=True).start()

    def answer(self, line):
        with line, suppress(OSError):
            while request := line.recv(4_096):
                self.requests.append(request)
                line.sendall(self.reply)
                if self.hangs_up:
                    break
        self.hung_up.set()


@pytest.fixture
def scripted():
    servers = []

    def start(reply, hangs_up=False):
        servers.append(Scripted(reply, hangs_up))
        return servers[-1]

    yield start
    for server in servers:
        server.listener.close()


@pytest.fixture(params=["url", "own client"])
def connect(request):
    def to(url, **options):
        if request.param == "url":
            return es_keyphrase.connect(url, **options)
        return es_keyphrase.connect(client=Elasticsearch(url), **options)

    return to


@pytest.mark.parametrize(
    ("reply", "hangs_up"),
    [
        (SIZED, False),
        (OK + b'transfer-encoding: chunked\r\n\r\n3\r\n{"a\r\n5\r\n": 1}\r\n0\r\n\r\n', False),
        (b"HTTP/1.1 100 Continue\r\n\r\n" + SIZED, False),
        (OK + b'connection: close\r\n\r\n{"a": 1}', True),
        (b'HTTP/1.0 200 OK\r\n\r\n{"a": 1}', True),
    ],
    ids=["sized", "chunked", "after 100", "ended by closing", "HTTP 1.0"],
)
def test_each_way_of_ending_a_reply_is_read(scripted, connect, reply, hangs_up):
    server = scripted(reply, hangs_up)
    cluster = connect(server.url)

    assert [cluster.call("GET", "/", retry=False) for _ in range(3)] == [{"a": 1}] * 3
    assert server.connections == (3 if hangs_up else 1)


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (b"", "Cannot reach"),
        (SIZED[:-1], "Cannot reach"),
        (OK + b'connection: close\r\ncontent-length: 9\r\n\r\n{"a": 1', "the cluster at"),
        (b"This is not an HTTP port", "Cannot reach"),
        (b"HTTP/1.1 200 OK\r\ncontent-length: 6\r\n\r\n<html>", "other than JSON"),
        (b"HTTP/1.1 502 Bad Gateway\r\ncontent-length: 6\r\n\r\n<html>", "status 502"),
        (b"HTTP/1.1 302 Found\r\nlocation: /in\r\ncontent-length: 0\r\n\r\n", "status 302"),
    ],
)
def test_a_broken_reply_is_an_error(scripted, connect, reply, message):
    with pytest.raises(ClusterError, match=message):
        connect(scripted(reply, hangs_up=True).url).call("GET", "/", retry=False)


def test_a_connection_that_the_server_closed_is_not_used_again(scripted, connect):
    server = scripted(SIZED, hangs_up=True)
    cluster = connect(server.url)
    cluster.call("GET", "/")
    assert server.hung_up.wait(10)

    assert cluster.call("GET", "/", retry=False) == {"a": 1}


def test_a_refusal_that_comes_before_the_body_is_sent_is_heard(scripted, connect):
    server = scripted(b"HTTP/1.1 413 Too Large\r\ncontent-length: 0\r\n\r\n", hangs_up=True)

    with pytest.raises(ClusterError, match="status 413"):
        connect(server.url).call("POST", "/_bulk", b"x" * 30_000_000, retry=False)


def test_a_late_reply_never_answers_the_next_request(scripted, connect):
    server = scripted(b"")
    cluster = connect(server.url, timeout=0.2)
    with pytest.raises(ClusterError, match=r"No answer came in 0\.2 s"):
        cluster.call("GET", "/", retry=False)
    server.reply = SIZED

    assert cluster.call("GET", "/", retry=False) == {"a": 1}
    assert server.connections == 2


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_has_connections_of_its_own(scripted):
    server = scripted(SIZED)
    cluster = es_keyphrase.connect(server.url)
    cluster.call("GET", "/")
    if not (child := os.fork()):
        try:
            cluster.call("GET", "/")
        finally:
            os._exit(0)
    os.waitpid(child, 0)
    cluster.call("GET", "/")

    assert (len(server.requests), server.connections) == (3, 2)


def test_a_path_prefix_and_dates_are_sent(mock_server):
    cluster = es_keyphrase.connect(f"{mock_server.url}/αρχείο 1/")

    cluster.call("POST", "/x", {"on": date(2020, 1, 2)})

    (request,) = mock_server.requests
    assert request.line == "POST /%CE%B1%CF%81%CF%87%CE%B5%CE%AF%CE%BF%201/x"
    assert request.body == b'{"on":"2020-01-02"}'


def test_a_redirect_is_not_followed_and_names_where_it_leads(scripted, connect, mock_server):
    place = mock_server.url.replace("//", "//ann:s3cret@") + "/login?next=s3cret"
    reply = f"HTTP/1.1 301 Moved\r\nlocation: {place}\r\ncontent-length: 0\r\n\r\n"

    with pytest.raises(ClusterError, match=f"redirects to {mock_server.url} .*`url=`") as caught:
        connect(scripted(reply.encode()).url).patient().call("GET", "/")

    assert "s3cret" not in str(caught.value)
    assert mock_server.requests == []


def test_numbers_keep_their_digits_whatever_the_clients_parser(scripted, connect):
    body = b'{"a":1.10,"b":12345678901234567.89}'
    server = scripted(OK + b"content-length: %d\r\n\r\n%b" % (len(body), body))

    assert verbatim.write(connect(server.url).keeping_digits().call("GET", "/")) == body


def test_only_our_own_bodies_are_kept_out_of_the_clients_debug_log(mock_server, connect, caplog):
    caplog.set_level(logging.DEBUG)
    cluster = connect(mock_server.url)

    cluster.call("POST", "/x", {"text": "Zebedee"})
    cluster.client.search(query={"match": {"text": "Zebedee"}})
    Transport([url_to_node_config(mock_server.url)]).perform_request("GET", "/Dougal")

    assert "Zebedee" not in caplog.text and "> GET /Dougal" in caplog.text


def test_work_without_a_cluster_does_not_import_the_client():
    script = (
        "import sys, es_keyphrase as kp, es_keyphrase.cli.main\n"
        "kp.connect, kp.classify, kp.keywords, kp.annotate, kp.train, kp.evaluate_files\n"
        "print({'elasticsearch', 'elastic_transport'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_the_calls_types_can_be_inspected():
    for name in "connect", "demo", "search", "similar":
        assert "return" in typing.get_type_hints(getattr(es_keyphrase, name))


def test_one_query_does_not_import_the_compiler(node_url, letters):
    script = (
        "import sys, es_keyphrase as kp\n"
        "assert kp.classify(kp.connect(sys.argv[1]), sys.argv[2], 'Fever and cough')['labels']\n"
        "print({'numba'} & set(sys.modules))"
    )
    output = subprocess.check_output([sys.executable, "-c", script, node_url, letters], text=True)
    assert output == "set()\n"
