"""`demo` and its sample."""

import json
import shlex
from importlib.resources import files

import pytest
from harness.command import invoke

import es_keyphrase

SAMPLE = files("es_keyphrase") / "sample"
LETTERS = [json.loads(line) for line in (SAMPLE / "letters.jsonl").read_bytes().splitlines()]


def everything(es, name):
    """What the cluster holds under a name and beside it, with each record's sequence number."""
    hits = es.search(
        index=f"{name}*", expand_wildcards="open,hidden", size=1000, seq_no_primary_term=True
    )["hits"]["hits"]
    mappings = es.indices.get_mapping(index=f"{name}*", expand_wildcards="open,hidden").body
    return mappings, {(hit["_index"], hit["_id"]): hit["_seq_no"] for hit in hits}


def test_every_letter_is_marked_fictional_and_every_code_has_a_name():
    rows = (SAMPLE / "label_names.csv").read_text(encoding="utf-8").splitlines()[1:]
    codes = {code for letter in LETTERS for code in letter.get("labels", ())}
    assert codes == {row.split(",")[0] for row in rows} > {"0010", "155.0"}
    assert all(letter["fictional"] for letter in LETTERS)


def test_the_demo_shows_each_use_and_its_next_commands_work(cli, node_url, es, index_name):
    result = cli("demo", "--index", index_name)
    assert result.returncode == 0, result.stderr
    tour, _, following = result.stdout.partition("Try these next")
    _, english, greek, labels, keywords = tour.split("\n$ ")
    assert "«right upper quadrant pain»" in english and "«καρκίνο του στομάχου»" in greek
    assert "122.8 Echinococcosis of liver" in labels.splitlines()[1]
    assert "albendazole" in keywords.partition("\n")[2].lower()

    unlabelled = [letter["id"] for letter in LETTERS if "labels" not in letter]
    stored = es.mget(index=index_name, ids=unlabelled)["docs"]
    predicted = [doc["_source"]["keyphrase"]["predicted"] for doc in stored]
    assert predicted == [["155.0"], ["486"], ["410.9"], ["122.8"], ["577.0"]]

    serve, *others = map(shlex.split, following.splitlines()[1:])
    assert serve[-2:] == ["serve", index_name] and others
    program = len(serve) - 2  # the words that start the command; one line shows that they do
    rest = [invoke(*line[program:], "--url", node_url) for line in others[1:]]
    for done in (cli(command=others[0]), *rest):
        assert done.returncode == 0 and done.stdout, done.stderr


def test_a_second_run_writes_nothing_and_keeps_an_edit(cluster, es, index_name):
    first = es_keyphrase.demo(cluster, index_name)
    before = everything(es, index_name)
    assert es_keyphrase.demo(cluster, index_name)["model"] == first["model"]
    assert everything(es, index_name) == before

    es.update(index=index_name, id="letter-01", doc={"text": "My own words."})
    assert es_keyphrase.demo(cluster, index_name)["records"] == len(LETTERS)
    assert es.get(index=index_name, id="letter-01")["_source"]["text"] == "My own words."

    es.indices.delete(index=index_name)
    assert es_keyphrase.demo(cluster, index_name)["records"] == len(LETTERS)


@pytest.mark.parametrize("held", ["records", "nothing", "an alias", "a model", "a model alone"])
def test_a_name_that_someone_else_uses_is_left_alone(cluster, es, index_name, held):
    if held == "records":
        es.index(index=index_name, id="letter-01", document={"text": "Mine."}, refresh=True)
    elif held == "nothing":
        es.indices.create(index=index_name)
    elif held == "an alias":
        es.indices.create(index=f"{index_name}-1", aliases={index_name: {}})
    else:
        es_keyphrase.index(cluster, index_name, LETTERS[:20])
        es.indices.refresh(index=f"{index_name}*", expand_wildcards="open,hidden")
    if held == "a model alone":
        es.indices.delete(index=index_name)
    before = everything(es, index_name)
    with pytest.raises(es_keyphrase.SettingsError, match="`index=`"):
        es_keyphrase.demo(cluster, index_name)
    assert everything(es, index_name) == before
