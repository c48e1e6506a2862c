"""The quality of terms, beside YAKE and the cluster's `significant_text`.

    python benchmarks/terms.py --data DIR

DIR also holds `terms/SET/train.jsonl.gz` and `terms/SET/terms.txt`, the terms that people marked.
The cluster is the one that `es-keyphrase` would use. The run makes indices with names of its own,
and deletes them.
"""

import uuid
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from itertools import chain, islice
from pathlib import Path

import common
import keywords
from elasticsearch import helpers

import es_keyphrase as kp
from es_keyphrase.engine.client.connection import Cluster
from es_keyphrase.evaluation.scoring import stem_keys
from es_keyphrase.text.analyzer import Analyzer
from es_keyphrase.text.records import Fields

CUTS = (100, 300)
BACKGROUND = "20ng", 3_000  # the set, and its records, that `significant_text` compares with
SPELLED = ("mtsamples", "20ng", "codiesp-es", "sib200-el")
COMMONEST = 500


def commonest(lists: Iterable[Iterable[str]], size: int) -> list[str]:
    return [text for text, _ in Counter(chain.from_iterable(lists)).most_common(size)]


def shares(ranked: Sequence[str], marked: Sequence[str]) -> list[str]:
    """Return the percentage of marked terms among the best entries with distinct stems."""
    found, wanted = stem_keys([ranked, marked], Analyzer())
    distinct, terms = list(dict.fromkeys(found)), set(wanted)
    return [f"{100 * len(terms.intersection(distinct[:cut])) / cut:.0f}" for cut in CUTS]


def significant_text(cluster: Cluster, index: str, name: str) -> list[str]:
    words = {"significant_text": {"field": "text", "size": 2 * max(CUTS)}}
    body = {"size": 0, "query": {"term": {"set.keyword": name}}, "aggs": {"words": words}}
    return [it["key"] for it in cluster.search(index, body)["aggregations"]["words"]["buckets"]]


def precision(data: Path, cluster: Cluster, cleanup: ExitStack) -> None:
    def new_index() -> str:
        name = f"benchmark-terms-{uuid.uuid4().hex[:8]}"
        cleanup.callback(cluster.optional, "DELETE", f"/{name}")
        return name

    folders = sorted((data / "terms").iterdir())
    sets = {it.name: list(common.read_jsonl(it / "train.jsonl.gz")) for it in folders}
    background = common.load(data, BACKGROUND[0], "train")[: BACKGROUND[1]]
    everything = new_index()
    plain = (
        {"_index": everything, "_source": {"set": name, "text": row["text"]}}
        for name, rows in {"background": background, **sets}.items()
        for row in rows
    )
    helpers.bulk(cluster.client, plain, refresh=True)
    table = []
    for folder, (name, rows) in zip(folders, sets.items(), strict=True):
        index = new_index()
        kp.index(cluster, index, rows)
        cleanup.callback(kp.remove, cluster, index)
        field = {"terms": {"field": "keyphrase.phrases", "size": max(CUTS)}}
        stored = cluster.search(index, {"size": 0, "aggs": {"field": field}})["aggregations"]
        lists = {
            "`phrases`": [row["text"] for row in kp.phrases(cluster, index, top=max(CUTS))],
            "the stored field, by count": [it["key"] for it in stored["field"]["buckets"]],
            "YAKE's ten a record, by count": commonest(
                (map(str.lower, it) for it in keywords.yake_keywords(iter(rows), "english")), 1_000
            ),
            "`significant_text`": significant_text(cluster, everything, name),
        }
        marked = (folder / "terms.txt").read_text(encoding="utf-8").splitlines()
        table += [[name, method, *shares(ranked, marked)] for method, ranked in lists.items()]
    common.table(["set", "list", *(f"best {cut}" for cut in CUTS)], table, "Marked terms, percent")


def spellings(data: Path) -> None:
    table = []
    for name in SPELLED:
        rows = [
            {"text": common.text_of(it)} for it in islice(common.load(data, name, "train"), 4_000)
        ]
        model = kp.train(rows)
        reading = model.read([Fields().record(row) for row in rows])
        values = commonest(([it["text"] for it in own] for own in reading.keywords()), COMMONEST)
        repeated = len(values) - len(set(stem_keys([values], model.analyzer)[0]))
        table.append([name, repeated, sum(map(len, reading.facets())) / len(rows)])
    header = ["set", f"of the {COMMONEST} commonest keywords, another's stems", "terms a record"]
    common.table(header, table, "Spellings")


def main() -> None:
    options = common.parser(__doc__).parse_args()
    with ExitStack() as cleanup:
        precision(options.data, kp.connect(), cleanup)
    spellings(options.data)


if __name__ == "__main__":
    main()
