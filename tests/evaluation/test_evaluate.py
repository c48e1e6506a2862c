"""`evaluate` on files, a model and an index, and its report."""

import json
import random
from html.parser import HTMLParser

import pytest

import es_keyphrase
from es_keyphrase import InputError, SettingsError

TOPICS = {
    "A": ["asthma", "wheeze", "inhaler", "bronchial", "breathless", "salbutamol"],
    "B": ["fracture", "femur", "cast", "orthopaedic", "splint", "dislocation"],
}
TEST = [
    {"id": "t1", "text": "Asthma with wheeze, eased by an inhaler.", "labels": ["A"]},
    {"id": "t2", "text": "Bronchial asthma; salbutamol.", "labels": ["A"]},
    {"id": "t3", "text": "Fracture of the femur, set in a cast.", "labels": ["B"]},
    {"id": "t4", "text": "A splint for the fracture.", "labels": ["C"]},
]


def easy(count=40, **more):
    chance = random.Random(0)
    return [
        {"id": str(n), "text": f"{' '.join(chance.sample(TOPICS[label], 4))} day{n}."}
        | {"labels": [label], **more}
        for n in range(count)
        for label in ["AB"[n % 2]]
    ]


def unlearnable(count=60):
    """Words that no two records share, under labels drawn by lot."""
    chance = random.Random(1)
    return [
        {"text": " ".join(f"w{n}x{k}" for k in range(8)), "labels": [chance.choice("AB")]}
        for n in range(count)
    ]


def save(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


@pytest.fixture(scope="module")
def model():
    return es_keyphrase.train(easy())


@pytest.fixture(scope="module")
def mined(cluster, module_index_name):
    es_keyphrase.index(cluster, module_index_name, easy())
    return module_index_name


def test_unseen_label_is_a_miss_and_is_named(model):
    result = es_keyphrase.evaluate_model(model, TEST)

    assert (result["accuracy"], result["unseen_labels"]) == (0.75, ["C"])
    assert result["confusions"] == [{"label": "C", "predicted": "B", "records": 1}]
    assert "never saw: C." in es_keyphrase.html_report(result)


def test_no_evidence_is_a_miss_and_no_label_is_not_judged(model):
    blank = [{"text": text, "labels": ["A"]} for text in ("", "   ", "qzxv wkjh")]
    result = es_keyphrase.evaluate_model(model, [*blank, TEST[0], {"text": "asthma"}])

    assert (result["records"], result["labelled"]) == (5, 4)
    assert (result["accuracy"], result["precision"]) == (0.25, 1.0)
    assert result["coverage"][0] == {
        **{"min_confidence": 0.0, "coverage": 0.25, "precision": 1.0, "recall": 0.25},
        **{"records": 1, "right": 1, "wrong": 0},
    }

    nothing = es_keyphrase.evaluate_model(model, blank)
    assert (nothing["accuracy"], nothing["coverage"]) == (0.0, [])
    assert "nan" not in (json.dumps(nothing) + es_keyphrase.html_report(nothing)).lower()


def test_coverage_is_what_min_confidence_gives(model):
    test = [*TEST, {"text": "asthma fracture", "labels": ["A"]}]
    for row in es_keyphrase.evaluate_model(model, test)["coverage"]:
        answers = es_keyphrase.annotate(model, test, min_confidence=row["min_confidence"])
        assert sum(bool(answer["labels"]) for answer in answers) / len(test) == row["coverage"]


@pytest.mark.parametrize("method", ["weights", "neighbours", "auto"])
def test_cross_validation_tests_each_record_once(method):
    result = es_keyphrase.evaluate_files(easy(), method=method, folds=3)

    assert (result["records"], result["folds"], result["accuracy"]) == (40, 3, 1.0)
    assert result["neighbours"][0] == {"best": 5, "mean": 5.0, "records": [0, 0, 0, 0, 0, 40]}


def test_copies_do_not_leak_between_folds():
    copies = [record | {"text": record["text"].upper() + "!"} for record in unlearnable()]
    assert es_keyphrase.evaluate_files(unlearnable() + copies, method="auto")["accuracy"] == 0


def test_groups_do_not_leak_between_folds():
    visits = [
        record | {"text": f"{record['text']} v{patient}x{visit}", "patient": patient}
        for patient, record in enumerate(unlearnable(30))
        for visit in range(4)
    ]
    assert es_keyphrase.evaluate_files(visits)["accuracy"] > 0.9
    assert es_keyphrase.evaluate_files(visits, group_field="patient")["accuracy"] == 0


def test_sample_prefers_records_that_can_be_judged_and_ignores_order():
    records = easy() + [{"id": f"u{n}", "text": f"Unlabelled note {n}."} for n in range(100)]
    result = es_keyphrase.evaluate_files(records, sample=30, folds=2)

    assert (result["records"], result["labelled"], result["sampled_from"]) == (30, 30, 140)
    assert result == es_keyphrase.evaluate_files(records[::-1], sample=30, folds=2)


def test_test_records_that_were_learned_from_are_counted():
    assert es_keyphrase.evaluate_files(easy(), [*easy(3), *TEST])["repeated"] == 3


def test_keywords_are_judged_with_no_labels(model):
    test = [{"text": "Asthma.", "keywords": ["asthmas", "absent term"]}, {"text": "Fracture."}]
    result = es_keyphrase.evaluate_model(model, test)

    assert "accuracy" not in result
    assert result["with_keywords"] == 1
    assert result["keywords"] == [
        {"top": 5, "precision": 1 / 5, "recall": 0.5, "f1": 2 / 7},
        {"top": 10, "precision": 1 / 10, "recall": 0.5, "f1": 2 / 12},
    ]


@pytest.mark.parametrize(
    ("records", "options", "error", "message"),
    [
        ([{"text": "Asthma."}], {}, InputError, "No record has labels in 'labels'"),
        (easy(labels=["A"]), {}, InputError, "too few labelled records"),
        (easy(3), {}, InputError, "too few records for 5 folds: 3"),
        (easy(ward="B"), {"group_field": "ward"}, InputError, "too few records for 5 folds: 1"),
        (easy(), {"folds": 1}, SettingsError, "`folds=` is 1"),
        (easy(), {"method": "magic"}, SettingsError, "`method=` is 'magic'"),
    ],
)
def test_refusals(records, options, error, message):
    with pytest.raises(error, match=message):
        es_keyphrase.evaluate_files(records, **options)


def test_learned_model_takes_field_names_but_no_settings(model):
    renamed = [{"body": record["text"], "code": record["labels"]} for record in TEST]
    result = es_keyphrase.evaluate_model(model, renamed, text_fields=["body"], label_field="code")
    assert result["accuracy"] == 0.75
    with pytest.raises(SettingsError, match="`preset=` would have no effect"):
        es_keyphrase.evaluate_model(model, TEST, preset="paper")


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.text += data


def test_report_keeps_labels_as_text_and_holds_no_record():
    label, name = '<img src=x onerror="alert(1)">', "</td><script>Άσθμα & co</script>"
    records = [r | {"labels": [label]} if r["labels"] == ["A"] else r for r in easy()]
    test = [
        {"id": "Zebediah", "text": "Zebediah: asthma", "labels": ["<b>new"], "keywords": "Zebediah"}
    ]
    result = es_keyphrase.evaluate_files(records, test, label_names={label: name})
    html = es_keyphrase.html_report(result)
    page = Page(html)

    assert f"{label} {name}" in page.text
    assert "never saw: <b>new" in page.text
    assert "svg" in page.tags
    assert not page.tags & {"img", "script", "b", "link"}
    assert not page.attributes & {"src", "href", "onerror"}
    assert not {"zebediah", "asthma"} & set(map(str.lower, page.text.split()))
    assert "zebediah" not in (html + json.dumps(result)).lower()


def test_index_with_test_file_beside_more_like_this(cluster, mined):
    result = es_keyphrase.evaluate(cluster, mined, TEST)

    assert (result["accuracy"], result["unseen_labels"]) == (0.75, ["C"])
    assert result["more_like_this"]["accuracy"] == 0.75
    assert result["neighbours"][0]["records"] == [1, 0, 0, 0, 0, 3]


def test_stored_record_is_not_its_own_neighbour(cluster, mined):
    only_itself = {"ids": {"values": ["0"]}}
    result = es_keyphrase.evaluate(cluster, mined, easy(1), method="neighbours", filter=only_itself)

    assert result["repeated"] == 1
    assert result["accuracy"] == result["more_like_this"]["accuracy"] == 0


def test_index_that_was_never_mined_is_only_read(cluster, es, index_name):
    actions = [line for r in easy() for line in ({"index": {"_id": r["id"]}}, r)]
    es.bulk(index=index_name, operations=actions, refresh=True)
    mapping = es.indices.get_mapping(index=index_name).body

    result = es_keyphrase.evaluate(cluster, index_name, folds=2)

    expected = es_keyphrase.evaluate_files(easy(), method="auto", folds=2)
    assert result == expected | {"subject": index_name}
    assert es_keyphrase.evaluate(cluster, index_name, TEST)["accuracy"] == 0.75
    assert es.indices.get_mapping(index=f"{index_name}*", expand_wildcards="all").body == mapping


def test_command_on_an_index(cli, letters, tmp_path):
    done = cli("evaluate", letters, "--folds", "2", "--html", tmp_path / "report.html")

    assert done.returncode == 0, done.stderr
    for words in ("2-fold", "micro-F1", "0010 Cholera", "Keywords", "Neighbours of the same class"):
        assert words in done.stdout
        assert words in (tmp_path / "report.html").read_text()


def test_command_with_no_cluster(cli, model, tmp_path):
    model.save(tmp_path / "saved")
    train, test = save(tmp_path / "train.jsonl", easy()), save(tmp_path / "test.jsonl", TEST)

    def run(*args):
        return cli("evaluate", *args, env={"ES_KEYPHRASE_URL": ""}, cwd=tmp_path)

    for subject in ("saved", train):
        assert run(subject, "--file", test, "--json").rows[0]["accuracy"] == 0.75
    assert "Give --file" in run("saved").stderr
    assert "Cannot read gone.csv" in run("gone.csv").stderr
    assert "no .html page" in run(train, "--html", test).stderr
    assert json.loads(test.read_text().splitlines()[0]) == TEST[0]
