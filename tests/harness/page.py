"""A browser tab on the page, and the cluster behind it, as the page's tests use them."""

import math
import threading
from contextlib import contextmanager
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from .faults import answer

TOKEN = "0123456789abcdef"

# No test waits for this time to pass, unless it fails.
PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)


class Tab:
    """A Playwright page, with names for the parts that many tests look at."""

    def __init__(self, page, url, index):
        self.page, self.url, self.index = page, url, index
        self.keyboard = page.keyboard
        self.phrase = page.get_by_role("combobox", name="Phrase", exact=True)
        self.summary = page.get_by_role("region", name="Results").get_by_role("status")
        self.working = page.locator(".working:visible")
        self.problem = page.get_by_role("alert")

    def open(self, **address):
        self.page.goto(f"{self.url}#{urlencode({'index': self.index, **address}, doseq=True)}")

    def link(self, name, **options):
        return self.page.get_by_role("link", name=name, **options)

    def button(self, name, **options):
        return self.page.get_by_role("button", name=name, **options)

    def items(self, name):
        return self.page.get_by_role("list", name=name, exact=True).locator("> li")

    def ids(self, name="Records"):
        return self.items(name).get_by_role("heading")

    def read(self, text):
        self.open(view="text")
        self.page.get_by_label("Text", exact=True).fill(text)
        self.button("Read").click()

    def tab_to(self, target):
        """Reach a control with the Tab key alone."""
        expect(target).to_be_visible()
        for _ in range(80):
            if target.evaluate("element => element === document.activeElement"):
                return
            self.keyboard.press("Tab")
        pytest.fail("The keyboard cannot reach this control.")


@contextmanager
def _faulty(proxy, pattern, fault):
    rule = proxy.on(pattern, fault, times=math.inf)
    try:
        yield
    finally:
        rule.times = 0


def failing(proxy, pattern="/_m?search"):
    """Inside this block, the cluster fails the requests that match."""
    return _faulty(proxy, pattern, answer(500))


@contextmanager
def stalled(proxy, pattern="/_m?search"):
    """The cluster answers the requests that match only when this block ends."""
    ended = threading.Event()
    try:
        with _faulty(proxy, pattern, lambda request: ended.wait() and request.forward()):
            yield
    finally:
        ended.set()
