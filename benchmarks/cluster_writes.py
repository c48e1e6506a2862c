"""Time `index` and `enrich` beside their peers, and weigh our fields on disk.

    python benchmarks/cluster_writes.py --data DIR --url URL --size 100000 1000000

`first` times the first `index` of a set, mining included. The other parts grow the set to each
size: `index` loads it into a mined index, `disk` also weighs that, `enrich` updates it in place,
and `slices` starts two nodes of its own. Only indices named `bench-writes-*` are created, and they
are deleted afterwards.
"""

import hashlib
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import common
import orjson
from common import Timing
from elasticsearch import Elasticsearch, helpers
from elasticsearch.serializer import JsonSerializer

import es_keyphrase

PARTS = ("first", "index", "disk", "enrich", "slices")
PEER = [sys.executable, __file__, "peer"]
KEYWORD = {"type": "keyword"}
PLAIN = {"id": KEYWORD, "labels": KEYWORD, "title": {"type": "text"}, "text": {"type": "text"}}
READY_MADE = 2_000
HEADER = ("job", "records/s", "speed / peer", "client CPU s", "peak MB")


class FastJson(JsonSerializer):
    def json_dumps(self, data: Any) -> bytes:
        return orjson.dumps(data)

    def json_loads(self, data: bytes) -> Any:
        return orjson.loads(data)


def client(url: str) -> Elasticsearch:
    """The official client, with the same fast JSON that our jobs use."""
    own = Elasticsearch(url, request_timeout=3_600, serializer=FastJson())
    return es_keyphrase.connect(client=own).client  # which OpenSearch, too, will answer


def peer_load(url: str, name: str, file: str) -> None:
    """A plain bulk load of the records."""
    es = client(url)
    es.indices.create(index=name, mappings={"properties": PLAIN})
    rows = common.read_jsonl(Path(file))
    helpers.bulk(es, ({"_index": name, "_id": row["id"], "_source": row} for row in rows))
    es.indices.refresh(index=name)


def peer_update(url: str, name: str, file: str) -> None:
    """A scan of the text and a guarded bulk update with fields made beforehand."""
    es, ready = client(url), list(common.read_jsonl(Path(file)))
    query = {"_source": ["title", "text", "labels"], "seq_no_primary_term": True}
    actions = (
        {
            "_op_type": "update",
            "_index": name,
            "_id": hit["_id"],
            "if_seq_no": hit["_seq_no"],
            "if_primary_term": hit["_primary_term"],
            "doc": {"keyphrase": {**ready[i % len(ready)], "id": f"_{hit['_id']}"}},
        }
        for i, hit in enumerate(helpers.scan(es, query, index=name))
    )
    helpers.bulk(es, actions)
    es.indices.refresh(index=name)


def peer_fit(file: str) -> None:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.svm import LinearSVC

    rows = list(common.read_jsonl(Path(file)))
    features = TfidfVectorizer(sublinear_tf=True).fit_transform(map(common.text_of, rows))
    LinearSVC().fit(features, [row["labels"][0] for row in rows])


@contextmanager
def scratch(es: Elasticsearch) -> Iterator[str]:
    """Give a prefix for index names, and delete the indices that have it afterwards."""
    prefix = f"bench-writes-{uuid.uuid4().hex[:8]}"
    try:
        yield prefix
    finally:
        for name in es.indices.get_alias(index=f"{prefix}*,@{prefix}*", expand_wildcards="all"):
            es.indices.delete(index=name)


def ours(url: str, *words: object) -> list[object]:
    return [*common.CLI, *words, "--url", url, "--json"]


def megabytes(es: Elasticsearch, name: str) -> float:
    """The size of an index once merged, so that no old version of a record counts."""
    es.indices.forcemerge(index=name, max_num_segments=1)
    es.indices.refresh(index=name)
    shards = es.indices.segments(index=name)["indices"][name]["shards"].values()
    primaries = [copy for copies in shards for copy in copies if copy["routing"]["primary"]]
    segments = [segment for copy in primaries for segment in copy["segments"].values()]
    return sum(segment["size_in_bytes"] for segment in segments if segment["search"]) / 1e6


def first(url: str, train: Path) -> None:
    with scratch(client(url)) as prefix:
        load = common.run([*PEER, "load", url, f"{prefix}-plain", train])
        fit = common.run([*PEER, "fit", train])
        index = common.run(ours(url, "index", prefix, train))
    peers = load.seconds + fit.seconds
    rows = [
        ("plain bulk load", load.seconds, load.megabytes, None),
        ("TF-IDF and LinearSVC fit", fit.seconds, fit.megabytes, None),
        ("`index`, mining included", index.seconds, index.megabytes, index.seconds / peers),
    ]
    common.table(("job", "seconds", "peak MB", "time / both peers"), rows, "First `index`")


def row(job: str, size: int, timing: Timing, peer: Timing | None = None) -> tuple[Any, ...]:
    share = peer and peer.seconds / timing.seconds
    return job, round(size / timing.seconds), share, timing.cpu_seconds, timing.megabytes


def warm_up(url: str, file: Path, model: Path, ready: Path) -> None:
    """Compile our kernels and the server's code for both sides, and keep some of our fields."""
    with scratch(es := client(url)) as name:
        common.run([*PEER, "load", url, f"{name}-plain", file])
        common.run(ours(url, "import", name, model))
        common.run(ours(url, "index", name, file))
        hits = es.search(index=name, size=READY_MADE, source=["keyphrase"])["hits"]["hits"]
        common.write_jsonl(ready, (hit["_source"]["keyphrase"] for hit in hits))


def loading(url: str, file: Path, size: int, model: Path, repeat: int, weigh: bool) -> None:
    loads, indexings = [], []
    for turn in range(repeat):
        weighed = weigh and not turn  # merging takes as long as loading, and gives one answer
        with scratch(es := client(url)) as name:
            loads.append(common.run([*PEER, "load", url, name, file]))
            plain = weighed and megabytes(es, name)
        with scratch(es) as name:
            common.run(ours(url, "import", name, model))
            indexings.append(common.run(ours(url, "index", name, file)))
            whole = weighed and megabytes(es, name)
        if weighed:
            header = "plain index, MB", "with our fields", "added / plain"
            common.table(header, [(plain, whole, (whole - plain) / plain)])
    load, index = common.median(loads), common.median(indexings)
    rows = [
        row("plain bulk load", size, load),
        row("`index` into a mined index", size, index, load),
    ]
    common.table(HEADER, rows, f"Loading {size:,} records")


def updating(url: str, file: Path, size: int, model: Path, ready: Path, repeat: int) -> None:
    def loaded(name: str) -> None:
        common.run([*PEER, "load", url, name, file])
        common.run(ours(url, "import", name, model, "--in-place", "--no-fill"))
        es.indices.forcemerge(index=name, max_num_segments=5)  # no merge is left to either

    runs = []
    for _ in range(repeat):
        with scratch(es := client(url)) as name:
            loaded(name)
            update = common.run([*PEER, "update", url, name, ready])
        with scratch(es) as name:
            loaded(name)
            runs.append([update, *(common.run(ours(url, "enrich", name)) for _ in range(2))])
    update, enrich, idle = map(common.median, zip(*runs, strict=True))
    rows = [
        row("scan and update of ready-made fields", size, update),
        row("`enrich`", size, enrich, update),
        row("`enrich`, nothing to do", size, idle),
    ]
    common.table(HEADER, rows, f"Enriching {size:,} records")


def slices(file: Path, model: Path) -> None:
    """Enrich one index by one job and its twin by two, each talking to its own node."""
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    from harness import nodes

    started: list[Any] = []
    with tempfile.TemporaryDirectory() as folder:

        def start(settings: dict[str, Any]) -> Any:
            started.append(nodes.Node(Path(folder, str(len(started))), settings, heap="1g"))
            return started[-1].start()

        try:
            urls = [node.url for node in nodes.start_pair(start)]
            rows = [_sliced(urls, parts, file, model) for parts in (1, 2)]
        finally:
            for node in started:
                node.stop()
    common.table(("jobs", "seconds", "digest of all records"), rows, "Slices on two nodes")
    if rows[0][2] != rows[1][2]:
        sys.exit("Two slices gave another index than one job.")


def _sliced(urls: list[str], parts: int, file: Path, model: Path) -> tuple[int, float, str]:
    es, name = client(urls[0]), f"bench-writes-{parts}"
    settings = {"number_of_shards": 2, "number_of_replicas": 0}
    es.indices.create(index=name, settings=settings, mappings={"properties": PLAIN})
    helpers.bulk(
        es, ({"_index": name, "_id": r["id"], "_source": r} for r in common.read_jsonl(file))
    )
    common.run(ours(urls[0], "import", name, model, "--in-place", "--no-fill"))
    start = time.perf_counter()
    commands = [ours(urls[i], "enrich", name, "--slice", f"{i + 1}/{parts}") for i in range(parts)]
    jobs = [
        subprocess.Popen(list(map(str, words)), stdout=subprocess.DEVNULL) for words in commands
    ]
    if any([job.wait() for job in jobs]):  # noqa: C419
        sys.exit("A slice failed.")
    seconds = time.perf_counter() - start
    digest = 0
    for hit in helpers.scan(es, index=name):
        text = orjson.dumps(hit["_source"], option=orjson.OPT_SORT_KEYS)
        digest ^= int.from_bytes(hashlib.sha256(text).digest()[:8])
    return parts, seconds, f"{digest:016x}"


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--url", required=True, help="the cluster to write to")
    parser.add_argument("--set", default="ohsumed", help="the labelled set to grow")
    parser.add_argument("--size", type=int, nargs="+", default=[100_000], help="records")
    parser.add_argument("--warm-up", type=int, default=30_000, help="records, before any timing")
    parser.add_argument("--repeat", type=int, default=3, help="runs to take the median of")
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    options = parser.parse_args()
    train = common.split_path(options.data, options.set, "train")
    print(f"{common.hardware()}; {options.set}\n")
    with tempfile.TemporaryDirectory() as folder:
        model, file, ready = (Path(folder, name) for name in ("model", "all.jsonl", "ready.jsonl"))
        common.run([*common.CLI, "train", train, "-o", model])
        real = list(common.read_jsonl(train))
        common.write_jsonl(file, common.grow(real, options.warm_up))
        warm_up(options.url, file, model, ready)
        if "first" in options.only:
            first(options.url, train)
        for size in options.size:
            common.write_jsonl(file, common.grow(real, size))
            if "index" in options.only:
                loading(options.url, file, size, model, options.repeat, "disk" in options.only)
            if "enrich" in options.only:
                updating(options.url, file, size, model, ready, options.repeat)
            if "slices" in options.only and size == min(options.size):
                slices(file, model)


if __name__ == "__main__":
    if sys.argv[1:2] == ["peer"]:
        {"load": peer_load, "update": peer_update, "fit": peer_fit}[sys.argv[2]](*sys.argv[3:])
    else:
        main()
