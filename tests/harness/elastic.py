"""Elasticsearch itself, from Elastic's minimal distribution, on loopback and with security on."""

import json
import os
import secrets
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import es_keyphrase
from es_keyphrase.localnode.folders import account

from . import tools

OPEN_ROLE = "kptest"
"""The role of a request without credentials. It has no rights until a test grants some."""

_START_SECONDS = 300
_SETTINGS = {
    "discovery.type": "single-node",
    "network.host": "127.0.0.1",
    "http.port": 0,
    "transport.port": 0,
    "node.portsfile": True,
    "cluster.routing.allocation.disk.threshold_enabled": False,
    "xpack.security.enabled": True,
    "xpack.security.autoconfiguration.enabled": False,
    # This distribution cannot store users or roles, so a test writes this role to roles.yml.
    "xpack.security.authc.anonymous.roles": OPEN_ROLE,
    "resource.reload.interval.high": "200ms",
}


@contextmanager
def running(version):
    """Start a node in a folder that is deleted afterwards, and give its superuser's URL."""
    with tempfile.TemporaryDirectory(prefix="elasticsearch-") as name:
        folder, password = Path(name), secrets.token_hex(12)
        home = tools.elasticsearch(version, folder)
        (home / "config/elasticsearch.yml").write_text(json.dumps(_SETTINGS))
        (folder / "tmp").mkdir()
        _hand_over(folder, home)
        env = {
            "PATH": os.defpath,
            "LC_ALL": "C.UTF-8",
            "ES_JAVA_HOME": str(tools.jdk()),
            "ES_TMPDIR": str(folder / "tmp"),
            "ES_JAVA_OPTS": "-Xms1g -Xmx1g -XX:TieredStopAtLevel=1",
        }
        how = {"cwd": home, "env": env, **account()}
        keep_password = [home / "bin/elasticsearch-keystore", "add", "-xf", "bootstrap.password"]
        subprocess.run(keep_password, input=password.encode(), check=True, **how)
        log = folder / "node.log"
        with (
            log.open("wb") as out,
            subprocess.Popen(home / "bin/elasticsearch", stdout=out, stderr=out, **how) as node,
        ):
            try:
                url = f"http://elastic:{password}@127.0.0.1:{_port(home, node, log)}"
                health = {"wait_for_status": "yellow", "timeout": "50s"}
                es_keyphrase.connect(url).patient().call("GET", "/_cluster/health", params=health)
                yield url
            finally:
                node.terminate()


def _hand_over(folder, home):
    """Give the files to the account that runs the node, with the modes that unpacking lost."""
    for script in (home / "bin").iterdir():
        script.chmod(0o755)
    if owner := account():
        for path in (folder, *folder.rglob("*")):
            os.chown(path, owner["user"], owner["group"])


def _port(home, node, log):
    ports = home / "logs/http.ports"
    deadline = time.monotonic() + _START_SECONDS
    while not ports.exists():
        if node.poll() is not None or time.monotonic() > deadline:
            raise RuntimeError(f"Elasticsearch did not start:\n{log.read_text()[-3000:]}")
        time.sleep(0.1)
    return int(ports.read_text().split()[0].rpartition(":")[2])
