"""How often `similar` finds the record that belongs with a text, beside `more_like_this`.

Texts of 80 words or more are cut in half. The second halves are indexed, with and without their
labels, and each first half is the query: the figure is the share whose best hit is its own second
half. The peer reads the same records through the cluster's analyzer for their language. The cluster
is ES_KEYPHRASE_URL, or else the local node.
"""

import random
import statistics
from collections.abc import Sequence
from typing import Any

import common

import es_keyphrase
from es_keyphrase.engine.query.queries import more_like_this
from es_keyphrase.engine.store.state import model_index

SETS = {
    "ohsumed": "english",
    "20ng": "english",
    "mtsamples": "english",
    "codiesp-es": "spanish",
    "taln-fr": "french",
}
INDEX = "keyphrase-benchmark-related"
BATCH = 100
SHORTEST = 80  # words


def halves(rows: list[common.Row], most: int) -> tuple[list[common.Row], list[common.Row]]:
    """Return the first halves, and the second halves with their labels, under the same ids."""
    firsts, seconds = [], []
    for row in random.Random(0).sample(rows, len(rows)):
        text = common.text_of(row)
        if len(words := text.split()) >= SHORTEST and len(firsts) < most:
            second = text.split(maxsplit=len(words) // 2)[-1]
            firsts.append({"id": row["id"], "text": text.removesuffix(second)})
            seconds.append({"id": row["id"], "text": second, "labels": row.get("labels", [])})
    return firsts, seconds


def own_first(firsts: Sequence[common.Row], best: Sequence[str | None]) -> float:
    return 100 * statistics.fmean(row["id"] == id for row, id in zip(firsts, best, strict=True))


def ours(cluster: Any, firsts: list[common.Row]) -> float:
    rows = es_keyphrase.similar_many(cluster, INDEX, firsts, size=1)
    return own_first(firsts, [row["hits"][0]["id"] if row["hits"] else None for row in rows])


def peer(cluster: Any, firsts: list[common.Row], min_doc_freq: int) -> float:
    bodies = []
    for row in firsts:
        query = more_like_this(["text"], row["text"])
        query["more_like_this"]["min_doc_freq"] = min_doc_freq
        bodies.append({"query": query, "size": 1, "_source": False, "track_total_hits": False})
    batches = (bodies[start : start + BATCH] for start in range(0, len(bodies), BATCH))
    found = [reply["hits"]["hits"] for it in batches for reply in cluster.msearch(INDEX, it)]
    return own_first(firsts, [hits[0]["_id"] if hits else None for hits in found])


def measure(
    cluster: Any, firsts: list[common.Row], seconds: list[common.Row], language: str
) -> list[float]:
    """Return the figures of the two peers, then ours with labels and without."""
    indices, figures = cluster.client.indices, []
    mappings = {"properties": {"text": {"type": "text", "analyzer": language}}}
    for records in (seconds, [{**row, "labels": []} for row in seconds]):
        try:
            indices.create(index=INDEX, mappings=mappings)
            es_keyphrase.index(cluster, INDEX, records, in_place=True, languages=[language])
            if not figures:
                figures = [peer(cluster, firsts, least) for least in (2, 1)]
            figures.append(ours(cluster, firsts))
        finally:
            indices.delete(index=[INDEX, model_index(INDEX)], ignore_unavailable=True)
            cluster.forget()
    return figures


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    parser.add_argument("--split", default="test")
    parser.add_argument("--records", type=int, default=3_000, help="the most to index of a set")
    args = parser.parse_args()
    cluster = es_keyphrase.connect()

    def row(name: str) -> list[Any]:
        firsts, seconds = halves(common.load(args.data, name, args.split), args.records)
        return [name, len(firsts), *measure(cluster, firsts, seconds, SETS[name])]

    peers = ["tuned `more_like_this`", "with `min_doc_freq` 1"]
    header = ["set", "records", *peers, "`similar`, with labels", "without"]
    common.table(header, map(row, args.sets), "Own half first, in percent")


if __name__ == "__main__":
    main()
