"""Labels from whole vocabularies beside Annif, the reasons for codes, and unrelated text.

Annif pins its own libraries, so install `annif[omikuji]` in another environment and give its
command as --annif. Omikuji learns for over ten minutes from the 300,000 titles.
"""

import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import coding_annif
import common
from common import CLI, Row, Timing, load, read_jsonl, run, split_path, table, write_jsonl
from peers import micro_f1

from es_keyphrase.evaluation.metrics import calibration_error

VOCABULARIES = {"librarian-fi": "finnish", "yso-titles-en": "english"}
PARTS = (*VOCABULARIES, "codes", "unrelated")
MODELS = ("mtsamples", "ohsumed", "banking77", "codiesp-es")
TEXTS = (*MODELS, "20ng", "sib200-en")


def answers(model: Path, file: Path, *options: str) -> list[Row]:
    output = model.with_name("answers.jsonl")
    run([*CLI, "annotate", model, file, "--json", *options], output=output)
    return list(read_jsonl(output))


def labels(rows: Sequence[Row]) -> list[str]:
    return [row["label"] for row in rows]


def f1_at_five(test: Sequence[Row], given: Sequence[Row]) -> float:
    """Return the mean over records of the F1 of the best five labels, in percent."""
    pairs = zip(test, given, strict=True)
    sets = [(set(row["labels"]), set(labels(answer["ranking"][:5]))) for row, answer in pairs]
    return 200 * sum(len(gold & best) / (len(gold) + 5) for gold, best in sets) / len(sets)


def miscalibration(test: Sequence[Row], given: Sequence[Row]) -> str:
    pairs = zip(test, given, strict=True)
    best = [(answer["labels"][0], row) for row, answer in pairs if answer["labels"]]
    right = [label["label"] in row["labels"] for label, row in best]
    return f"{calibration_error([label['score'] for label, _ in best], right):.3f}"


def vocabulary(data: Path, name: str, annif: Path | None, work: Path) -> Iterator[Sequence[object]]:
    def row(system: str, f1: float, timing: Timing, error: str | None = None) -> Sequence[object]:
        return system, f1, error, *timing

    train, language = split_path(data, name, "train"), VOCABULARIES[name]
    options = "--label-names", train.with_name("names.csv"), "--language", language
    timing = run([*CLI, "train", train, "-o", work / "model", *options])
    given = answers(work / "model", split_path(data, name, "test"), "--only", "labels")
    test = load(data, name, "test")
    yield row("es-keyphrase", f1_at_five(test, given), timing, miscalibration(test, given))
    for figures in coding_annif.figures(annif, data, name, language, work / name) if annif else ():
        yield row(*figures)


def codes(data: Path, work: Path) -> Iterator[Sequence[object]]:
    """Learn whole codes, and compare each right code's first phrase with what the coder marked."""
    name = "codiesp-es"
    train = write_jsonl(work / "codes.jsonl", load(data, name, "train") + load(data, name, "dev"))
    options = "--label-field", "codes", "--language", "spanish"
    run([*CLI, "train", train, "-o", work / "model", *options])
    file = split_path(data, name, "test")
    test = [row | {"labels": row["codes"]} for row in read_jsonl(file)]
    given = answers(work / "model", file)
    marked = defaultdict(list)
    for row in read_jsonl(file.with_name("spans.jsonl.gz")):
        marked[row["id"], row["code"]] += row["spans"]
    overlaps = [
        any(
            start < right and left < end
            for phrase in label["phrases"][:1]
            for start, end in phrase["spans"]
            for left, right in marked[row["id"], label["label"]]
        )
        for row, answer in zip(test, given, strict=True)
        for label in answer["labels"]
        if label["label"] in row["labels"]
    ]
    f1 = micro_f1(test, [labels(answer["labels"]) for answer in given])
    yield f1, miscalibration(test, given), 100 * sum(overlaps) / len(overlaps)


def unrelated(data: Path, work: Path) -> Iterator[Sequence[object]]:
    """Give each model all its own test texts, and 500 of each other set."""
    for name in MODELS:
        run([*CLI, "train", split_path(data, name, "train"), "-o", work / "model"])
        tests = {other: load(data, other, "test") for other in TEXTS}
        rows = (
            row | {"id": f"{other} {row['id']}"}
            for other, test in tests.items()
            for row in test[:: 1 if other == name else 1 + len(test) // 500]
        )
        labelled = defaultdict(list)
        file = write_jsonl(work / "texts.jsonl", rows)
        for answer in answers(work / "model", file, "--only", "labels"):
            labelled[answer["id"].partition(" ")[0]].append(bool(answer["labels"]))
        yield name, *(f"{100 * sum(own) / len(own):.1f}" for own in labelled.values())


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--annif", type=Path, metavar="COMMAND", help="without it, no peers")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    options = parser.parse_args()
    print(common.hardware(), end="\n\n")
    with tempfile.TemporaryDirectory() as folder:
        data, work = options.data, Path(folder)
        header = ("system", "F1@5", "calibration error", "train, s", "CPU s", "MB")
        for name in VOCABULARIES:
            if name in options.only:
                table(header, vocabulary(data, name, options.annif, work), name)
        if "codes" in options.only:
            header = ("micro-F1", "calibration error", "first phrase overlaps the coder's span, %")
            table(header, codes(data, work), "Whole codes of codiesp-es")
        if "unrelated" in options.only:
            table(("model", *TEXTS), unrelated(data, work), "Texts that get a label, %")


if __name__ == "__main__":
    main()
