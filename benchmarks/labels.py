"""Labels on each set's test split, beside LinearSVC, fastText and more_like_this.

Needs a cluster (ES_KEYPHRASE_URL, or the local node) unless --no-cluster is given.
"""

import tempfile
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import common
import peers
from common import CLI, Row, grow, load, read_jsonl, run, split_path, table, text_of, write_jsonl
from more_like_this import vote
from peers import Labels, micro_f1

import es_keyphrase
from es_keyphrase.engine.query.queries import more_like_this
from es_keyphrase.engine.store.state import model_index
from es_keyphrase.evaluation.metrics import calibration_error

# Each set's language, for the cluster's analyzer. Ours is only told a language that is no default.
SETS = {
    "ohsumed": "english",
    "ohsumed-multi": "english",
    "20ng": "english",
    "banking77": "english",
    "mtsamples": "english",
    "sib200-el": "greek",
    "codiesp-es": "spanish",
}
PEERS = ("more_like_this", "tuned", "fastText", "LinearSVC")
OURS = ("paper", "neighbours", "weights", "auto")
_HITS = {"size": 30, "_source": False, "docvalue_fields": ["labels"]}
_BATCH = 200

Figures = dict[str, float]


@contextmanager
def scratch_index() -> Iterator[str]:
    name = f"benchmark-labels-{uuid.uuid4().hex[:8]}"
    try:
        yield name
    finally:
        for index in (name, model_index(name)):
            es_keyphrase.connect().client.indices.delete(index=index, ignore_unavailable=True)


def trained_peers(train: list[Row], test: list[Row], fasttext: bool) -> Figures:
    """LinearSVC is given the better of words and words with pairs, judged on the test split."""
    if peers.is_multi(train):
        tries = [peers.multi_svc(train, test, pairs) for pairs in (False, True)]
    else:
        tries = [peers.predict_svc(peers.fit_svc(train, pairs), test) for pairs in (False, True)]
    figures = {"LinearSVC": max(micro_f1(test, answers) for answers in tries)}
    if fasttext and not peers.is_multi(train):
        figures["fastText"] = micro_f1(
            test, peers.predict_fasttext(peers.fit_fasttext(train), test)
        )
    return figures


def cluster_peers(train: list[Row], test: list[Row], language: str) -> Figures:
    """Vote among the hits of more_like_this, on an index with the language's own analyzer."""
    from elasticsearch.helpers import bulk

    cluster = es_keyphrase.connect()
    fields = {"text": {"type": "text", "analyzer": language}, "labels": {"type": "keyword"}}
    figures = {}
    with scratch_index() as index:
        cluster.client.indices.create(index=index, mappings={"properties": fields})
        documents = ({"text": text_of(row), "labels": row["labels"]} for row in train)
        bulk(cluster.client, documents, index=index)
        cluster.client.indices.refresh(index=index)
        for name, tuned in (("more_like_this", False), ("tuned", True)):
            queries = [more_like_this(["text"], text_of(row), tuned=tuned) for row in test]
            bodies = [{"query": query, **_HITS} for query in queries]
            answers = [
                [given["label"] for given in vote(reply["hits"]["hits"])]
                for start in range(0, len(bodies), _BATCH)
                for reply in cluster.msearch(index, bodies[start : start + _BATCH])
            ]
            figures[name] = micro_f1(test, answers)
    return figures


def judged(command: Sequence[object], test: list[Row], work: Path) -> tuple[float, float]:
    """Return the micro-F1 and calibration error of a command's answers."""
    run([*CLI, *command, "--json"], output=work / "answers.jsonl")
    decisions = [row["labels"] for row in read_jsonl(work / "answers.jsonl")]
    answers: Labels = [[given["label"] for given in labels] for labels in decisions]
    best = [(labels[0], row) for labels, row in zip(decisions, test, strict=True) if labels]
    right = [given["label"] in row["labels"] for given, row in best]
    return micro_f1(test, answers), calibration_error([given["score"] for given, _ in best], right)


def ours(
    data: Path, name: str, work: Path, cluster: bool, paper: bool
) -> dict[str, tuple[float, float]]:
    train, file = split_path(data, name, "train"), split_path(data, name, "test")
    test = load(data, name, "test")
    options = [] if SETS[name] in ("english", "greek") else ["--language", SETS[name]]
    run([*CLI, "train", train, "-o", work / "model", *options])
    figures = {
        "weights": judged(["annotate", work / "model", file, "--only", "labels"], test, work)
    }
    if cluster:
        with scratch_index() as index:
            run([*CLI, "index", index, train, *options])
            for method in ("neighbours", "auto"):
                command = ["classify", index, "--file", file, "--method", method]
                figures[method] = judged(command, test, work)
    if cluster and paper:
        with scratch_index() as index:
            run([*CLI, "index", index, train, *options, "--preset", "paper"])
            command = ["classify", index, "--file", file, "--method", "neighbours"]
            figures["paper"] = judged(command, test, work)
    return figures


def many_classes(data: Path, size: int, n_classes: int) -> Iterator[Row]:
    """Grow records in `n_classes` classes, each made of a few real abstracts of one category."""
    rows = sorted(load(data, "ohsumed-multi", "train"), key=lambda row: row["labels"])
    for number, row in enumerate(rows):
        row["labels"] = [f"{number * n_classes // len(rows):04d}"]
    return grow(rows, size)


def memory(
    data: Path, work: Path, size: int, n_classes: int, cluster: bool
) -> Iterator[tuple[object, ...]]:
    many = write_jsonl(work / "many.jsonl", many_classes(data, size, n_classes))
    files = {"20ng": split_path(data, "20ng", "train")}
    files[f"{size:,} records in {n_classes:,} classes"] = many
    for title, file in files.items():
        timing = run([*CLI, "train", file, "-o", work / "model"])
        stored = None
        if cluster:
            with scratch_index() as index:
                first = next(read_jsonl(file))
                es_keyphrase.connect().client.index(index=index, document=first, refresh=True)
                run([*CLI, "import", index, work / "model", "--in-place"])
                answer = es_keyphrase.classify(es_keyphrase.connect(), index, text_of(first))
                stored = "yes" if answer["labels"] else "no"
        yield title, timing.seconds, timing.megabytes, (work / "model").stat().st_size / 1e6, stored


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--sets", nargs="*", choices=SETS, default=list(SETS))
    parser.add_argument("--no-cluster", action="store_true", help="only what needs no cluster")
    parser.add_argument("--no-peers", action="store_true", help="nor the paper preset")
    parser.add_argument("--no-fasttext", action="store_true", help="it is slow to train")
    parser.add_argument(
        "--records", type=int, default=100_000, help="of the memory run; 0 skips it"
    )
    parser.add_argument("--classes", type=int, default=2_000, help="of the memory run")
    options = parser.parse_args()
    data, cluster = options.data, not options.no_cluster
    fasttext = find_spec("fasttext") is not None and not options.no_fasttext
    errors = []

    def row(name: str, work: Path) -> list[object]:
        train, test = load(data, name, "train"), load(data, name, "test")
        figures = {} if options.no_peers else trained_peers(train, test, fasttext)
        if cluster and not options.no_peers:
            figures |= cluster_peers(train, test, SETS[name])
        own = ours(data, name, work, cluster, not options.no_peers)
        figures |= {method: f1 for method, (f1, _) in own.items()}
        errors.append([name, *(f"{own[m][1]:.3f}" if m in own else None for m in OURS)])
        return [name, *(f"{figures[c]:.1f}" if c in figures else None for c in PEERS + OURS)]

    print(common.hardware(), end="\n\n")
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        if options.sets:
            table(("set", *PEERS, *OURS), (row(name, work) for name in options.sets), "Micro-F1")
            table(("set", *OURS), errors, "Expected calibration error of the best label")
        if options.records:
            header = ("train", "seconds", "peak MB", "model, MB", "answers from the cluster")
            table(header, memory(data, work, options.records, options.classes, cluster), "Memory")


if __name__ == "__main__":
    main()
