"""An evaluation for people to read: as tables of text, and as one self-contained page."""

from collections.abc import Iterator, Sequence
from html import escape
from typing import NamedTuple

from .metrics import Scores
from .plots import Point, bar, curve, histogram
from .tally import Evaluation

_SHOWN_THRESHOLDS = (0.0, 0.3, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
_STYLE = """
:root { color-scheme: light dark; --ink: #1c2430; --soft: #566172; --rule: #dde2e9;
  --paper: #fff; --mark: #2563b8; }
@media (prefers-color-scheme: dark) { :root { --ink: #e6e9ee; --soft: #a3adbb; --rule: #363e4a;
  --paper: #14181e; --mark: #6ea8f5; } }
body { font: 15px/1.5 system-ui, sans-serif; color: var(--ink); background: var(--paper);
  max-width: 60rem; margin: 2rem auto; padding: 0 1rem; }
h1 { font-size: 1.6rem; margin: 0; } h2 { font-size: 1.15rem; margin: 2.2rem 0 0; }
h1, p, td { overflow-wrap: anywhere; } p { color: var(--soft); margin: .3rem 0 .8rem; }
.parts { display: flex; flex-wrap: wrap; gap: 1rem 2.5rem; align-items: start; }
.table { overflow-x: auto; max-width: 100%; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .25rem .7rem; border-bottom: 1px solid var(--rule); text-align: left; }
td { min-width: 4.5rem; }
.number { text-align: right; white-space: nowrap; min-width: 0; }
.plot { width: 27.5rem; max-width: 100%; } .bar { width: 6rem; }
text { font-size: 13px; fill: var(--soft); text-anchor: middle; } .end { text-anchor: end; }
.mark { fill: var(--mark); } .track { fill: var(--rule); } .grid { stroke: var(--rule); }
.line { fill: none; stroke: var(--mark); stroke-width: 2; }
.ideal { stroke: var(--soft); stroke-dasharray: 4 4; }
@media (max-width: 30rem) { table { font-size: 13px; } th, td { padding: .25rem .3rem; }
  .bar { display: none; } }
"""


class Section(NamedTuple):
    """A table and its plots. Its first `names` columns are names, the rest figures."""

    title: str
    note: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    names: int = 1
    plots: Sequence[str] = ()
    bars: Sequence[float] = ()


def introduction(result: Evaluation) -> list[str]:
    """Say what was measured, and what a reader must know before trusting the figures."""
    how = f"in {result['folds']}-fold cross-validation" if "folds" in result else "of a test file"
    lines = [f"{result['records']:,} records {how}."]
    if "accuracy" in result:
        lines[0] += f" {result['labelled']:,} have labels; the method is {result['method']}."
    if "sampled_from" in result:
        lines.append(f"They are a sample of {result['sampled_from']:,}; --sample sets its size.")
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
    def column(scores: Scores) -> list[str]:
        shares = scores["accuracy"], scores["micro_f1"], scores["macro_f1"], scores["precision"]
        return [*map(_percent, (*shares, scores["recall"], *scores["top_k"].values()))]

    figures = ["accuracy", "micro-F1", "macro-F1", "precision", "recall"]
    columns = {"figure": figures + [f"top-{k}" for k in result["top_k"]]}
    columns["es-keyphrase"] = column(result)
    if "more_like_this" in result:
        columns["more_like_this"] = column(result["more_like_this"])
    note = "Accuracy: all of a record's labels are right. Top-k: one of the best k is."
    return Section("Labels", note, list(columns), list(zip(*columns.values(), strict=True)))


def _coverage(result: Evaluation) -> Section:
    rows = result["coverage"]
    points = [
        Point(row["coverage"], row["precision"], f"--min-confidence {row['min_confidence']}")
        for row in rows
    ]
    return Section(
        "Precision against coverage",
        "With each --min-confidence: the records that get a label, and the labels that are right.",
        ("min-confidence", "coverage", "precision"),
        [
            (f"{row['min_confidence']:.2f}", _percent(row["coverage"]), _percent(row["precision"]))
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


def html_report(result: Evaluation) -> str:
    """Return one page that needs no other file, runs no script and holds no record's text."""
    title = escape(f"Evaluation of {result['subject']}")
    lines = "".join(f"<p>{escape(line)}</p>" for line in introduction(result))
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        '<meta http-equiv="Content-Security-Policy" '
        "content=\"default-src 'none'; style-src 'unsafe-inline'\">"
        f"<title>{title}</title><style>{_STYLE}</style></head>\n<body><h1>{title}</h1>{lines}\n"
        + "\n".join(map(_html_section, sections(result)))
        + "\n</body></html>\n"
    )


def _html_section(section: Section) -> str:
    def row(tag: str, cells: Sequence[str], last: str = "") -> str:
        written = [escape(cell) for cell in cells]
        kinds = [""] * section.names + [' class="number"'] * (len(cells) - section.names)
        pairs = zip(kinds, written, strict=True)
        return f"<tr>{''.join(f'<{tag}{kind}>{cell}</{tag}>' for kind, cell in pairs)}{last}</tr>"

    body = "".join(
        row("td", cells, f"<td>{bar(section.bars[n])}</td>" if section.bars else "")
        for n, cells in enumerate(section.rows)
    )
    return (
        f'<section><h2>{escape(section.title)}</h2><p>{escape(section.note)}</p><div class="parts">'
        f'{"".join(section.plots)}<div class="table" tabindex="0"><table>'
        f"<thead>{row('th', section.header)}</thead><tbody>{body}</tbody></table></div></div>"
        "</section>"
    )
