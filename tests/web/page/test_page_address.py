"""What the address holds, what it must never hold, and the token."""

import re

from harness.page import TOKEN
from playwright.sync_api import expect


def test_reload_back_and_a_shared_link_give_the_same_view(tab, new_tab, desk):
    tab.open(view="search")
    tab.page.get_by_label("Index").select_option(desk)
    tab.phrase.fill("pain")
    tab.phrase.press("Enter")
    tab.page.get_by_label("Affirmed").check()
    tab.link("Next").click()
    expect(tab.summary).to_have_text(re.compile("^11 to"))
    ids, link = tab.ids().all_inner_texts(), tab.page.url

    def shows_it(tab):
        expect(tab.ids()).to_have_text(ids)
        expect(tab.phrase).to_have_value("pain")
        expect(tab.page.get_by_label("Affirmed")).to_be_checked()
        expect(tab.page.get_by_label("Index")).to_have_value(desk)

    tab.page.reload()
    shows_it(tab)
    tab.phrase.fill("cyst")
    tab.phrase.press("Enter")
    expect(tab.items("Records").first).to_contain_text("cyst")
    tab.page.go_back()
    shows_it(tab)
    tab.link("Classes").click()
    tab.link("Search").click()
    shows_it(tab)
    other = new_tab()
    other.page.goto(link)
    shows_it(other)


def test_a_pasted_text_outlasts_a_reload_but_is_in_no_address(tab, new_tab):
    text, urls = "Mrs Quillfeather takes albendazole for a hydatid cyst.", []
    tab.page.on("request", lambda sent: urls.append(sent.url))
    tab.read(text)
    tab.items("Nearest records").first.click()
    tab.page.reload()
    expect(tab.page.get_by_role("article").locator("mark").first).to_be_visible()
    urls.append(tab.page.url)
    tab.page.go_back()
    expect(tab.page.get_by_role("region", name="Your text")).to_have_text(text)

    assert not re.search("quill|albend|hydatid", " ".join([*urls, tab.page.url]), re.I)
    other = new_tab()
    other.page.goto(tab.page.url)
    expect(other.page.get_by_label("Text", exact=True)).to_be_empty()


def test_an_address_that_names_nothing_known_says_so(tab):
    tab.open(view="constructor", page="x")
    expect(tab.link("77 records")).to_be_visible()
    tab.open(record="letter-0")
    expect(tab.problem).to_contain_text("no enriched record with the id 'letter-0'")
    tab.open(index="gone")
    expect(tab.problem).to_contain_text("No such index")
    tab.page.get_by_label("Index").select_option(tab.index)
    expect(tab.link("77 records")).to_be_visible()


def test_the_token_is_asked_for_until_it_is_right_and_again_when_it_changes(new_tab):
    tab = new_tab(token=None)
    field = tab.page.get_by_label("Token")
    tab.open(view="search", phrase="chest pain")
    expect(field).to_be_focused()
    expect(tab.problem).to_have_count(0)

    tab.keyboard.type("κωδικός\n")
    expect(tab.problem).to_contain_text("does not accept that token")
    expect(field).to_be_focused()
    tab.keyboard.type(f"{TOKEN}\n")
    expect(tab.summary).to_have_text("8 records")
    expect(tab.working).to_have_count(0)

    tab.page.evaluate("sessionStorage.token = 'that of an earlier start'")
    tab.link("486 Pneumonia").click()
    expect(field).to_be_focused()
    tab.keyboard.type(f"{TOKEN}\n")
    expect(tab.summary).to_have_text("2 records")
    assert TOKEN not in tab.page.url


def test_the_printed_link_signs_in_and_leaves_no_token_in_the_address(new_tab, url):
    tab = new_tab(token=None)
    tab.page.goto(f"{url}#token={TOKEN}")

    expect(tab.items("Key phrases").first).to_be_visible()
    assert TOKEN not in tab.page.url


def test_a_server_that_only_reads_offers_no_writing(tab):
    tab.page.route("**/api/review", lambda route: route.fulfill(json={"review": False}))
    tab.open()

    expect(tab.items("Key phrases").first).to_be_visible()
    expect(tab.link("Review", exact=True).or_(tab.button("Block"))).to_have_count(0)
    tab.open(view="review")
    expect(tab.page.get_by_role("main")).to_contain_text("serve --review")
