"""The peer of `classify --method neighbours`: python more_like_this.py INDEX FILE.

Tuned `more_like_this` through `_msearch`, then a vote of 30 hits by squared score. It gets the
savings that our own queries have: doc values, no total count, a trimmed reply, requests in flight.
"""

import sys
from collections import Counter
from pathlib import Path
from typing import Any

import orjson

import es_keyphrase
from es_keyphrase.core.threads import batched, overlap
from es_keyphrase.engine.query.queries import more_like_this

FIELDS = ["title", "text"]
SHARE = 0.3  # of the vote, for a further label where records have several


def like(text: str, size: int) -> dict[str, Any]:
    return {
        "query": more_like_this(FIELDS, text),
        "size": size,
        "track_total_hits": False,
        "stored_fields": "_none_",
        "docvalue_fields": ["id", "labels"],
    }


def vote(hits: list[dict[str, Any]]) -> list[dict[str, str]]:
    votes: Counter[str] = Counter()
    for hit in hits:
        for label in hit["fields"]["labels"]:
            votes[label] += hit["_score"] ** 2
    several = any(len(hit["fields"]["labels"]) > 1 for hit in hits)
    least = SHARE * sum(hit["_score"] ** 2 for hit in hits)
    ranked = enumerate(votes.most_common())
    return [{"label": label} for i, (label, n) in ranked if not i or (several and n >= least)]


def main(index: str, path: str) -> None:
    cluster = es_keyphrase.connect()
    kept = ["status", "error", "hits.hits._score", "hits.hits.fields"]

    def answer(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
        bodies = [like(f"{row.get('title', '')}\n{row['text']}", 30) for row in rows]
        replies = cluster.msearch(
            index, bodies, filter_path=",".join(f"responses.{k}" for k in kept)
        )
        hits = [reply.get("hits", {}).get("hits", []) for reply in replies]
        return [{"id": r["id"], "labels": vote(h)} for r, h in zip(rows, hits, strict=True)]

    with Path(path).open("rb") as lines:
        for rows in overlap(answer, batched(map(orjson.loads, lines), 250, measure=len), 3):
            for row in rows:
                sys.stdout.buffer.write(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE))


if __name__ == "__main__":
    main(*sys.argv[1:])
