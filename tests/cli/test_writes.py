"""The commands that write, as far as the command line adds to their jobs."""

import json

import es_keyphrase

TEXT = "Mild asthma and a swollen ankle."


def test_remembered_options_can_be_cleared(here, node_url, index_name, tmp_path):
    records = [{"id": n, "text": TEXT, "patient": n // 2} for n in range(6)]
    (tmp_path / "terms.txt").write_text("asthma\n")
    learning = "--vocabulary", tmp_path / "terms.txt", "--group-field", "patient"
    here("index", index_name, "-", *learning, stdin="\n".join(map(json.dumps, records)))

    def remembered():
        fresh = es_keyphrase.connect(node_url)
        group = es_keyphrase.export_model(fresh, index_name).settings.fields.group
        found = es_keyphrase.keywords(fresh, index_name, TEXT)["keywords"]
        return group, [keyword["text"] for keyword in found] == ["asthma"]

    here("mine", index_name)
    assert remembered() == ("patient", True)

    here("enrich", index_name, "--vocabulary", tmp_path / "terms.txt")
    cleared = here("mine", index_name, "--clear", "vocabulary", "--clear", "group-field")

    assert cleared.returncode == 0, cleared.stderr
    assert remembered() == (None, False)


def test_the_findings_of_check_name_flags(here, es, index_name):
    es.index(index=index_name, document={"body": TEXT}, refresh=True)

    result = here("check", index_name, "--json")

    assert result.returncode == 1
    assert "--text-field" in result.stdout and "--text-field" in result.stderr
    assert "=`" not in result.stdout + result.stderr


def test_status_prints_its_report_and_fails_past_its_threshold(here, cluster, es, index_name):
    es_keyphrase.index(cluster, index_name, [{"text": TEXT}, {"text": TEXT}])
    es.index(index=index_name, document={"text": TEXT}, refresh=True)

    within, past = (here("status", index_name, "--max-stale", n, "--json") for n in (1, 0))

    assert (within.returncode, past.returncode) == (0, 1)
    assert json.loads(past.stdout)["stale"] == 1
    assert past.stderr.startswith("Error: ") and "=`" not in past.stderr
