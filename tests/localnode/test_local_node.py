"""`local start`, `stop` and `status`, on real nodes."""

import errno
import json
import socket
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import Mock
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import psutil
import pytest
from harness.command import invoke, run

import es_keyphrase
from es_keyphrase.localnode import capacity
from es_keyphrase.localnode import folders as local_files
from es_keyphrase.localnode import install as local_install
from es_keyphrase.localnode import node as local_node
from es_keyphrase.localnode.home import LAUNCH_FORMAT, Home, running_url

pytestmark = pytest.mark.node


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A home with an awkward name, in a folder that only its owner can enter."""
    path = tmp_path / "ο φάκελός μου, 100% 'x'"
    monkeypatch.setenv("ES_KEYPHRASE_HOME", str(path))
    monkeypatch.setenv("ES_KEYPHRASE_HEAP", "512m")
    yield path
    es_keyphrase.local_stop()


@pytest.fixture
def bystander():
    """A process that is not the node."""
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as process:
        yield process
        process.kill()


def record(home, pid):
    """Leave the record of a node that once had this pid."""
    home.mkdir()
    place = Home(home)
    place.control_lock.touch()
    place.life_lock.touch()
    state = {"format": LAUNCH_FORMAT, "version": "3.5.0", "pid": pid, "token": "0", "port": 9}
    place.write({**state, "url": "http://127.0.0.1:9"})
    return place


def assert_clear_error(result, *words):
    assert result.returncode == 1 and result.stdout == ""
    assert len(result.stderr.splitlines()) == 1
    assert all(word in result.stderr for word in words), result.stderr


def test_a_node_from_its_first_start_through_a_crash_to_its_stop(home):
    with ThreadPoolExecutor() as pool:
        secret = {"ES_KEYPHRASE_PASSWORD": "hunter2", "JAVA_TOOL_OPTIONS": "-nonsense"}
        starts = list(pool.map(lambda _: run("local", "start", env=secret), range(3)))
    assert [start.stderr for start in starts] == [""] * 3
    (url,) = {start.stdout.splitlines()[-1] for start in starts}
    (status,) = invoke("local", "status", "--json").rows
    assert status["running"] and status["url"] == url == running_url()

    node = psutil.Process(status["pid"])
    assert node.uids().effective != 0
    listening = [link.laddr.ip for link in node.net_connections() if link.status == "LISTEN"]
    assert len(listening) == 2 and all(ip.endswith("127.0.0.1") for ip in listening)
    assert "hunter2" not in str(node.environ())
    other = "2" if status["version"].startswith("3") else "3"
    assert_clear_error(invoke("local", "start", "--opensearch", other), "local stop")
    es_keyphrase.connect().client.index(index="kept", id="1", document={"n": 1})
    for origin in ("https://example.org", "null", "http://127.0.0.1:1"):
        page = Request(f"{url}/kept/_doc/1", headers={"origin": origin}, method="DELETE")
        with pytest.raises(HTTPError, match="403"):
            build_opener(ProxyHandler({})).open(page)

    node.kill()
    node.wait(30)
    assert running_url() is None and not es_keyphrase.local_status()["running"]
    with socket.create_server(("127.0.0.1", int(url.rpartition(":")[2]))):
        assert es_keyphrase.local_start() != url
    assert es_keyphrase.connect().client.get(index="kept", id="1")["_source"] == {"n": 1}

    node = psutil.Process(es_keyphrase.local_status()["pid"])
    assert invoke("local", "stop", "--json").rows == [{"stopped": True}]
    node.wait(30)
    assert invoke("local", "stop", "--json").rows == [{"stopped": False}]
    data = home / "node" / status["version"] / "data"
    assert any(data.rglob("segments_*")) and data.stat().st_mode & 0o077 == 0
    assert not (home / "away").is_symlink()


def test_a_node_that_cannot_start_says_why_and_leaves_nothing_running(start_node):
    with pytest.raises(es_keyphrase.ClusterError, match=r"no\.such\.setting.*node\.log") as caught:
        start_node({"no.such.setting": 1})
    log = Path(str(caught.value).rpartition("Its log is ")[2][:-1])
    assert not es_keyphrase.local_status(log.parent)["running"]


def test_stop_spares_a_process_that_has_the_old_pid(home, bystander):
    record(home, bystander.pid)
    assert running_url() is None
    assert invoke("local", "stop", "--json").rows == [{"stopped": False}]
    assert bystander.poll() is None


def test_stop_spares_it_too_while_a_node_lives_under_another_pid(home, bystander):
    with local_files.locked(record(home, bystander.pid).life_lock):
        assert_clear_error(invoke("local", "stop"), "left alone")
    assert bystander.poll() is None


def test_status_and_stop_create_nothing(home):
    assert "stopped" in invoke("local", "status").stdout
    assert "not running" in invoke("local", "stop").stdout
    assert not home.exists()


@pytest.mark.parametrize("damage", ["", "{", "[]", '{"format": 1}'])
def test_a_damaged_record_means_stopped(home, damage):
    record(home, 0)
    (home / "node.json").write_text(damage)
    assert es_keyphrase.local_status()["running"] is False


def test_a_record_of_another_format_is_refused(home):
    record(home, 0)
    (home / "node.json").write_text(json.dumps({"format": LAUNCH_FORMAT + 1}))
    assert_clear_error(invoke("local", "status"), "another release")


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        (["--opensearch", "1.3"], "3.5.0"),
        (["--heap", "lots"], "2g"),
        (["--port", "80"], "1,024"),
        (["--heap", "999999g"], "too little memory"),
    ],
)
def test_a_bad_option_is_refused_before_anything_is_made(home, options, remedy):
    assert_clear_error(invoke("local", "start", *options), remedy)
    assert not home.exists()


def test_the_heap_fits_a_containers_limit(tmp_path, monkeypatch):
    limit = tmp_path / "memory.max"
    monkeypatch.setattr(capacity, "_LIMIT_FILES", [limit])

    limit.write_text(f"{1 << 30}\n")
    assert capacity.heap_megabytes(None) == 512
    with pytest.raises(es_keyphrase.SettingsError, match=r"too little memory.*at most 724m"):
        capacity.heap_megabytes("1g")
    limit.write_text("max\n")
    assert capacity.heap_megabytes("1g") == 1024


@pytest.mark.parametrize(
    ("java", "remedy"),
    [
        ("kill -9 $$", "killed.*smaller `heap=`"),
        ("echo '# There is insufficient memory for the Java Runtime'", "smaller `heap=`"),
        ("echo 'java.io.IOException: No space left on device'", "disk .* is full"),
    ],
)
def test_a_start_that_lacks_memory_or_disk_says_so(home, monkeypatch, java, remedy):
    with tempfile.TemporaryDirectory() as name:  # not pytest's, which root's node cannot enter
        prefix = local_files.make_passable(Path(name))
        local_files.make_passable(prefix / "libexec/opensearch")
        program = local_files.make_passable(prefix / "lib/jvm/bin") / "java"
        program.write_text(f"#!/bin/sh\n{java}\n")
        program.chmod(0o755)
        monkeypatch.setattr(local_node, "installed", lambda *args: prefix)
        with pytest.raises(es_keyphrase.ClusterError, match=remedy):
            es_keyphrase.local_start()


def test_a_disk_that_is_full_before_the_start_is_named(home):
    home.mkdir()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Home, "write", Mock(side_effect=OSError(errno.ENOSPC, "No space")))
        with pytest.raises(es_keyphrase.ClusterError, match=r"disk .* is full.*ES_KEYPHRASE_HOME"):
            es_keyphrase.local_start()


def test_a_port_in_use_is_refused(home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert_clear_error(invoke("local", "start", "--port", taken.getsockname()[1]), "in use")


def test_a_home_that_is_a_file_is_refused(home):
    home.write_text("mine")
    assert_clear_error(invoke("local", "start"), "ES_KEYPHRASE_HOME")
    assert home.read_text() == "mine"


def test_a_missing_extra_is_named(home, monkeypatch):
    monkeypatch.setitem(sys.modules, "rattler", None)
    with pytest.raises(es_keyphrase.SettingsError, match=r"\[local\]"):
        es_keyphrase.local_start()


def test_a_failed_download_is_one_error_and_is_not_taken_for_an_install(
    home, tmp_path, monkeypatch
):
    async def offline(*args, **options):
        raise RuntimeError("no route\nto the channel")

    monkeypatch.setattr(local_install, "_cache", lambda spare: tmp_path)
    monkeypatch.setattr("rattler.solve", offline)
    for _ in range(2):
        with pytest.raises(es_keyphrase.ClusterError, match=r"no route to the channel.*`url=`"):
            es_keyphrase.local_start()
    assert not es_keyphrase.local_status()["running"]


def test_a_folder_moves_whole_between_file_systems(tmp_path, monkeypatch):
    source, target = tmp_path / "here/node", tmp_path / "there/node"
    source.mkdir(parents=True)
    (source / "data").write_text("records")
    (target.parent / "node.moving/stale").mkdir(parents=True)
    rename = Path.rename

    def rename_within_one_folder(old, new):
        if old.parent != new.parent:
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        return rename(old, new)

    monkeypatch.setattr(Path, "rename", rename_within_one_folder)
    local_files._move(source, target)
    left = {str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*")}
    assert left == {"here", "there", "there/node", "there/node/data"}
    assert (target / "data").read_text() == "records"
