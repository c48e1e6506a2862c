"""Fixtures for the REST API and the page."""

import os
import subprocess
from contextlib import contextmanager

import pytest
from harness.command import COMMAND


@pytest.fixture(scope="session")
def serving(node_url):
    """Run `es-keyphrase serve` on a free port for a `with` block, which gets its URL."""

    @contextmanager
    def serve(*arguments, log=None, **environment):
        with subprocess.Popen(
            [*COMMAND, "serve", "--port", "0", *arguments],
            env={**os.environ, "ES_KEYPHRASE_URL": node_url, **environment},
            stdout=subprocess.PIPE,
            stderr=log,
            text=True,
        ) as server:
            try:
                url = server.stdout.readline().strip()
                assert url, "The server did not start."
                yield url
            finally:
                server.terminate()

    return serve
