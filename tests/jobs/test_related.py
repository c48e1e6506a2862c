"""`similar` with the default preset, the fields of hits, and whole records, on a real node."""

import random

import pytest

import es_keyphrase
from es_keyphrase import InputError
from es_keyphrase.engine.query import neighbours

TOPICS = ["invoice", "parcel", "password", "holiday", "printer", "contract"]
FOOTER = (
    "\n\nKind regards,\nThis message is confidential and intended solely for the addressee. "
    "Unauthorised disclosure, copying or distribution is strictly prohibited. Please consider the "
    "environment before printing. Registered office: Harbour House, Dock Street, Leeds."
)
STORY = (
    "Divers raised the bronze bell of a merchant ship that sank off the island in a winter storm, "
    "and the museum will restore it before the harbour festival opens next summer."
)


def mails():
    dice = random.Random(0)
    made = []
    for n in range(60):
        topic = TOPICS[n % 6]
        words = [f"{topic}{letter}" for letter in dice.sample("bcdfghjk", 5)]
        text = f"About the {topic} {' '.join(words)}." + FOOTER * (n < 12)
        made.append({"id": f"{topic}-{n}", "text": text})
    return made


@pytest.fixture(scope="module")
def index(cluster, module_index_name):
    stories = [
        {"id": "bell", "title": "Bell", "text": STORY, "meta": {"desk": "arts", "page": 4}},
        {"id": "bell-again", "title": "Bell", "text": STORY.replace("next", "this")},
        {"id": "museum", "text": "The island museum has no bell. The museum opens in summer."},
    ]
    es_keyphrase.index(cluster, module_index_name, [*mails(), *stories])
    return module_index_name


def ids(hits):
    return [hit["id"] for hit in hits]


def test_a_footer_makes_no_neighbour(cluster, index):
    hits = es_keyphrase.similar(cluster, index, id="invoice-0", size=20)

    assert [id.split("-")[0] for id in ids(hits)] == ["invoice"] * 9


def test_labels_do_not_hide_the_record_that_belongs_with_a_text(cluster, index_name):
    records = [
        {"id": f"{label}{n}", "text": f"The {label} was seen by nurse{n}.", "labels": [label]}
        for label in ("fracture", "asthma")
        for n in range(8)
    ]
    es_keyphrase.index(cluster, index_name, records)

    hits = es_keyphrase.similar(cluster, index_name, "nurse3 on the asthma ward", size=2)

    assert ids(hits) == ["asthma3", "fracture3"]


def test_words_that_came_after_mining_find_their_record(cluster, index_name):
    es_keyphrase.index(cluster, index_name, mails())
    es_keyphrase.index(cluster, index_name, [{"id": "new", "text": "Zanzibar dhow regatta"}])

    assert ids(es_keyphrase.similar(cluster, index_name, "A regatta in Zanzibar")) == ["new"]


def test_evidence_reads_as_the_text_does_and_shows_no_address(cluster, index_name):
    text = "<p>The <b>heat</b> pump in the caf&eacute; leaks. Ask jo.bloggs@example.org</p>"
    es_keyphrase.index(cluster, index_name, [{"id": "1", "text": text}, *mails()])

    [hit] = es_keyphrase.similar(cluster, index_name, "café jo.bloggs@example.org", evidence=True)

    assert [row["text"] for row in hit["phrases"]] == ["café"]


def test_a_least_score_leaves_out_the_distant(cluster, index):
    hits = es_keyphrase.similar(cluster, index, f"Bell\n{STORY}")
    near = es_keyphrase.similar(cluster, index, f"Bell\n{STORY}", min_score=0.8)

    assert ids(hits) == ["bell", "bell-again", "museum"]
    assert hits[0]["score"] == pytest.approx(1, abs=0.02)
    assert near == hits[:2]


def test_a_large_index_scores_alike_though_it_skips_records(cluster, index, monkeypatch):
    exact = es_keyphrase.similar(cluster, index, STORY)
    monkeypatch.setattr(neighbours, "_MANY_RECORDS", 0)

    skipping = es_keyphrase.similar(cluster, index, STORY)

    assert ids(skipping) == ids(exact)
    assert [hit["score"] for hit in skipping] == pytest.approx([hit["score"] for hit in exact])


def test_near_copies_fold_into_one_hit(cluster, index):
    hits = es_keyphrase.similar(cluster, index, STORY, size=2, fold_copies=True)
    mails = es_keyphrase.similar(cluster, index, "invoice parcel", size=20, fold_copies=True)

    assert [(hit["id"], hit["copies"]) for hit in hits] == [
        ("bell", ["bell-again"]),
        ("museum", []),
    ]
    assert {"invoice-0", "invoice-6", "parcel-1", "parcel-7"} <= set(ids(mails))


def test_folding_reads_on_past_many_copies(cluster, index_name):
    copies = [{"id": f"copy-{n}", "text": STORY} for n in range(30)]
    es_keyphrase.index(cluster, index_name, [*copies, {"id": "other", "text": "A bronze bell."}])

    first, second = es_keyphrase.similar(cluster, index_name, STORY, size=2, fold_copies=True)

    assert (len(first["copies"]), second["id"]) == (29, "other")


@pytest.mark.parametrize("size", [1, 500])
def test_hits_carry_the_fields_asked_for(cluster, index, size):
    asked = {"fields": ["title", "meta.desk", "missing"], "size": size}

    searched = es_keyphrase.search(cluster, index, "opens next summer", **asked)["hits"][0]
    similar = es_keyphrase.similar(cluster, index, STORY, **asked)[0]

    assert searched["fields"] == similar["fields"] == {"title": "Bell", "meta": {"desk": "arts"}}
    assert "fields" not in es_keyphrase.similar(cluster, index, STORY)[0]


def test_a_record_comes_whole_with_marks(cluster, index):
    row = es_keyphrase.record(cluster, index, "museum", ["bells", "museum"])

    [text] = row["texts"]
    assert row["fields"] == {"id": "museum", "text": text["text"]}
    assert [text["text"][a:b] for a, b in text["marks"]] == ["museum", "bell", "museum"]
    assert text["negated"] == [False, True, False]
    assert es_keyphrase.record(cluster, index, "bell")["fields"]["meta"]["page"] == 4
    with pytest.raises(InputError, match="no enriched record"):
        es_keyphrase.record(cluster, index, "gone")
