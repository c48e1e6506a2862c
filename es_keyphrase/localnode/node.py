"""Starts and stops an OpenSearch node that listens on loopback only."""

import errno
import http.client
import json
import logging
import os
import re
import secrets
import signal
import socket
import subprocess
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ..core.errors import ClusterError, SettingsError
from ..core.rows import Progress, silent
from . import capacity, folders
from .home import LAUNCH_FORMAT, Home, Launch
from .install import DEFAULT_VERSION, full_version, installed

_HOST = "127.0.0.1"
_START_SECONDS = 300
_RED_SECONDS = 60
_STOP_SECONDS = 60
_POLL_SECONDS = 0.1

_LOGGING = """\
appender.console.type = Console
appender.console.name = console
appender.console.layout.type = PatternLayout
appender.console.layout.pattern = [%d{ISO8601}][%-5p][%c{1}] %m%n
rootLogger.level = info
rootLogger.appenderRef.console.ref = console
"""

# Java is run directly: the launch script splits paths at spaces, and starts four more JVMs.
_JAVA_OPTIONS = (
    "-XX:+UseG1GC",
    "-XX:-UsePerfData",
    "--add-modules=jdk.incubator.vector",
    "-Dfile.encoding=UTF-8",
    "-Djava.awt.headless=true",
    "-Djava.locale.providers=SPI,CLDR",
    "-Djna.nosys=true",
    "-Dio.netty.noUnsafe=true",
    "-Dio.netty.noKeySetOptimization=true",
    "-Dio.netty.recycler.maxCapacityPerThread=0",
    "-Dio.netty.allocator.numDirectArenas=0",
    "-Dlog4j.shutdownHookEnabled=false",
    "-Dlog4j2.disable.jmx=true",
    "-Dorg.apache.lucene.store.MMapDirectory.sharedArenaMaxPermits=1",
    "-Dopensearch.distribution.type=tar",
    "-Dopensearch.bundled_jdk=true",
)
_VERSION_OPTIONS = {
    "2": ("-Djava.security.manager=allow",),
    "3": ("-javaagent:agent/opensearch-agent.jar", "--enable-native-access=ALL-UNNAMED"),
}


def start(
    home: Home,
    *,
    version: str | None = None,
    heap: str | None = None,
    port: int | None = None,
    settings: Mapping[str, Any] | None = None,
    progress: Progress = silent,
) -> Launch:
    """Start the home's node unless it runs, and return once it is ready.

    The version and the port default to those of the last start; a port that has been taken since
    gives way to a free one. `settings` are added to the node's opensearch.yml.
    """
    _require_extra()
    version = version or os.environ.get("ES_KEYPHRASE_OPENSEARCH")
    version = full_version(version) if version else None
    megabytes = capacity.heap_megabytes(heap or os.environ.get("ES_KEYPHRASE_HEAP"))
    with _explaining_file_errors(home):
        home.path.mkdir(parents=True, exist_ok=True)
        home.control_lock.touch(mode=0o600)
    with _explaining_file_errors(home), folders.locked(home.control_lock):
        if home.running():
            launch = _known(home)
            if version not in (None, launch["version"]) or port not in (None, launch["port"]):
                raise SettingsError(
                    f"The local node already runs OpenSearch {launch['version']} on port "
                    f"{launch['port']}. Run `es-keyphrase local stop` first."
                )
            return launch if launch["url"] else _await_ready(home, launch, progress)
        last = home.read()
        version = version or (full_version(last["version"]) if last else DEFAULT_VERSION)
        prefix = installed(version, home.path / "cache", progress)
        port = _choose_port(port, last["port"] if last else 0)
        try:
            launch, process = _launch(home, prefix, version, megabytes, port, settings or {})
            return _await_ready(home, launch, progress, process)
        except BaseException:
            _end(home)
            raise


def stop(home: Home) -> bool:
    """Stop the home's node, keeping its data. Return whether it was running."""
    if not home.control_lock.exists():
        return False
    _require_extra()
    with _explaining_file_errors(home), folders.locked(home.control_lock):
        return _end(home)


@contextmanager
def _explaining_file_errors(home: Home) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise ClusterError(capacity.full_disk(home.path)) from error
        raise ClusterError(
            f"Cannot keep the local node's files in {home.path}: {error.strerror or error}. "
            "Set ES_KEYPHRASE_HOME to a folder that you can write to."
        ) from error


def _require_extra() -> None:
    if os.name != "posix":
        raise SettingsError(
            "The local node runs on Linux and macOS. Use WSL, the compose file in docker/, "
            "or a cluster of your own as `url=`."
        )
    if not (find_spec("rattler") and find_spec("psutil")):
        raise SettingsError(
            "The local node needs the `local` extra. In the project's folder, run: "
            'pip install ".[local]"'
        )


def _choose_port(wanted: int | None, last: int) -> int:
    """Return the port to bind; 0 leaves the choice of a free one to the node."""
    try:
        socket.create_server((_HOST, wanted or last)).close()
    except OSError as error:
        if wanted:
            raise SettingsError(
                f"Port {wanted} is in use. Give another, or none for a free one."
            ) from error
        return 0
    return wanted or last


def _launch(
    home: Home, prefix: Path, version: str, heap: int, port: int, settings: Mapping[str, Any]
) -> tuple[Launch, subprocess.Popen[bytes]]:
    token = secrets.token_hex(8)
    config = {
        "cluster.name": "es-keyphrase",
        "node.name": "local",
        "discovery.type": "single-node",
        # A nearly full laptop disk would otherwise turn every index read-only.
        "cluster.routing.allocation.disk.threshold_enabled": False,
        **settings,
        "network.host": _HOST,
        "http.port": port,
        # Any web page can post to this machine. Only with CORS on is its origin checked, and then
        # refused, since no page can come from the one that is allowed.
        "http.cors.enabled": True,
        "http.cors.allow-origin": "https://es-keyphrase.invalid",
        "transport.port": 0,
        "node.portsfile": True,
        "path.data": ["${ES_KEYPHRASE_RUN}/data"],
        "path.logs": "${ES_KEYPHRASE_RUN}/logs",
    }
    run = folders.prepare_run(
        home.path, version, {"opensearch.yml": json.dumps(config), "log4j2.properties": _LOGGING}
    )
    program = prefix / "libexec/opensearch"
    command = [
        str(prefix / "lib/jvm/bin/java"),
        _mark(token),
        f"-Xms{heap}m",
        f"-Xmx{heap}m",
        *_JAVA_OPTIONS,
        *_VERSION_OPTIONS[version[0]],
        f"-XX:ErrorFile={run}/logs/crash.log",
        f"-Djava.io.tmpdir={run}/tmp",
        f"-Dopensearch.path.home={program}",
        f"-Dopensearch.path.conf={run}/config",
        *("-cp", "lib/*", "org.opensearch.bootstrap.OpenSearch"),
    ]
    launch = Launch(format=LAUNCH_FORMAT, version=version, pid=0, token=token, port=port, url=None)
    home.write(launch)
    with folders.locked(home.life_lock) as life, folders.open_private(home.log, "wb") as log:
        process = subprocess.Popen(
            command,
            cwd=program,
            # Nothing of the caller's: it may hold secrets, or options meant for another Java.
            env={"LC_ALL": "C.UTF-8", "PATH": os.defpath, "ES_KEYPHRASE_RUN": str(run)},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            pass_fds=[life.fileno()],
            start_new_session=True,
            umask=0o077,
            **folders.account(),
        )
        launch["pid"] = process.pid
        home.write(launch)
    threading.Thread(target=process.wait, daemon=True).start()  # leaves no zombie behind
    return launch, process


def _mark(token: str) -> str:
    return f"-Des_keyphrase.node={token}"


def _await_ready(
    home: Home, launch: Launch, progress: Progress, process: subprocess.Popen[bytes] | None = None
) -> Launch:
    ports = folders.run_folder(home.path, launch["version"]) / "logs/http.ports"
    deadline = time.monotonic() + _START_SECONDS
    while not ports.exists():
        if not home.running() or time.monotonic() > deadline:
            raise _failure(home, process)
        progress("Starting OpenSearch", 0, None)
        time.sleep(_POLL_SECONDS)
    port = int(ports.read_text(encoding="utf-8").split()[0].rpartition(":")[2])
    with closing(http.client.HTTPConnection(_HOST, port, timeout=_START_SECONDS)) as connection:
        try:
            connection.request(
                "GET", f"/_cluster/health?wait_for_status=yellow&timeout={_RED_SECONDS}s"
            )
            status = json.load(connection.getresponse())["status"]
        except (OSError, http.client.HTTPException, ValueError, KeyError) as error:
            raise _failure(home, process) from error
    if status not in ("green", "yellow"):
        logging.getLogger("es_keyphrase").warning(
            "Some of the local node's indices have not opened. See %s.", home.log
        )
    launch["port"], launch["url"] = port, f"http://{_HOST}:{port}"
    home.write(launch)
    return launch


def _failure(home: Home, process: subprocess.Popen[bytes] | None) -> ClusterError:
    log = home.log.read_text(encoding="utf-8", errors="replace")
    was_killed = bool(process and not home.running() and process.wait() == -signal.SIGKILL)
    if shortage := capacity.shortage(home.path, log, was_killed):
        return ClusterError(f"The local node did not start. {shortage} Its log is {home.log}.")
    telling = re.compile(r"\S.*(Exception|Error|[Cc]ould not)")
    causes = list(filter(telling.match, log.splitlines()))
    cause = f": {causes[-1][:300].rstrip('.')}" if causes else ""
    return ClusterError(f"The local node did not start{cause}. Its log is {home.log}.")


def _known(home: Home) -> Launch:
    launch = home.read()
    if launch is None or not launch["pid"]:
        raise _stranger(home)
    return launch


def _stranger(home: Home) -> ClusterError:
    return ClusterError(
        f"A node runs from {home.path}, but not as the process on record, so it was left alone. "
        f"Stop it where it was started, or end the process that has {home.life_lock} open."
    )


def _end(home: Home) -> bool:
    import psutil

    was_running = home.running()
    if was_running:
        launch = _known(home)
        # The lock shows that a node lives; the mark, that this pid is that node.
        with suppress(psutil.NoSuchProcess, psutil.AccessDenied):
            process = psutil.Process(launch["pid"])
            if _mark(launch["token"]) in process.cmdline():
                process.terminate()
                if not _await_end(home, _STOP_SECONDS):
                    process.kill()
        if not _await_end(home, 5):
            raise _stranger(home)
    folders.bring_back(home.path)
    return was_running


def _await_end(home: Home, seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while home.running() and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
    return not home.running()
