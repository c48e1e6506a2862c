"""Keyword accuracy and speed beside YAKE.

    python benchmarks/keywords.py --data DIR

Accuracy is F1 at 10 on each set's test split. "Untaught" uses tables fitted on the other sets
alone. Speed is that of whole commands, start-up included.
"""

import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import common
import orjson

YAKE_LANGUAGES = {"english": "en", "french": "fr"}
FEW = 10  # records with keywords, for the column that has only a handful


def yake_keywords(rows: Iterator[common.Row], language: str) -> Iterator[list[str]]:
    import yake

    extractor = yake.KeywordExtractor(lan=YAKE_LANGUAGES[language], n=3, top=10)
    for row in rows:
        text = f"{row['title']}. {row['text']}" if row.get("title") else row["text"]
        yield [keyword for keyword, _ in extractor.extract_keywords(text)]


def answers_of(train, test, gold, analyzer, settings, tables=None):
    """Learn the keywords, boilerplate and terms of one corpus, and extract from another."""
    import numpy as np

    from es_keyphrase.core.sparse import Sparse
    from es_keyphrase.extraction import learn_keywords
    from es_keyphrase.extraction.repetition import learn_boilerplate
    from es_keyphrase.extraction.terms import Terms
    from es_keyphrase.extraction.terms.learning import Collection, Corrections, learn_terms

    if settings.method == "paper":
        return learn_keywords(train, gold, settings, analyzer).extract(test, analyzer, 10)
    each, none = np.arange(len(train)), np.empty(0, np.int32)
    boilerplate = learn_boilerplate(train, each)
    model = learn_keywords(train, gold, settings, analyzer, (), tables, boilerplate)
    unlabelled = Sparse(np.zeros(len(train) + 1, np.int64), none, none)
    records = Collection(model.boundaries.words(train), each, np.ones(len(train)), unlabelled, 0, 2)
    terms = Terms(learn_terms(records, model, Corrections((), (), {}), analyzer), (), boilerplate)
    return model.extract(test, analyzer, 10, terms=terms)


def accuracy(data: Path) -> None:
    # Imported here, so that the timed YAKE command does not pay for them.
    import fit_keywords

    from es_keyphrase.evaluation.metrics import calibration_error
    from es_keyphrase.evaluation.scoring import score_keywords, stem_keys
    from es_keyphrase.extraction import KeywordModel, KeywordSettings
    from es_keyphrase.text.analyzer import Analyzer

    train = {name: fit_keywords.records(data, name, "train") for name in fit_keywords.LANGUAGES}
    situations = {name: fit_keywords.situations(name, train[name]) for name in fit_keywords.FITTED}
    default, paper = KeywordSettings(), KeywordSettings().paper()
    f1, details = [], []
    for name, languages in fit_keywords.LANGUAGES.items():
        analyzer = Analyzer(languages)
        test = fit_keywords.records(data, name, "test")
        known, new = analyzer.analyze(train[name]), analyzer.analyze(test)
        gold, wanted = ([record.keywords for record in part] for part in (train[name], test))
        others = fit_keywords.fit(made for other, made in situations.items() if other != name)
        few = [keywords if doc < FEW else () for doc, keywords in enumerate(gold)]
        answers = [
            answers_of(known, new, gold, analyzer, paper),
            KeywordModel.alone(others["alone"]).extract(new, analyzer, 10),
            answers_of(known, new, [], analyzer, default, others),
            answers_of(known, new, few, analyzer, default, others),
            answers_of(known, new, gold, analyzer, default),
        ]
        found = [[[row["text"] for row in rows] for rows in answer] for answer in answers]
        peer = list(yake_keywords(iter(common.load(data, name, "test")), languages[0]))
        scores = [score_keywords(lists, wanted, analyzer) for lists in (peer, *found)]
        f1.append([name, *(100 * ten["f1"] for _, ten in scores)])
        pairs = zip(stem_keys(found[-1], analyzer), stem_keys(wanted, analyzer), strict=True)
        right = [key in own for keys, own in pairs for key in keys]
        error = calibration_error([row["score"] for rows in answers[-1] for row in rows], right)
        taught = [100 * at[part] for at in scores[-1] for part in ("precision", "recall", "f1")]
        details.append([name, *taught, f"{error:.3f}"])
    f1.append(["mean", *(sum(column) / len(f1) for column in list(zip(*f1, strict=True))[1:])])
    header = [
        "set",
        "YAKE",
        "paper preset",
        "no model",
        "untaught",
        f"{FEW} records taught",
        "taught",
    ]
    shown = [[name, *(f"{value:.1f}" for value in values)] for name, *values in f1]
    common.table(header, shown, "F1 at 10, percent")
    print(f"Untaught, the mean is {f1[-1][4] / f1[-1][1]:.2f} times YAKE's.\n")
    header = ["set", "P@5", "R@5", "F1@5", "P@10", "R@10", "F1@10", "calibration error"]
    common.table(header, details, "Taught")


def speed(data: Path, size: int, yake_size: int, folder: Path) -> None:
    abstracts = [
        row for part in ("train", "dev", "test") for row in common.load(data, "inspec", part)
    ]
    rows = list(common.grow(abstracts, size))
    model = folder / "inspec.model"
    common.run([*common.CLI, "train", common.split_path(data, "inspec", "train"), "-o", model])

    def ours(part: Sequence[common.Row]) -> list[object]:
        path = common.write_jsonl(folder / f"{len(part)}.jsonl", part)
        return [*common.CLI, "annotate", model, path, "--only", "keywords", "--json"]

    common.run(ours(abstracts))  # The first large run on a machine compiles the kernels.
    part = rows[:: max(size // yake_size, 1)]
    yake = [sys.executable, __file__, "yake", common.write_jsonl(folder / "y", part)]
    fifth, whole, peer = common.race([ours(rows[: size // 5]), ours(rows), yake], 3)
    runs = [("ours", size // 5, fifth), ("ours", size, whole), ("YAKE", len(part), peer)]
    common.table(
        ["command", "abstracts", "seconds", "abstracts a second", "peak MB"],
        [[name, n, took.seconds, n / took.seconds, took.megabytes] for name, n, took in runs],
        "Whole commands",
    )
    print(f"{size / whole.seconds / (len(part) / peer.seconds):.0f} times YAKE's rate.\n")

    papers = "\n\n".join(row["text"] for row in common.load(data, "semeval2010", "train"))
    lengths = [
        (mb, common.run(ours([{"text": papers[: mb * 1_000_000]}]), repeat=3)) for mb in (1, 3, 5)
    ]
    common.table(
        ["million characters", "seconds", "peak MB"],
        [[mb, took.seconds, took.megabytes] for mb, took in lengths],
        "One long record",
    )


def main() -> None:
    if sys.argv[1:2] == ["yake"]:
        for keywords in yake_keywords(common.read_jsonl(Path(sys.argv[2])), "english"):
            sys.stdout.buffer.write(orjson.dumps(keywords) + b"\n")
        return
    parser = common.parser(__doc__)
    parser.add_argument("--only", choices=["accuracy", "speed"])
    parser.add_argument("--size", type=int, default=50_000, help="abstracts to time")
    parser.add_argument("--yake-size", type=int, help="time YAKE on an even sample of this many")
    options = parser.parse_args()
    print(common.hardware(), end="\n\n")
    if options.only != "speed":
        accuracy(options.data)
    if options.only != "accuracy":
        with tempfile.TemporaryDirectory() as folder:
            speed(options.data, options.size, options.yake_size or options.size, Path(folder))


if __name__ == "__main__":
    main()
