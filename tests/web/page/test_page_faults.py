"""With a slow or a failing cluster, what is on screen still belongs to the controls."""

import pytest
from harness.page import failing, stalled
from playwright.sync_api import expect

# How each view is opened, and a list that it fills with the cluster's answer.
VIEWS = {
    "overview": (lambda tab: tab.open(), "Key phrases"),
    "search": (lambda tab: tab.open(view="search", phrase="cyst"), "Records"),
    "record": (lambda tab: tab.open(view="text", record="letter-10"), "Similar records"),
    "text": (lambda tab: tab.read("A hydatid cyst of the liver."), "Nearest records"),
    "classes": (lambda tab: tab.open(view="classes", label="122.8"), "Key phrases"),
    "review": (lambda tab: tab.open(view="review"), "Labels"),
    "curation": (lambda tab: tab.open(view="review", part="curation"), "Abbreviations"),
}


@pytest.mark.parametrize("view", VIEWS)
def test_a_view_shows_a_failure_then_its_work_then_the_answer(tab, proxy, desk, view):
    visit, name = VIEWS[view]
    tab.index = desk
    tab.open(view="text")
    expect(tab.button("Read")).to_be_visible()

    with failing(proxy):
        visit(tab)
        expect(tab.problem.first).to_contain_text("injected")
        expect(tab.working).to_have_count(0)
    with stalled(proxy):
        tab.button("Try again").first.click()
        expect(tab.working.first).to_be_visible()
        expect(tab.problem).to_have_count(0)
        expect(tab.items(name)).to_have_count(0)

    expect(tab.items(name).first).to_be_visible()
    expect(tab.working.or_(tab.problem)).to_have_count(0)


def test_a_failed_page_turn_is_retried_with_its_page_and_filter(tab, proxy):
    tab.open(view="search", phrase="άλγος", none_of="zebra")
    expect(tab.summary).to_have_text("1 to 10 of 11 records")

    with failing(proxy):
        tab.link("Next").click()
        expect(tab.problem).to_be_visible()
        expect(tab.items("Records")).to_have_count(0)
    tab.button("Try again").click()

    expect(tab.summary).to_have_text("11 to 11 of 11 records")
    expect(tab.items("Filters in use")).to_contain_text(["zebra"])


def test_no_old_answer_stands_under_a_new_class_or_index(tab, proxy, odd):
    tab.open(view="classes", label="122.8")
    expect(tab.items("Key phrases").first).to_be_visible()

    with stalled(proxy):
        tab.link("486 Pneumonia").click()
        expect(tab.page.get_by_role("heading", name="486 Pneumonia")).to_be_visible()
        expect(tab.working).to_be_visible()
        expect(tab.items("Key phrases")).to_have_count(0)

        tab.page.get_by_label("Index").select_option(odd)
        expect(tab.page.get_by_text("Pneumonia")).to_have_count(0)
        expect(tab.working).to_be_visible()

    expect(tab.link("Show its 2 records")).to_be_visible()


def test_a_slow_search_does_not_replace_a_later_one(tab, proxy, letters, odd):
    tab.open(view="text")
    expect(tab.button("Read")).to_be_visible()

    with stalled(proxy, f"/{letters}/_search"):
        tab.open(view="search", phrase="asthma")
        expect(tab.summary).to_have_text("Searching…")
        with tab.page.expect_event("requestfailed"):  # the page gives the slow one up
            tab.open(index=odd, view="search", phrase="asthma")
        expect(tab.ids()).to_have_text(["p0", "p1"])

    expect(tab.ids()).to_have_text(["p0", "p1"])


def test_a_server_that_has_gone_is_told_from_a_failing_cluster(tab):
    tab.open()
    expect(tab.link("77 records")).to_be_visible()

    tab.page.route("**/api/**", lambda route: route.abort())
    tab.link("Search").click()
    expect(tab.problem).to_contain_text("The server did not answer")
    tab.page.unroute("**/api/**")
    tab.button("Try again").click()

    expect(tab.summary).to_have_text("1 to 10 of 77 records")
