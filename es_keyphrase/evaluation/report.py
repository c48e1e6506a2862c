"""An evaluation for people to read: a summary, and tables with their plots."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .metrics import Scores
from .plots import Point, curve, histogram
from .tally import Evaluation

_SHOWN_THRESHOLDS = (0.0, 0.3, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
_SAFE = 0.9  # the precision for which the summary names a threshold
_SEVERAL = 1.02  # labels a record, from which "all of them right" is no fair headline


class Section(NamedTuple):
    """A table and its plots. Its first `names` columns are names, the rest figures."""

    title: str
    note: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    names: int = 1
    plots: Sequence[str] = ()
    bars: Sequence[float] = ()


def summary(result: Evaluation) -> list[str]:
    """Say in plain words how good the labels are, and what a safe threshold would cost."""
    if "accuracy" not in result:
        return []
    if _has_several(result):
        lines = [
            f"Of the labels given, {result['precision']:.1%} are right, and they are "
            f"{result['recall']:.1%} of the labels that the records really have. "
            f"A record has {result['labels_per_record']:.1f} labels on average."
        ]
    else:
        lines = [
            f"{result['accuracy']:.1%} of the records get the right label, and for "
            f"{result['top_k']['3']:.1%} it is among the best three."
        ]
    shown = [row for row in result["coverage"] if row["min_confidence"] in _SHOWN_THRESHOLDS]
    safe = next((row for row in shown if row["precision"] >= _SAFE), None)
    if safe and safe["min_confidence"]:
        lines.append(
            f"With `min_confidence=` at {safe['min_confidence']}, {safe['precision']:.1%} of the "
            f"labels given are right, and {safe['recall']:.1%} of the real labels are still found."
        )
    return lines


def _has_several(result: Evaluation) -> bool:
    return result["labels_per_record"] > _SEVERAL


def introduction(result: Evaluation) -> list[str]:
    """Say what was measured, and what a reader must know before trusting the figures."""
    how = f"in {result['folds']}-fold cross-validation" if "folds" in result else "of a test file"
    lines = [f"{result['records']:,} records {how}."]
    if "accuracy" in result:
        lines[0] += f" {result['labelled']:,} have labels; the method is {result['method']}."
    if "sampled_from" in result:
        lines.append(f"They are a sample of {result['sampled_from']:,}; `sample=` sets its size.")
    if repeated := result.get("repeated"):
        lines.append(f"{repeated:,} of them were also learned from, which flatters the figures.")
    if unseen := result.get("unseen_labels"):
        more = f" and {len(unseen) - 20:,} more" if len(unseen) > 20 else ""
        lines.append(f"Labels that training never saw: {', '.join(unseen[:20])}{more}.")
    return lines


def sections(result: Evaluation) -> Iterator[Section]:
    if "accuracy" in result:
        yield _scores(result)
        if result["coverage"]:
            yield _coverage(result)
            yield _calibration(result)
        yield _classes(result)
        if result["confusions"]:
            yield _confusions(result)
        if "neighbours" in result:
            yield _neighbours(result)
    if "keywords" in result:
        yield Section(
            "Keywords",
            f"Against the own keywords of {result['with_keywords']:,} records, compared by stems.",
            ("best", "precision", "recall", "F1"),
            [
                (str(row["top"]), *map(_percent, (row["precision"], row["recall"], row["f1"])))
                for row in result["keywords"]
            ],
            names=0,
        )


def _percent(share: float) -> str:
    return f"{share:.1%}"


def _scores(result: Evaluation) -> Section:
    def figures(scores: Scores) -> dict[str, float]:
        exact = {"accuracy": scores["accuracy"]}
        shares = {
            "micro-F1": scores["micro_f1"],
            "macro-F1": scores["macro_f1"],
            "precision": scores["precision"],
            "recall": scores["recall"],
            **{f"top-{k}": share for k, share in scores["top_k"].items()},
        }
        return shares | exact if _has_several(result) else exact | shares

    columns = {"es-keyphrase": figures(result)}
    note = "Accuracy: all of a record's labels are right. Top-k: one of the best k is."
    if "parents" in result:
        columns["by parent"] = figures(result["parents"])
        note += " By parent: each label counts as the one above it, so E11.9 is right for E11.65."
    if "more_like_this" in result:
        columns["more_like_this"] = figures(result["more_like_this"])
    rows = [
        (name, *(_percent(column[name]) for column in columns.values()))
        for name in columns["es-keyphrase"]
    ]
    return Section("Labels", note, ("figure", *columns), rows)


def _coverage(result: Evaluation) -> Section:
    rows = result["coverage"]
    points = [
        Point(row["coverage"], row["precision"], f"at least {row['min_confidence']}")
        for row in rows
    ]
    return Section(
        "What each threshold costs",
        "For each `min_confidence=`: the records that keep a label (coverage), the kept labels "
        "that are right (precision), and the real labels that are found (recall).",
        ("at least", "coverage", "precision", "recall", "records", "right", "wrong"),
        [
            (
                f"{row['min_confidence']:.2f}",
                *map(_percent, (row["coverage"], row["precision"], row["recall"])),
                *(f"{count:,}" for count in (row["records"], row["right"], row["wrong"])),
            )
            for row in rows
            if row["min_confidence"] in _SHOWN_THRESHOLDS
        ],
        names=0,
        plots=[curve(points, "Coverage", "Precision")],
    )


def _calibration(result: Evaluation) -> Section:
    rows = result["calibration"]
    most = max(row["records"] for row in rows)
    points = [
        Point(
            row["confidence"],
            row["accuracy"],
            f"{row['records']:,} records",
            2 + 6 * (row["records"] / most) ** 0.5,
        )
        for row in rows
    ]
    return Section(
        "Calibration",
        f"Expected calibration error {result['calibration_error']:.3f}: how far the best label's "
        "score is from the share of such labels that are right.",
        ("mean score", "right", "records"),
        [(_percent(r["confidence"]), _percent(r["accuracy"]), f"{r['records']:,}") for r in rows],
        names=0,
        plots=[curve(points, "Score", "Right", diagonal=True)],
    )


def _titles(result: Evaluation) -> dict[str, str]:
    return {r["label"]: f"{r['label']} {r.get('name', '')}".strip() for r in result["classes"]}


def _classes(result: Evaluation) -> Section:
    titles = _titles(result)
    return Section(
        "Classes",
        "The largest first.",
        ("label", "records", "predicted", "precision", "recall", "F1"),
        [
            (
                titles[row["label"]],
                f"{row['records']:,}",
                f"{row['predicted']:,}",
                *map(_percent, (row["precision"], row["recall"], row["f1"])),
            )
            for row in result["classes"]
        ],
        bars=[row["f1"] for row in result["classes"]],
    )


def _confusions(result: Evaluation) -> Section:
    titles, rows = _titles(result), result["confusions"]
    return Section(
        "Commonest confusions",
        "A record's own label, and the one that it got instead.",
        ("label", "predicted", "records"),
        [(titles[row["label"]], titles[row["predicted"]], f"{row['records']:,}") for row in rows],
        names=2,
        bars=[row["records"] / rows[0]["records"] for row in rows],
    )


def _neighbours(result: Evaluation) -> Section:
    rows = result["neighbours"]
    means = " and ".join(f"{row['mean']:.1f} of the best {row['best']}" for row in rows)
    return Section(
        "Neighbours of the same class",
        f"Records, by how many of their nearest share a label with them. On average: {means}.",
        ("same class", *(f"in the best {row['best']}" for row in rows)),
        [
            (str(n), *(f"{row['records'][n]:,}" if n <= row["best"] else "" for row in rows))
            for n in range(rows[-1]["best"] + 1)
        ],
        names=0,
        plots=[
            histogram(rows[-1]["records"], f"Same-class records in the best {rows[-1]['best']}")
        ],
    )
