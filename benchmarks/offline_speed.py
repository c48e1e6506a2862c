"""Whole commands that need no cluster, beside their peers: train, annotate and --help."""

import sys
import tempfile
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path

import common
from common import CLI, Timing, grow, load, race, read_jsonl, run, table, write_jsonl
from peers import micro_f1

PEERS = [sys.executable, Path(__file__).with_name("peers.py")]
TITLES = {"svc": "TF-IDF and LinearSVC", "fasttext": "fastText"}
HEADER = ("job", "peer", "ours, s", "peer, s", "times as fast", "ours, MB", "peer, MB")
SMALL_TRAINING, SMALL_FILE = 500, 100


def beside(job: str, peer: str, ours: Timing, theirs: Timing) -> tuple[object, ...]:
    ratio = theirs.seconds / ours.seconds
    return job, peer, ours.seconds, theirs.seconds, ratio, ours.megabytes, theirs.megabytes


def annotate(model: Path, file: Path) -> list[object]:
    return [*CLI, "annotate", model, file, "--only", "labels", "--json"]


def against_peers(
    data: Path, work: Path, peers: Sequence[str], n_train: int, n_posts: int, repeat: int
) -> Iterator[tuple[object, ...]]:
    """Leave the models of the larger training file in `work`."""
    train, test = load(data, "20ng", "train"), load(data, "20ng", "test")
    model = work / "ours"
    for rows in (train[:SMALL_TRAINING], train[:n_train]):
        file = write_jsonl(work / "train.jsonl", rows)
        command = [*CLI, "train", file, "-o", model]
        run(command)  # compiles the kernels, once for each installation
        rivals = [[*PEERS, "train", peer, file, work / peer] for peer in peers]
        ours, *others = race([command, *rivals], repeat)
        for peer, theirs in zip(peers, others, strict=True):
            yield beside(f"train, {len(rows):,} posts", TITLES[peer], ours, theirs)
    for size in (SMALL_FILE, n_posts):
        file = write_jsonl(work / "posts.jsonl", grow(test, size))
        run(annotate(model, file))
        rivals = [[*PEERS, "predict", peer, work / peer, file] for peer in peers]
        ours, *others = race([annotate(model, file), *rivals], repeat)
        for peer, theirs in zip(peers, others, strict=True):
            yield beside(f"annotate --only labels, {size:,} posts", TITLES[peer], ours, theirs)
    ours, theirs = race(
        [[*CLI, "--help"], [sys.executable, "-c", "import elasticsearch"]], 5 * repeat
    )
    yield beside("--help", "import elasticsearch", ours, theirs)


def timed_models(data: Path, work: Path, peers: Sequence[str]) -> Iterator[tuple[object, ...]]:
    """Show that speed was not bought with accuracy."""
    file, test = common.split_path(data, "20ng", "test"), load(data, "20ng", "test")
    commands = {"ours": annotate(work / "ours", file)}
    commands |= {peer: [*PEERS, "predict", peer, work / peer, file] for peer in peers}
    for name, command in commands.items():
        run(command, output=work / "answers.jsonl")
        rows = read_jsonl(work / "answers.jsonl")
        answers = [[given["label"] for given in row["labels"]] for row in rows]
        size = (work / name).stat().st_size / 1e6
        yield TITLES.get(name, "es-keyphrase"), micro_f1(test, answers), size


def growth(data: Path, work: Path, sizes: Sequence[int]) -> Iterator[tuple[object, ...]]:
    abstracts = load(data, "ohsumed", "train") + load(data, "ohsumed", "test")
    model = work / "abstracts"
    run([*CLI, "train", common.split_path(data, "ohsumed", "train"), "-o", model])
    for size in sizes:
        file = write_jsonl(work / "grown.jsonl", grow(abstracts, size))
        learned = run([*CLI, "train", file, "-o", work / "grown"])
        labelled = run(annotate(model, file))
        yield (
            *(size, learned.seconds, learned.megabytes),
            *(labelled.seconds, round(size / labelled.seconds), labelled.megabytes),
        )


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--train", type=int, default=11_314, help="posts to train on")
    parser.add_argument("--posts", type=int, default=60_000, help="posts to annotate")
    parser.add_argument("--growth", type=int, nargs="*", default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--repeat", type=int, default=3, help="runs to take the median of")
    parser.add_argument("--no-fasttext", action="store_true", help="it is slow to train")
    options = parser.parse_args()
    peers = ["svc", "fasttext"] if find_spec("fasttext") and not options.no_fasttext else ["svc"]
    print(common.hardware(), end="\n\n")
    with tempfile.TemporaryDirectory() as folder:
        data, work = options.data, Path(folder)
        rows = against_peers(data, work, peers, options.train, options.posts, options.repeat)
        table(HEADER, rows, "Whole commands on 20ng")
        header = ("model", "accuracy", "file, MB")
        table(header, timed_models(data, work, peers), "The models that were timed")
        if options.growth:
            header = ("abstracts", "train, s", "MB", "annotate --only labels, s", "records/s", "MB")
            table(header, growth(data, work, options.growth), "Growth")


if __name__ == "__main__":
    main()
