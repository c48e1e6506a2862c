"""Fixtures for the command line, which these tests run in their own process where they can."""

from functools import partial

import pytest
from harness.command import invoke


@pytest.fixture
def here(node_url):
    """Run a command against the server under test."""
    return partial(invoke, env={"ES_KEYPHRASE_URL": node_url})
