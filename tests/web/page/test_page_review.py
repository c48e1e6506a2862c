"""The Review view, and blocking phrases and accepting abbreviations."""

import pytest
from harness.page import failing, stalled
from playwright.sync_api import expect

import es_keyphrase

WRITES = r"^PUT |/_bulk|/_update"


@pytest.fixture
def decided(cluster, desk):
    """A function that gives the stored decisions. They are taken back after the test."""

    def decided():
        return {row["id"]: row["labels"] for row in es_keyphrase.decisions(cluster, desk)}

    yield decided
    if rows := [{"id": id} for id in decided()]:
        es_keyphrase.undo(cluster, desk, rows)


@pytest.fixture
def tab(tab, desk):
    tab.index = desk
    return tab


def shown(tab, after=None):
    """Wait for a record other than `after`, and return its id and the labels on offer."""
    heading = tab.page.locator(".under-review h2")
    expect(heading).not_to_have_text(after or "")
    offered = tab.items("Labels").locator("label > bdi").all_inner_texts()
    return heading.inner_text(), [text.split()[0] for text in offered]


def last_step(tab):
    return tab.page.locator(".last-step")


def test_accepting_correcting_skipping_and_undoing_by_keyboard(tab, decided):
    tab.open(view="review", only="unlabelled")
    accepted, suggestions = shown(tab)
    tab.keyboard.press("Enter")
    renumbered, alternatives = shown(tab, after=accepted)
    tab.keyboard.type("2\n")
    corrected, _ = shown(tab, after=renumbered)
    tab.keyboard.type("ccholera\n\n")
    skipped, _ = shown(tab, after=corrected)
    tab.keyboard.press("s")
    emptied, _ = shown(tab, after=skipped)
    tab.keyboard.press("n")
    expect(last_step(tab)).to_contain_text(f"Saved {emptied}: no label.")

    kept = {accepted: suggestions[:1], renumbered: alternatives[1:2]}
    assert decided() == {**kept, corrected: ["0010"], emptied: []}

    for earlier in (emptied, skipped, corrected):
        tab.keyboard.press("u")
        expect(tab.page.get_by_role("region", name=f"Record {earlier}")).to_be_focused()
    assert decided() == kept
    expect(tab.page.get_by_text("2 records decided")).to_be_visible()


def test_a_record_can_get_several_labels_and_be_read_whole_meanwhile(tab, proxy, decided):
    tab.open(view="review", only="unlabelled")
    id, offered = shown(tab)
    tab.keyboard.type("m2o")
    expect(tab.page.get_by_role("article")).to_be_visible()
    tab.keyboard.press("n")  # the queue is out of sight, so its keys do nothing
    tab.page.go_back()
    tab.button("Save").click()

    expect(last_step(tab)).to_contain_text(f"Saved {id}")
    assert sorted(decided()[id]) == sorted(offered[:2])

    with failing(proxy):
        tab.link("Decisions").click()
        expect(tab.problem).to_contain_text("injected")
    with stalled(proxy):
        tab.button("Try again").click()
        expect(tab.working).to_be_visible()
    tab.button(f"Undo the decision on {id}").click()
    expect(tab.page.get_by_text("There is no decision.")).to_be_visible()
    assert decided() == {}


def test_a_double_click_decides_one_record(tab, decided):
    tab.open(view="review", only="unlabelled")
    first, _ = shown(tab)

    tab.button("No label").click()
    second, _ = shown(tab, after=first)
    tab.button("No label").dispatch_event("click", {"detail": 2})
    tab.keyboard.press("s")

    expect(last_step(tab)).to_contain_text(f"Skipped {second}")
    assert decided() == {first: []}


def test_arrow_keys_reach_each_label_and_mark_its_own_evidence(tab, paired):
    tab.open(index=paired, view="review", only="unlabelled")
    _, offered = shown(tab)
    marks = tab.page.get_by_role("region", name="Its text").locator("mark")
    drug = marks.filter(has_text="albendazole")
    expect(tab.page.get_by_text("2 labels chosen")).to_be_visible()
    expect(drug).to_have_count(1)

    for label in offered[:2]:
        tab.keyboard.press("ArrowDown")
        expect(tab.page.get_by_role("checkbox", name=label)).to_be_focused()
        expect(drug).to_have_count(int(label == "122.8"))
    tab.keyboard.press("Space")

    expect(tab.page.get_by_text("1 label chosen")).to_be_visible()
    expect(tab.page.get_by_role("checkbox", name=offered[1])).not_to_be_checked()


def test_reviewers_get_their_own_shares_and_sign_their_decisions(tab, cluster, desk, decided):
    tab.open(view="review")
    shown(tab)
    tab.page.get_by_text("Options").click()
    tab.keyboard.press("n")  # decides nothing while the options are open
    tab.page.get_by_label("Records to review").select_option("unlabelled")
    tab.page.get_by_label("Your share").fill("2/9")
    tab.page.get_by_label("Your name").fill("Ελένη")
    with tab.page.expect_response("**/review"):
        tab.keyboard.press("Enter")
    share = es_keyphrase.review(cluster, desk, only="unlabelled", slice="2/9")
    seen = [None]
    for _ in share:
        seen.append(shown(tab, after=seen[-1])[0])
        tab.keyboard.press("n")

    expect(tab.page.get_by_text("Nothing is left")).to_be_visible()
    expect(tab.page.get_by_text("Options")).to_contain_text("Unlabelled, share 2/9, Ελένη")
    signed = {row["id"]: row["reviewer"] for row in es_keyphrase.decisions(cluster, desk)}
    assert signed == {row["id"]: "Ελένη" for row in share} != {}
    assert "reviewer" not in tab.page.url


def test_a_collection_with_only_label_names_can_be_started(tab, cluster, bare):
    tab.open(index=bare, view="review")
    id, _ = shown(tab)
    tab.keyboard.type("csigmoid\n\n")

    expect(last_step(tab)).to_contain_text(f"Saved {id}: 153.3 Malignant neoplasm of sigmoid")
    assert [row["labels"] for row in es_keyphrase.decisions(cluster, bare)] == [["153.3"]]


def test_the_queue_offers_each_record_once_and_then_ends(tab, cluster, desk):
    waiting = [row["id"] for row in es_keyphrase.review(cluster, desk, only="unlabelled")]
    tab.open(view="review", only="unlabelled")
    seen = [None]
    for _ in waiting:
        seen.append(shown(tab, after=seen[-1])[0])
        # The S key of a Greek keyboard.
        tab.page.locator(":focus").dispatch_event("keydown", {"key": "σ", "code": "KeyS"})

    expect(tab.page.get_by_text("Nothing is left")).to_contain_text(f"{len(waiting)} records that")
    assert sorted(seen[1:]) == sorted(waiting)
    assert len(waiting) > 20  # more than one batch


def test_a_record_stays_until_its_decision_is_saved(tab, proxy, decided):
    tab.open(view="review", only="unlabelled")
    id, offered = shown(tab)

    with failing(proxy, WRITES):
        tab.keyboard.type("2\n")
        expect(tab.problem).to_contain_text("This may not be saved")
    with stalled(proxy, WRITES):
        tab.button("Try again").click()
        expect(tab.working).to_have_text("Saving…")
        tab.keyboard.type("1\ns")
        assert shown(tab)[0] == id

    expect(last_step(tab)).to_contain_text(f"Saved {id}")
    assert decided() == {id: [offered[1]]}


def test_a_phrase_is_blocked_with_one_click_and_that_can_be_undone(tab, proxy):
    tab.open()
    phrase = tab.items("Key phrases").locator("bdi").first.inner_text()
    block = tab.items("Key phrases").get_by_role("button", name=f"Block {phrase}", exact=True)

    with failing(proxy, WRITES):
        block.click()
        expect(tab.problem).to_contain_text("This may not be saved")
    tab.button("Try again").click()
    expect(tab.page.get_by_role("status")).to_have_text(f"“{phrase}” is blocked.")
    expect(block).to_have_count(0)

    tab.button("Undo").click()
    expect(block).to_be_visible()


def test_blocks_that_wait_stay_with_their_index(tab, proxy, cluster, desk, bare):
    def blocked(index):
        rows = es_keyphrase.curate(cluster, index)
        return [row["text"] for row in rows if row["kind"] == "blocked"]

    tab.open(index=bare)
    with stalled(proxy, WRITES):
        for n in range(2):
            tab.items("Key phrases").nth(n).get_by_role("button").click()
        second = tab.items("Key phrases").locator("bdi").nth(1).inner_text()
        tab.page.get_by_label("Index").select_option(desk)
    expect(tab.page.get_by_text(f"“{second}” is blocked.")).to_be_visible()

    assert (len(blocked(bare)), blocked(desk)) == (2, [])


def test_an_abbreviation_is_accepted_with_one_click(tab):
    tab.open(view="review", part="curation")
    tab.button("Accept DVT").click()
    expect(tab.items("Your changes")).to_contain_text(["DVT deep vein thrombosis"])

    tab.open(view="search", phrase="deep vein thrombosis")
    expect(tab.link("abbreviates")).to_be_visible()

    tab.open(view="review", part="curation")
    tab.button("Remove DVT").click()
    expect(tab.button("Accept DVT")).to_be_visible()
