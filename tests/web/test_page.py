"""The page, in headless Chromium."""

import re

import pytest
from playwright.sync_api import expect, sync_playwright

import es_keyphrase

TOKEN = "0123456789abcdef"
MARKUP = '<img src=x onerror="document.title=1"> 😀 <b>bold</b> swollen ankle AND (x:* OR "y'
LABEL = "<i>odd</i> & co/1"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def url(serving, cluster, letters, module_index_name):
    odd = [{"id": f"<u>{n}</u>", "text": MARKUP, "labels": [LABEL]} for n in range(2)]
    plain = [{"id": f"p{n}", "text": "Mild asthma.", "labels": ["lung"]} for n in range(2)]
    es_keyphrase.index(cluster, module_index_name, odd + plain)
    with serving(letters, module_index_name, ES_KEYPHRASE_TOKEN=TOKEN) as address:
        yield address


@pytest.fixture(scope="module")
def browser(chromium):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def page(browser, url):
    """The page, signed in. It must raise no error and ask no other server for anything."""
    faults = []
    with browser.new_context() as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("request", lambda sent: sent.url.startswith(url) or faults.append(sent.url))
        page.goto(url)
        expect(page.get_by_label("Token")).to_be_focused()
        page.keyboard.type(TOKEN + "\n")
        expect(phrase_box(page)).to_be_focused()
        yield page
    assert faults == []


def phrase_box(page):
    return page.get_by_role("combobox", name="Phrase", exact=True)


def records(page, name="Records"):
    return page.get_by_role("list", name=name, exact=True).get_by_role("listitem")


def tab_to(page, target):
    """Reach a control with the Tab key alone."""
    expect(target).to_be_visible()
    for _ in range(80):
        if target.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    pytest.fail("The keyboard cannot reach this control.")


def read(page, text):
    page.get_by_role("tab", name="Read a text").click()
    page.get_by_label("Text", exact=True).fill(text)
    page.get_by_role("button", name="Read").click()


def test_searching_with_type_ahead_and_facets(page):
    phrase_box(page).fill("chest p")
    page.get_by_role("option", name=re.compile(r"^chest pain\s*\d")).click()
    expect(records(page)).to_have_count(8)
    expect(records(page).first.locator("mark").first).to_have_text("chest pain")

    page.get_by_role("button", name="486 Pneumonia").click()
    expect(records(page).get_by_role("heading")).to_have_text(["letter-56", "letter-59"])

    page.get_by_role("button", name="Remove the filter 486").click()
    expect(records(page)).to_have_count(8)

    page.get_by_text("More options").click()
    page.get_by_label("None of these").fill("no chest pain; troponin")
    page.get_by_role("button", name="Search").click()
    expect(records(page).get_by_role("heading")).to_have_text(["letter-75", "letter-48"])

    page.get_by_role("button", name="Similar records to letter-48").click()
    expect(page.get_by_role("status")).to_have_text("10 records like letter-48")


def test_searching_in_greek_by_keyboard(page):
    page.keyboard.type("ΑΛΓ")
    expect(page.get_by_role("listbox").get_by_role("option").first).to_contain_text("άλγος")
    page.keyboard.press("ArrowDown")
    expect(phrase_box(page)).to_have_attribute("aria-activedescendant", "suggestion-0")
    page.keyboard.press("Enter")
    expect(phrase_box(page)).to_have_value(re.compile("^άλγος"))
    phrase_box(page).fill("άλγος")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_have_text("1 to 10 of 11 records")

    tab_to(page, page.get_by_role("button", name="Next"))
    page.keyboard.press("Enter")
    expect(records(page)).to_have_count(1)

    tab_to(page, page.get_by_role("button", name="122.8"))
    page.keyboard.press("Space")
    expect(page.get_by_role("status")).to_have_text("2 records")
    expect(page.get_by_role("button", pressed=True)).to_contain_text("122.8")


def test_reading_a_greek_text_by_keyboard(page):
    text = "Προσήλθε με ζωστηροειδές άλγος. Η αμυλάση ορού ήταν αυξημένη: οξεία παγκρεατίτιδα."
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("ArrowRight")
    tab_to(page, page.get_by_label("Text", exact=True))
    page.keyboard.insert_text(text)
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")

    expect(records(page, "Labels").first).to_have_text(
        re.compile(r"577.0 Acute pancreatitis>?\d+%")
    )
    expect(page.locator("#marked")).to_have_text(text)
    expect(page.locator("#marked mark").filter(has_text="παγκρεατίτιδα")).to_have_count(1)
    expect(records(page, "Nearest records").filter(has_text="577.0").first).to_be_visible()

    tab_to(page, page.get_by_role("button", name="οξεία παγκρεατίτιδα", exact=True))
    page.keyboard.press("Enter")
    expect(records(page)).to_have_count(3)


def test_a_text_with_no_evidence_gets_no_label(page):
    read(page, "qzxv wkjh")

    expect(page.locator("#labels-note")).to_contain_text("No label")
    expect(records(page, "Labels")).to_have_count(0)


def test_browsing_a_class_by_keyboard(page):
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("End")
    tab_to(page, page.get_by_label("Class", exact=True))
    page.keyboard.press("ArrowDown")

    bars = records(page, "122.8 Echinococcosis of liver")
    expect(bars.nth(5)).to_be_visible()
    widths = bars.locator(".fill").evaluate_all("bars => bars.map(bar => bar.offsetWidth)")
    assert min(widths) < max(widths)

    tab_to(page, page.get_by_role("button", name="albendazole", exact=True))
    page.keyboard.press("Enter")
    expect(records(page).first.locator("mark")).to_have_text(re.compile("albendazole", re.I))


def test_markup_and_query_syntax_stay_text(page, module_index_name):
    page.get_by_label("Index").select_option(module_index_name)
    expect(page.get_by_role("contentinfo")).to_contain_text("2 labels")

    phrase_box(page).fill('swollen ankle AND (x:* OR "y')
    phrase_box(page).press("Enter")
    expect(records(page).get_by_role("heading")).to_have_text(["<u>0</u>", "<u>1</u>"])
    expect(records(page).first).to_contain_text(MARKUP)
    expect(records(page).first.locator("mark")).to_have_text('swollen ankle AND (x:* OR "y')

    read(page, MARKUP)
    expect(records(page, "Labels").first).to_contain_text(LABEL)
    expect(page.locator("#marked")).to_have_text(MARKUP)

    page.get_by_role("tab", name="Classes").click()
    expect(records(page, LABEL).first).to_be_visible()
    expect(page.locator("main :is(img, b, i, u)")).to_have_count(0)
    expect(page).to_have_title("Key phrases")


def test_a_refusal_is_shown(page):
    phrase_box(page).fill("pain " * 60)
    phrase_box(page).press("Enter")

    expect(page.get_by_role("alert")).to_contain_text("more than 50 words")


def test_every_tab_fits_a_phone(page):
    def overflow():
        return page.evaluate("document.documentElement.scrollWidth - innerWidth")

    page.set_viewport_size({"width": 320, "height": 640})
    phrase_box(page).fill("κύστη")
    phrase_box(page).press("Enter")
    expect(records(page).first).to_be_visible()
    assert overflow() <= 0

    read(page, "ηπατοκυτταρικό καρκίνωμα " + "x" * 200)
    expect(records(page, "Labels").first).to_be_visible()
    assert overflow() <= 0

    page.get_by_role("tab", name="Classes").click()
    expect(page.locator("#chart li").first).to_be_visible()
    assert overflow() <= 0


def test_the_printed_link_signs_in_and_leaves_no_token_in_the_address(browser, url):
    with browser.new_context() as context:
        page = context.new_page()

        page.goto(f"{url}#token={TOKEN}")

        expect(phrase_box(page)).to_be_focused()
        assert page.url == url
