"""One server, with a proxy between it and the cluster, and one browser."""

import json
from importlib.resources import files

import pytest
from harness.faults import FaultProxy
from harness.page import PATIENCE_MS, TOKEN, Tab
from playwright.sync_api import sync_playwright

import es_keyphrase

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
SAMPLE = files("es_keyphrase") / "sample"
LETTERS = list(map(json.loads, (SAMPLE / "letters.jsonl").read_bytes().splitlines()))
MARKUP = '<img src=x onerror="document.title=1"> 😀 <b>bold</b> swollen ankle AND (x:* OR "y'
TWO_CASES = (
    "Ultrasound showed a hydatid cyst of the liver with daughter cysts, and albendazole was "
    "started. She also has pneumonia, with a productive cough and consolidation on the X-ray."
)


@pytest.fixture(scope="package")
def odd(cluster, letters):
    """An index with markup in its ids, texts and labels. Its name has it deleted with `letters`."""
    marked_up = [
        {"id": f"<u>{n}</u>", "title": "<b>A title</b>", "text": MARKUP, "labels": ["<i>&#/1</i>"]}
        for n in range(2)
    ]
    plain = [{"id": f"p{n}", "text": "Mild asthma.", "labels": ["lung"]} for n in range(2)]
    unlabelled = [{"id": "<u>2</u>", "text": MARKUP}]
    es_keyphrase.index(cluster, f"{letters}-odd", marked_up + plain + unlabelled)
    return f"{letters}-odd"


@pytest.fixture(scope="package")
def desk(cluster, letters):
    """An index that tests may write to: the sample, with every third letter unlabelled."""
    records = [
        {"id": row["id"], "text": row["text"], "labels": row.get("labels", []) if n % 3 else []}
        for n, row in enumerate(LETTERS)
    ]
    for n, opening in enumerate(["She has", "We suspect", "He denies", "Scans rule out"]):
        text = f"{opening} deep vein thrombosis (DVT). The DVT risk is {n + 2} points."
        records.append({"id": f"defines-{n}", "text": text, "labels": ["vein"]})
    records.append({"id": "abbreviates", "text": "A DVT after a flight.", "labels": ["vein"]})
    es_keyphrase.index(cluster, f"{letters}-desk", records, label_names=SAMPLE / "label_names.csv")
    return f"{letters}-desk"


@pytest.fixture(scope="package")
def paired(cluster, letters):
    """An index whose records are two letters each, with the labels of both."""
    labelled = [row for row in LETTERS if row.get("labels")]
    records = [
        {"text": f"{one['text']} {other['text']}", "labels": one["labels"] + other["labels"]}
        for apart in (11, 23)
        for one, other in zip(labelled, labelled[apart:] + labelled[:apart], strict=True)
    ]
    es_keyphrase.index(cluster, f"{letters}-paired", [*records, {"id": "two", "text": TWO_CASES}])
    return f"{letters}-paired"


@pytest.fixture(scope="package")
def bare(cluster, letters):
    """An index with the names of its labels, and no labelled record."""
    records = [{"id": row["id"], "text": row["text"]} for row in LETTERS[::4]]
    es_keyphrase.index(cluster, f"{letters}-bare", records, label_names=SAMPLE / "label_names.csv")
    return f"{letters}-bare"


@pytest.fixture(scope="package")
def proxy(node_url):
    with FaultProxy(node_url) as proxy:
        yield proxy


@pytest.fixture(scope="package")
def url(serving, proxy, letters, odd, desk, paired, bare):
    environment = {"ES_KEYPHRASE_URL": proxy.url, "ES_KEYPHRASE_TOKEN": TOKEN}
    with serving(letters, odd, desk, paired, bare, "--review", **environment) as address:
        yield address


@pytest.fixture(scope="package")
def context(chromium):
    with sync_playwright() as playwright:
        # With no graphics card, drawing a spinner takes the processor from the server.
        browser = playwright.chromium.launch(
            executable_path=chromium, args=[*QUIET, "--disable-gpu"]
        )
        context = browser.new_context(reduced_motion="reduce")
        context.set_default_timeout(PATIENCE_MS)
        yield context


@pytest.fixture
def new_tab(context, url, letters):
    """Open tabs. None may raise an error, break the content policy or ask another server."""
    faults = []

    def new_tab(token=TOKEN):
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda said: "Security Policy" in said.text and faults.append(said.text))
        page.on("request", lambda sent: sent.url.startswith(url) or faults.append(sent.url))
        if token:
            page.add_init_script(f"sessionStorage.token ??= {json.dumps(token)}")
        return Tab(page, url, letters)

    yield new_tab
    for page in context.pages:
        page.evaluate("localStorage.clear()")
        page.close()
    assert faults == []


@pytest.fixture
def tab(new_tab):
    return new_tab()
