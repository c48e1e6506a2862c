"""The classifiers that we are compared with, as whole commands on JSON Lines files.

python benchmarks/peers.py train svc|fasttext FILE MODEL
python benchmarks/peers.py predict svc|fasttext MODEL FILE
"""

import pickle
import re
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import orjson
from common import Row, read_jsonl, text_of

Labels = list[list[str]]

_BATCH = 5_000
_PREFIX = "__label__"
_TOKEN = re.compile(r"\w+")


def is_multi(rows: Iterable[Row]) -> bool:
    return any(len(row["labels"]) > 1 for row in rows)


def fit_svc(rows: Sequence[Row], pairs: bool = True) -> Any:
    """Fit sublinear TF-IDF of words, or of words and pairs, and LinearSVC: one label a record."""
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    pipeline = make_pipeline(_tf_idf(pairs), LinearSVC(random_state=0))
    return pipeline.fit([text_of(row) for row in rows], [row["labels"][0] for row in rows])


def _tf_idf(pairs: bool) -> Any:
    from sklearn.feature_extraction.text import TfidfVectorizer

    return TfidfVectorizer(sublinear_tf=True, ngram_range=(1, 1 + pairs), min_df=1 + pairs)


def predict_svc(pipeline: Any, rows: Sequence[Row]) -> Labels:
    return [[label] for label in pipeline.predict([text_of(row) for row in rows]).tolist()]


def multi_svc(train: Sequence[Row], test: Sequence[Row], pairs: bool) -> Labels:
    """Give the best label and all above a threshold that is tuned on a fifth of `train`."""
    import numpy as np

    held = train[::5]
    decide = _multi_decider([row for n, row in enumerate(train) if n % 5], held, pairs)
    threshold = max(np.arange(-1, 0.25, 0.05), key=lambda value: micro_f1(held, decide(value)))
    return _multi_decider(train, test, pairs)(threshold)


def _multi_decider(
    train: Sequence[Row], test: Sequence[Row], pairs: bool
) -> Callable[[float], Labels]:
    from sklearn.multiclass import OneVsRestClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import MultiLabelBinarizer
    from sklearn.svm import LinearSVC

    classes = MultiLabelBinarizer()
    pipeline = make_pipeline(_tf_idf(pairs), OneVsRestClassifier(LinearSVC(random_state=0)))
    pipeline.fit(map(text_of, train), classes.fit_transform(row["labels"] for row in train))
    scores = pipeline.decision_function(map(text_of, test))
    best = scores == scores.max(axis=1, keepdims=True)
    return lambda threshold: [*map(list, classes.inverse_transform(best | (scores > threshold)))]


def fit_fasttext(rows: Iterable[Row]) -> Any:
    import fasttext

    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        for row in rows:
            print(_PREFIX + row["labels"][0].encode().hex(), _plain(row), file=file)
        file.flush()
        return fasttext.train_supervised(file.name, lr=1.0, epoch=50, thread=2, verbose=0)


def predict_fasttext(model: Any, rows: Sequence[Row]) -> Labels:
    found, _ = model.predict([_plain(row) for row in rows])
    return [[bytes.fromhex(tag.removeprefix(_PREFIX)).decode() for tag in tags] for tags in found]


def _plain(row: Row) -> str:
    return " ".join(_TOKEN.findall(text_of(row).lower()))


def micro_f1(rows: Sequence[Row], answers: Labels) -> float:
    """Return micro-F1 in percent, counted here so that no peer is judged by our own code."""
    pairs = [(set(row["labels"]), set(given)) for row, given in zip(rows, answers, strict=True)]
    right = sum(len(gold & given) for gold, given in pairs)
    return 200 * right / sum(len(gold) + len(given) for gold, given in pairs)


def _train(peer: str, file: str, model: str) -> None:
    if peer == "svc":
        Path(model).write_bytes(pickle.dumps(fit_svc(list(read_jsonl(Path(file))))))
    else:
        fit_fasttext(read_jsonl(Path(file))).save_model(model)


def _predict(peer: str, model: str, file: str) -> None:
    if peer == "svc":
        fitted, predict = pickle.loads(Path(model).read_bytes()), predict_svc
    else:
        import fasttext

        fitted, predict = fasttext.load_model(model), predict_fasttext
    rows = read_jsonl(Path(file))
    while batch := list(islice(rows, _BATCH)):
        for row, labels in zip(batch, predict(fitted, batch), strict=True):
            answer = {"id": row["id"], "labels": [{"label": label} for label in labels]}
            sys.stdout.buffer.write(orjson.dumps(answer, option=orjson.OPT_APPEND_NEWLINE))


if __name__ == "__main__":
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    {"train": _train, "predict": _predict}[sys.argv[1]](*sys.argv[2:])
