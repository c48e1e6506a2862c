"""Searching, and the records that a search opens."""

import re

from playwright.sync_api import expect


def records(number):
    return re.compile(rf"(^| of ){number} records?$")


def number_on(control):
    return int(control.locator(".number").inner_text().split()[0])


def test_searching_in_greek_by_keyboard(tab):
    tab.open(view="search")
    expect(tab.phrase).to_be_focused()
    tab.keyboard.type("ΟΞΕΙΑ ΠΑ")
    option = tab.page.get_by_role("option", name="οξεία παγκρεατίτιδα")
    promised = number_on(option)
    tab.keyboard.press("ArrowDown")
    tab.keyboard.press("Enter")
    expect(tab.phrase).to_have_value("οξεία παγκρεατίτιδα")
    expect(tab.summary).to_have_text(records(promised))

    tab.keyboard.press("ControlOrMeta+a")
    tab.keyboard.type("ΑΛΓΟΣ\n")
    expect(tab.summary).to_have_text("1 to 10 of 11 records")

    tab.tab_to(tab.link("Next"))
    tab.keyboard.press("Enter")
    expect(tab.summary).to_have_text("11 to 11 of 11 records")

    tab.tab_to(tab.link("122.8"))
    tab.keyboard.press("Enter")
    expect(tab.summary).to_have_text("2 records")


def test_a_picked_suggestion_outlasts_newer_ones(tab):
    options = tab.page.get_by_role("listbox").get_by_role("option")
    tab.open(view="search")
    tab.phrase.fill("ch")
    expect(options.nth(1)).to_be_visible()
    picked = options.nth(1).locator("bdi").inner_text()
    held = []
    tab.page.route("**/suggest", lambda route: held.append(route))

    with tab.page.expect_request("**/suggest"):
        tab.keyboard.type("emo")
    tab.keyboard.press("ArrowDown")
    tab.keyboard.press("ArrowDown")
    with tab.page.expect_request_finished(lambda sent: sent.url.endswith("/suggest")):
        tab.page.unroute("**/suggest")
    tab.keyboard.press("Enter")

    expect(tab.phrase).to_have_value(picked)


def test_mentions_narrow_the_hits_and_the_suggestions_counts(tab):
    marks = tab.items("Records").locator("mark")
    tab.open(view="search", phrase="chest pain")
    expect(tab.summary).to_have_text("8 records")
    expect(marks.and_(tab.page.get_by_title("A negated mention")).first).to_be_visible()

    tab.page.get_by_label("Affirmed").check()
    expect(tab.summary).to_have_text(records("[1-7]"))
    expect(tab.page.get_by_title("A negated mention")).to_have_count(0)

    tab.page.get_by_label("Negated", exact=True).check()
    tab.phrase.fill("chest p")
    option = tab.page.get_by_role("option", name=re.compile(r"^chest pain \d"))
    promised = number_on(option)
    option.click()
    expect(tab.summary).to_have_text(records(promised))
    expect(marks.first).to_have_attribute("title", "A negated mention")
    assert promised < 8


def test_each_facet_value_gives_what_its_count_said(tab, paired):
    tab.open(index=paired, view="search")
    for facet in ("Labels", "Labels", "Key phrases"):
        value = tab.items(facet).locator("a[aria-current=false]").first
        promised = number_on(value)
        value.click()
        expect(tab.summary).to_have_text(records(promised))
        if promised < 2:  # a phrase is listed only if several records share it
            tab.link("Remove the filter").last.click()

    tab.open(view="search", phrase="chest pain", with_labels="486")
    expect(tab.ids()).to_have_text(["letter-56", "letter-59"])
    tab.link("Remove the filter Label: 486 Pneumonia").click()
    expect(tab.summary).to_have_text("8 records")


def test_paging_ends_on_the_last_page(tab):
    tab.open(view="search", phrase="άλγος")
    tab.link("Next").dblclick()
    expect(tab.summary).to_have_text("11 to 11 of 11 records")

    tab.open(view="search", phrase="άλγος", page=999_999)
    expect(tab.page).to_have_url(re.compile("page=2$"))
    expect(tab.summary).to_have_text("11 to 11 of 11 records")


def test_folded_options_are_shown_and_a_wrong_window_is_named(tab):
    more, window = tab.page.get_by_text("More options"), tab.page.get_by_label("Window, in words")
    tab.open(view="search", phrase="chest pain")
    more.click()
    tab.page.get_by_label("None of these").fill("no chest pain; troponin")
    window.fill("0")
    more.click()
    expect(more).to_contain_text("2 in use")

    tab.phrase.press("Enter")
    expect(tab.problem).to_contain_text("1 or more")
    expect(window).to_be_focused()

    window.fill("3")
    window.press("Enter")
    expect(tab.ids()).to_have_text(["letter-75", "letter-48"])
    expect(tab.items("Filters in use")).to_contain_text(["no chest pain; troponin", "Window: 3"])


def test_a_refusal_and_a_search_with_no_word_are_explained(tab):
    tab.open(view="search", phrase="pain " * 60)
    expect(tab.problem).to_contain_text("more than 50 words")

    tab.open(view="search", phrase="of the")
    expect(tab.summary).to_have_text("No word to search for in: of the")


def test_a_hit_shows_its_title_once_with_any_match_marked(tab):
    hit = tab.items("Records").filter(has_text="letter-01")
    tab.open(view="search", phrase="aid worker")
    expect(hit.get_by_text("Profuse diarrhoea after travel")).to_have_count(1)

    tab.open(view="search", phrase="after travel")
    expect(hit.locator(".hit-title mark")).to_contain_text("travel")
    expect(hit.get_by_text("Profuse diarrhoea")).to_have_count(1)


def test_a_hit_opens_whole_with_a_way_on_and_back(tab, es, letters):
    text = tab.page.get_by_role("article")
    tab.open(view="search", phrase="άλγος")
    tenth = tab.ids().nth(9).inner_text()

    tab.items("Records").nth(9).click()
    expect(text).to_contain_text(es.get(index=letters, id=tenth)["_source"]["text"])
    expect(text.locator("mark").first).to_have_text(re.compile("άλγ", re.I))
    tab.button("Go to the next mark").click()
    expect(text.locator("mark.shown")).to_be_in_viewport()

    tab.link("Next").click()
    expect(tab.page.get_by_role("navigation", name="Records")).to_contain_text("11 of 11")
    similar = tab.ids("Similar records").first.inner_text()
    tab.link(similar).click()
    expect(tab.page.get_by_role("heading", name=f"Record {similar}")).to_be_focused()
    expect(text.locator("mark").first).to_be_visible()

    tab.page.go_back()
    tab.link("Previous").click()
    tab.link("Back to the results").click()
    expect(tab.summary).to_have_text("1 to 10 of 11 records")
    expect(tab.link(tenth)).to_be_focused()
