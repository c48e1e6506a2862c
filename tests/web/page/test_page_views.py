"""The overview, the classes and a pasted text; and what holds for every view."""

import re

from playwright.sync_api import expect

import es_keyphrase

from .conftest import MARKUP, TWO_CASES

GREEK = "Προσήλθε με ζωστηροειδές άλγος. Η αμυλάση ορού ήταν αυξημένη: οξεία παγκρεατίτιδα."


def test_the_overview_leads_to_as_many_records_as_it_says(tab):
    tab.open()
    expect(tab.link("77 records")).to_be_visible()
    for chart in ("Key phrases", "Keywords"):
        bar = tab.items(chart).get_by_role("link").first
        promised = bar.locator(".number").inner_text()
        bar.click()
        expect(tab.summary).to_have_text(re.compile(rf"(^| of ){promised} records$"))
        tab.page.go_back()


def test_a_class_is_found_by_name_and_shows_its_phrases(tab):
    tab.open(view="classes")
    tab.tab_to(tab.page.get_by_label("Find a class"))
    tab.keyboard.type("LIVER echino\n")
    expect(tab.page.get_by_role("heading", name="122.8 Echinococcosis of liver")).to_be_visible()

    bar = tab.items("Key phrases").get_by_role("link", name="hydatid cyst").first
    promised = int(bar.locator(".number").inner_text())
    bar.click()
    expect(tab.items("Records").filter(has_text="122.8")).to_have_count(promised)


def test_one_label_is_found_among_tens_of_thousands(tab, letters):
    classes = [{"label": f"C{n}", "name": f"Κατηγορία {n}"} for n in range(50_000)]
    about = {"index": letters, "version": "1", "classes": classes, "can_label": True}
    tab.page.route(f"**/indices/{letters}", lambda route: route.fulfill(json=about))
    options, field = tab.page.get_by_role("listbox").get_by_role("option"), "Find a class"
    tab.open(view="classes")

    tab.page.get_by_label(field).fill("c4")
    expect(options.first).to_have_text("C4 Κατηγορία 4")
    expect(options).to_have_count(8)
    tab.page.get_by_label(field).fill("49999 ΚΑΤΗΓΟΡΙΑ")
    expect(options).to_have_text(["C49999 Κατηγορία 49999"])
    tab.page.get_by_label(field).fill("zebra")
    expect(tab.page.get_by_text("No label has this code or name.")).to_be_visible()


def test_reading_a_greek_text_by_keyboard(tab):
    text, label = tab.page.get_by_role("region", name="Your text"), tab.items("Labels").first
    tab.open(view="text")
    expect(tab.page.get_by_label("Text", exact=True)).to_be_focused()
    tab.keyboard.insert_text(GREEK)
    tab.keyboard.press("Control+Enter")

    expect(label.get_by_role("button")).to_have_text(re.compile(r"577.0 Acute pancreatitis >?\d+%"))
    expect(text).to_have_text(GREEK)
    expect(text.locator("mark").filter(has_text="παγκρεατίτιδα")).to_have_count(1)
    expect(tab.items("Nearest records").filter(has_text="577.0").first).to_be_visible()

    tab.tab_to(label.get_by_role("link").first)
    tab.keyboard.press("Enter")
    expect(tab.page.get_by_role("article").locator("mark").first).to_be_visible()
    tab.link("Back to the text").click()

    tab.tab_to(tab.link("οξεία παγκρεατίτιδα", exact=True))
    tab.keyboard.press("Enter")
    expect(tab.items("Records")).to_have_count(3)


def test_each_label_shows_its_own_evidence(tab, cluster, paired):
    labels = es_keyphrase.classify(cluster, paired, TWO_CASES)["labels"]
    marks = tab.page.get_by_role("region", name="Your text").locator("mark")
    tab.index = paired
    tab.read(TWO_CASES)

    assert len(labels) == 2
    for n, label in enumerate(labels):
        shown = tab.items("Labels").nth(n)
        shown.get_by_role("button").click()
        phrases = shown.get_by_role("list", name="Its phrases").locator("bdi")
        expect(phrases).to_have_text([phrase["text"] for phrase in label["phrases"]])
        expect(shown.get_by_role("link")).to_have_text([it["id"] for it in label["neighbours"]])
        expect(marks.filter(has_text="albendazole")).to_have_count(int(label["label"] == "122.8"))


def test_a_text_with_no_evidence_gets_no_label_and_can_be_edited(tab):
    tab.read("qzxv wkjh")
    expect(tab.page.get_by_text("No label:")).to_be_visible()

    tab.button("Edit").click()
    expect(tab.page.get_by_label("Text", exact=True)).to_have_value("qzxv wkjh")
    expect(tab.page.get_by_text("No label:")).to_have_count(0)


def test_a_text_on_another_subject_is_called_that(tab):
    tab.read(
        "The striker scored twice in the second half, and the visiting team won the league after "
        "a long season. Supporters sang outside the stadium at home until midnight."
    )

    expect(tab.page.get_by_text("No label:")).to_contain_text("another subject")


def test_markup_and_query_syntax_stay_text(tab, odd):
    def shows(text):
        expect(tab.page.get_by_text(text).locator("visible=true").first).to_be_visible()
        expect(tab.working).to_have_count(0)
        expect(tab.page.locator("main :is(img, b, i, u)")).to_have_count(0)

    tab.index = odd
    tab.open(view="search", phrase='swollen ankle AND (x:* OR "y', with_labels="<i>&#/1</i>")
    expect(tab.ids()).to_have_text(["<u>0</u>", "<u>1</u>"])
    expect(tab.items("Records").first.locator("mark")).to_have_text('swollen ankle AND (x:* OR "y')
    shows(MARKUP)
    shows("<b>A title</b>")
    tab.link("<u>0</u>").click()
    expect(tab.page.get_by_role("article")).to_contain_text(MARKUP)
    shows("Record <u>0</u>")
    tab.link("Overview").click()
    tab.items("Labels").get_by_role("link", name="<i>&#/1</i>").click()
    shows("Show its 2 records")
    tab.read(MARKUP)
    shows(MARKUP)
    tab.open(view="review", only="unlabelled")
    shows("<u>2</u>")
    expect(tab.page).to_have_title(f"Review · {odd} · Key phrases")


def test_every_view_fits_a_phone_and_keeps_its_parts_in_reach(tab, desk):
    def fits(part):
        expect(part).to_be_visible()
        expect(tab.working).to_have_count(0)
        assert tab.page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        assert part.evaluate("part => part.getBoundingClientRect().top + scrollY") < 2 * 640

    tab.page.set_viewport_size({"width": 320, "height": 640})
    tab.open()
    fits(tab.items("Key phrases").first)
    tab.open(view="classes")
    fits(tab.items("Key phrases").first)
    tab.open(view="search")
    tab.button("Narrow the results").click()
    fits(tab.items("Labels").first)
    tab.items("Records").first.click()
    tab.button("Similar records").click()
    expect(tab.items("Keywords").first).to_be_in_viewport()
    fits(tab.page.get_by_role("article"))
    tab.read(f"{GREEK}\n" * 200 + "x" * 200)
    fits(tab.items("Nearest records").first)
    tab.open(index=desk, view="review")
    fits(tab.button("Skip"))
