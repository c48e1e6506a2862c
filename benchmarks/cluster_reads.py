"""Our queries beside the cluster's own, on the same records and the same server.

Labels by a neighbour vote and `similar` run beside tuned `more_like_this`, `search` beside
`match_phrase` with highlighting, and `suggest` beside `match`. The peers query a plain index with
the English analyzer. The cluster is ES_KEYPHRASE_URL, or else the local node.
"""

import compileall
import http.client
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import common
import orjson
import peers
from elasticsearch import helpers
from more_like_this import FIELDS, like

import es_keyphrase
from es_keyphrase.engine.store.state import model_index

Call = Callable[[str], Any]


def load_plain(cluster: Any, plain: str, rows: list[common.Row], size: int) -> None:
    client = cluster.client.options(request_timeout=3_600)
    fields = {name: {"type": "text", "analyzer": "english"} for name in FIELDS}
    keywords = {name: {"type": "keyword"} for name in ("id", "labels")}
    client.indices.create(index=plain, mappings={"properties": fields | keywords})
    grown = common.grow(rows, size)
    helpers.bulk(client, ({"_index": plain, "_id": row["id"], "_source": row} for row in grown))
    settle(cluster, plain)


def settle(cluster: Any, index: str) -> None:
    """Else merges run during the timing, and the count of segments is a matter of luck."""
    indices = cluster.client.options(request_timeout=3_600).indices
    indices.refresh(index=index)
    indices.forcemerge(index=index, max_num_segments=5)
    indices.refresh(index=index)


def enrich_in_place(plain: str, train: Path, size: int, tmp: Path) -> None:
    common.run([*common.CLI, "train", train, "-o", tmp / "model"])
    common.run([*common.CLI, "import", plain, tmp / "model", "--in-place", "--no-fill"])
    timing = common.run([*common.CLI, "enrich", plain])
    row = size, round(size / timing.seconds), timing.megabytes
    common.table(["records", "records/s", "peak MB"], [row], "`enrich`")


def micro_f1(path: Path, test: list[common.Row]) -> float:
    rows = common.read_jsonl(path)
    return peers.micro_f1(test, [[item["label"] for item in row["labels"]] for row in rows])


def whole_commands(ours: str, plain: str, test: list[common.Row], tmp: Path, repeat: int) -> None:
    path, answers = common.write_jsonl(tmp / "test.jsonl", test), tmp / "answers.jsonl"
    classify = [*common.CLI, "classify", ours, "--file", path, "--json", "--method"]
    commands = {
        "tuned `more_like_this` through `_msearch`": [
            *(sys.executable, Path(__file__).with_name("more_like_this.py"), plain, path)
        ],
        "`classify --method neighbours --file`": [*classify, "neighbours"],
        "the same with `--no-evidence`": [*classify, "neighbours", "--no-evidence"],
        "`classify --method auto --file`": [*classify, "auto"],
    }
    rows: list[list[Any]] = []
    for name, command in commands.items():
        common.run(command)
        seconds = common.run(command, output=answers, repeat=repeat).seconds
        rows.append([name, micro_f1(answers, test), seconds, rows[0][2] / seconds if rows else 1.0])
    header = ["command", "micro-F1", "seconds", "times as fast"]
    common.table(header, rows, f"Labels for {len(test):,} records")

    commands = {
        '`python -c "import elasticsearch"`': [sys.executable, "-c", "import elasticsearch"],
        "`classify TEXT`": [*common.CLI, "classify", ours, common.text_of(test[0])],
    }
    times = {name: common.run(it, repeat=3 * repeat).seconds for name, it in commands.items()}
    base = next(iter(times.values()))
    rows = [[name, seconds, seconds / base] for name, seconds in times.items()]
    common.table(["command", "seconds", "times as long"], rows, "One command")


def poster(url: str) -> Callable[[str, Any], Any]:
    """Return a bare HTTP client, so that each server is timed with the same small overhead."""
    address = urlsplit(url)
    connection = http.client.HTTPConnection(address.netloc)

    def post(path: str, body: Any) -> Any:
        connection.request("POST", path, orjson.dumps(body), {"Content-Type": "application/json"})
        reply = connection.getresponse()
        answer = orjson.loads(reply.read())
        if reply.status != 200:
            sys.exit(f"POST {path} failed: {answer}")
        return answer

    return post


@contextmanager
def served(index: str) -> Iterator[str]:
    command = [*common.CLI, "serve", index, "--port", "0", "--no-token"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield server.stdout.readline().decode().strip()
        finally:
            server.terminate()


def race(title: str, calls: dict[str, Call], inputs: Sequence[str], timed: int) -> None:
    """Time the calls in turn on inputs that the warm-up did not use. The first is the peer."""
    for item in inputs[timed : 3 * timed]:  # for the server's just-in-time compiler
        for call in calls.values():
            call(item)
    times: dict[str, list[float]] = {name: [] for name in calls}
    names = list(calls)
    for turn in range(len(names)):
        # Each call has inputs of its own to see first, before another has filled the caches.
        for item in inputs[turn : timed : len(names)]:
            for name in names[turn:] + names[:turn]:
                start = time.perf_counter()
                calls[name](item)
                times[name].append(1_000 * (time.perf_counter() - start))
    figures = [(statistics.median(t), statistics.quantiles(t, n=100)[98]) for t in times.values()]
    rows = [
        [name, median, p99, figures[0][0] / median, figures[0][1] / p99]
        for name, (median, p99) in zip(calls, figures, strict=True)
    ]
    header = [
        "call",
        "median, ms",
        "99th percentile, ms",
        "median, times as fast",
        "99th, the same",
    ]
    common.table(header, rows, title)


def single_calls(cluster: Any, ours: str, plain: str, test: list[common.Row], timed: int) -> None:
    dice = random.Random(0)
    texts = [common.text_of(row) for row in dice.sample(test, len(test))]
    listed = [row for row in es_keyphrase.phrases(cluster, ours) if " " in row["key"]]
    # People search for phrases about as often as the records use them.
    weights = [row["records"] for row in listed]
    phrases = [row["text"] for row in dice.choices(listed, weights, k=3 * timed)]
    direct, search = poster(cluster.address), f"/{plain}/_search"
    highlight = {"highlight": {"fields": {name: {} for name in FIELDS}}}

    def like_this(text: str, **more: Any) -> Any:
        return cluster.client.search(index=plain, body=like(text, 10) | more)

    def similar(text: str, evidence: bool) -> Any:
        return es_keyphrase.similar(cluster, ours, text, evidence=evidence)

    def match(kind: str, words: str, **more: Any) -> Any:
        query = {"multi_match": {"query": words, "fields": FIELDS, "type": kind}}
        return direct(search, {"query": query, **more})

    calls: dict[str, Call] = {
        "tuned `more_like_this`": like_this,
        "`similar`, no evidence": lambda text: similar(text, False),
        "`similar`, with evidence": lambda text: similar(text, True),
    }
    race("Ten similar records, from Python", calls, texts, timed)

    def match_phrase(words: str) -> Any:
        query = {"multi_match": {"query": words, "fields": FIELDS, "type": "phrase"}}
        return cluster.client.search(index=plain, query=query, source=FIELDS, **highlight)

    calls = {
        "`match_phrase` with highlighting": match_phrase,
        "`search`": lambda words: es_keyphrase.search(cluster, ours, words),
        "`search`, affirmed mentions": lambda words: es_keyphrase.search(
            cluster, ours, words, mentions="affirmed"
        ),
    }
    race("Phrase search, from Python", calls, phrases, timed)
    with served(ours) as url:
        post = poster(url)

        def rest(job: str, **body: Any) -> Any:
            return post(f"/api/indices/{ours}/{job}", body)

        calls = {
            "tuned `more_like_this`": lambda text: direct(search, like(text, 10)),
            "`similar`, no evidence": lambda text: rest("similar", text=text, evidence=False),
            "`similar`, with evidence": lambda text: rest("similar", text=text, evidence=True),
        }
        race("Ten similar records, through REST", calls, texts, timed)
        calls = {
            "`match_phrase` with highlighting": lambda words: match("phrase", words, **highlight),
            "`search`": lambda words: rest("search", phrase=words),
            "`search` with facets": lambda words: rest("search", phrase=words, facets=True),
        }
        race("Phrase search, through REST", calls, phrases, timed)
        calls = {
            "`match` on the phrase": lambda words: match("best_fields", words),
            "`suggest` on its first half": lambda w: rest("suggest", prefix=w[: len(w) // 2]),
        }
        race("Type-ahead, through REST", calls, phrases, timed)


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--set", default="ohsumed", help="an English set of labelled records")
    parser.add_argument("--size", type=int, help="grow the training split to this many records")
    parser.add_argument("--calls", type=int, default=1_000, help="timed calls of each kind")
    parser.add_argument("--repeat", type=int, default=3, help="runs of each whole command")
    parser.add_argument("--only", choices=["commands", "calls"])
    parser.add_argument("--keep", action="store_true", help="keep the indices for the next run")
    parser.add_argument(
        "--in-place",
        action="store_true",
        help="time `enrich` on the peers' own index, with a model of the training split, and "
        "query that; it halves the setting up",
    )
    args = parser.parse_args()
    # An installer does this for a wheel, and has done it for the peers' libraries.
    compileall.compile_dir(Path(es_keyphrase.__file__).parent, quiet=1)
    train, test = (common.load(args.data, args.set, split) for split in ("train", "test"))
    size, cluster = args.size or len(train), es_keyphrase.connect()
    ours = f"keyphrase-benchmark-{args.set}-{size}"
    plain, indices = f"{ours}-plain", cluster.client.indices
    ours = plain if args.in_place else ours
    server = cluster.client.info()["version"]
    name = f"{server.get('distribution', 'elasticsearch')} {server['number']}"
    print(f"{size:,} records of {args.set}; {name}; {common.hardware()}\n")
    try:
        with tempfile.TemporaryDirectory() as folder:
            tmp = Path(folder)
            if not indices.exists(index=plain):
                load_plain(cluster, plain, train, size)
            if not indices.exists(index=model_index(ours)):
                if args.in_place:
                    split = common.split_path(args.data, args.set, "train")
                    enrich_in_place(plain, split, size, tmp)
                else:
                    path = common.write_jsonl(tmp / "train.jsonl", common.grow(train, size))
                    common.run([*common.CLI, "index", ours, path])
                settle(cluster, ours)
            if args.only != "calls":
                whole_commands(ours, plain, test, tmp, args.repeat)
            if args.only != "commands":
                single_calls(cluster, ours, plain, test, args.calls)
    finally:
        if not args.keep:
            indices.delete(index=[*{ours, plain}, model_index(ours)], ignore_unavailable=True)


if __name__ == "__main__":
    main()
