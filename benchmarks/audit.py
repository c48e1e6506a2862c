"""How many wrong labels `audit` finds, and how fast, beside cleanlab. Needs a cluster.

One label in twenty is replaced by another at random, and each tool names as many suspects. cleanlab
reads five-fold probabilities of logistic regression on TF-IDF, and is given the better of its two
scores. Times are those of whole commands; ours reads the records from an index.
"""

import random
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from statistics import mean

import common
import orjson
from common import CLI, Row, load, read_jsonl, run, table, text_of, write_jsonl

SETS = ("20ng", "banking77", "mtsamples", "ohsumed", "sib200-el", "sib200-en")
_ONE_IN = 20
_SCORES = ("self_confidence", "normalized_margin")


def spoil(rows: list[Row], dice: random.Random) -> set[str]:
    """Replace some of the labels, and return the ids of their records."""
    classes = sorted({row["labels"][0] for row in rows})
    chosen = dice.sample(rows, len(rows) // _ONE_IN)
    for row in chosen:
        row["labels"] = [dice.choice([it for it in classes if it != row["labels"][0]])]
    return {row["id"] for row in chosen}


def run_cleanlab(file: Path) -> None:
    """Print the ids, the most doubtful first, once for each score."""
    import numpy as np
    from cleanlab.rank import get_label_quality_scores
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import cross_val_predict

    rows = list(read_jsonl(file))
    labels = np.unique([row["labels"][0] for row in rows], return_inverse=True)[1]
    vectors = TfidfVectorizer(sublinear_tf=True, min_df=2).fit_transform(map(text_of, rows))
    model = LogisticRegression(C=10, max_iter=300)
    probabilities = cross_val_predict(model, vectors, labels, cv=5, method="predict_proba")
    for method in _SCORES:
        order = np.argsort(get_label_quality_scores(labels, probabilities, method=method))
        print(orjson.dumps({"ids": [rows[place]["id"] for place in order]}).decode())


def measure(data: Path, name: str, size: int, repeat: int, work: Path) -> list[float]:
    from labels import scratch_index

    dice, rows = random.Random(0), load(data, name, "train")
    rows = dice.sample(rows, min(size, len(rows)))
    wrong, out = spoil(rows, dice), work / "suspects.jsonl"
    file = write_jsonl(work / "records.jsonl", rows)

    def found(ids: Iterable[str]) -> float:
        return 100 * len(wrong.intersection(list(ids)[: len(wrong)])) / len(wrong)

    peer = run([sys.executable, __file__, "cleanlab", file], output=out, repeat=repeat)
    theirs = max(found(row["ids"]) for row in read_jsonl(out))
    with scratch_index() as index:
        run([*CLI, "index", index, file])
        own = run([*CLI, "audit", index, "--top", len(wrong), "--json"], output=out, repeat=repeat)
    ours = found(row["id"] for row in read_jsonl(out))
    return [len(rows), theirs, ours, peer.seconds, own.seconds, peer.cpu_seconds, own.cpu_seconds]


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--sets", nargs="+", default=SETS)
    parser.add_argument("--records", type=int, default=3_000, help="the most of each set")
    parser.add_argument("--repeat", type=int, default=3)
    options = parser.parse_args()
    figures = []

    def row(name: str, work: Path) -> list[object]:
        figures.append(measure(options.data, name, options.records, options.repeat, work))
        return [name, *figures[-1]]

    print(common.hardware(), end="\n\n")
    units = ("% wrong", "seconds", "CPU seconds")
    header = ["set", "records", *(f"{who}, {it}" for it in units for who in ("cleanlab", "audit"))]
    with tempfile.TemporaryDirectory() as folder:
        table(header, (row(name, Path(folder)) for name in options.sets), "Wrong labels")
    theirs, ours = (mean(it[column] for it in figures) for column in (1, 2))
    print(f"Wrong labels among the suspects, on average: cleanlab {theirs:.1f}%, audit {ours:.1f}%")


if __name__ == "__main__":
    if sys.argv[1:2] == ["cleanlab"]:
        run_cleanlab(Path(sys.argv[2]))
    else:
        main()
