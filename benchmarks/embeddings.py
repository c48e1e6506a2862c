"""Labels with and without embeddings, beside logistic regression on the same encoder.

Needs no cluster. --multilingual names a folder that docs/embeddings.md shows how to export.
"""

import random
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import common
import numpy as np
import peers
from common import Row, load, table, text_of
from sklearn.linear_model import LogisticRegression

import es_keyphrase
from es_keyphrase.evaluation.metrics import calibration_error
from es_keyphrase.labelling.encoder import open_encoder
from es_keyphrase.labelling.encoder_files import pin

ENGLISH = "Xenova/all-MiniLM-L6-v2"
_DRAWS = 3  # of five records a class
_ASKED = 200  # texts of each collection
_COSTS = (1, 10, 100)


def five_a_class(rows: Sequence[Row], seed: int) -> list[Row]:
    seen: Counter[str] = Counter()
    kept = []
    for row in random.Random(seed).sample(rows, len(rows)):
        seen[row["labels"][0]] += 1
        if seen[row["labels"][0]] <= 5:
            kept.append(row)
    return kept


def ours(train: list[Row], test: list[Row], encoder: str | None) -> tuple[float, float]:
    """Return the accuracy, in which no label is a wrong one, and the calibration error."""
    model = es_keyphrase.train(train, embeddings=encoder)
    answers = [row["labels"] for row in es_keyphrase.annotate(model, test, only="labels")]
    pairs = [(it[0], row) for it, row in zip(answers, test, strict=True) if it]
    right = [best["label"] in row["labels"] for best, row in pairs]
    error = calibration_error([best["score"] for best, _ in pairs], right)
    return 100 * sum(right) / len(test), error


def encoder_alone(train: list[Row], test: list[Row], encoder: str) -> float:
    """Logistic regression is given the best of three costs, judged on the test split."""
    encode = open_encoder(pin(encoder)).encode
    taught, asked = (encode(list(map(text_of, rows))) for rows in (train, test))
    known, wanted = ([row["labels"][0] for row in rows] for rows in (train, test))
    fitted = (LogisticRegression(C=cost, max_iter=300).fit(taught, known) for cost in _COSTS)
    return 100 * max(it.score(asked, wanted) for it in fitted)


def accuracies(data: Path, multilingual: str | None) -> Iterator[list[object]]:
    cases = [("banking77", few, "banking77", ENGLISH) for few in (False, True)]
    if multilingual:
        cases += [("sib200-el", few, "sib200-el", multilingual) for few in (False, True)]
        cases += [("sib200-en", False, "sib200-el", multilingual)]
    for taught, few, asked, encoder in cases:
        rows, test = load(data, taught, "train"), load(data, asked, "test")
        figures = [
            (
                peers.micro_f1(test, peers.predict_svc(peers.fit_svc(train, pairs=False), test)),
                encoder_alone(train, test, encoder),
                ours(train, test, None)[0],
                *ours(train, test, encoder),
            )
            for train in ([five_a_class(rows, seed) for seed in range(_DRAWS)] if few else [rows])
        ]
        yield [taught + ", five a class" * few, asked, *np.mean(figures, axis=0).tolist()]


def labelled_shares(data: Path, asked: Sequence[str]) -> Iterator[list[object]]:
    """Ask a model of banking77 about the test texts of each collection."""
    train = load(data, "banking77", "train")
    for encoder in (None, ENGLISH):
        model = es_keyphrase.train(train, embeddings=encoder)
        shares = []
        for name in asked:
            rows = load(data, name, "test")
            rows = rows if name == "banking77" else random.Random(0).sample(rows, _ASKED)
            answers = es_keyphrase.annotate(model, rows, only="labels")
            shares.append(100 * float(np.mean([bool(it["labels"]) for it in answers])))
        yield [encoder or "none", *shares]


def speeds(data: Path, encoders: Sequence[str]) -> Iterator[list[object]]:
    """Time texts that no other table has, since an encoder remembers what it has read."""
    for encoder in encoders:
        encode, rates = open_encoder(pin(encoder)).encode, []
        for name, split in (("sib200-en", "dev"), ("ohsumed", "train")):
            texts = list(map(text_of, load(data, name, split)[-99:]))
            start = time.process_time()
            encode(texts)
            rates.append(len(texts) / (time.process_time() - start))
        yield [Path(encoder).name, *rates]


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--multilingual", metavar="FOLDER", help="adds the rows for Greek")
    options = parser.parse_args()
    print(common.hardware(), end="\n\n")
    columns = ["LinearSVC", "encoder alone", "phrases alone", "with embeddings"]
    table(
        ["trained on", "asked", *columns, "calibration error"],
        accuracies(options.data, options.multilingual),
        "Accuracy",
    )
    asked = ["banking77", "sib200-en", "sib200-el", "ohsumed"]
    table(["encoder", *asked], labelled_shares(options.data, asked), "Texts that get a label, %")
    encoders = [ENGLISH, *filter(None, [options.multilingual])]
    table(["encoder", "sentences", "abstracts"], speeds(options.data, encoders), "A CPU second")


if __name__ == "__main__":
    main()
