"""Fit the likelihood tables that ship with the package, on the keyword sets' training splits.

    python benchmarks/fit_keywords.py --data DIR

The tables hold bin edges, log ratios and weights: numbers only, and no word of any text.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import common
import numpy as np
import orjson

from es_keyphrase.extraction.bayes import BINS, NO_EDGE, SHIPPED, Bayes, Firmness
from es_keyphrase.extraction.boundaries import Boundaries
from es_keyphrase.extraction.features import FEATURES
from es_keyphrase.extraction.learning import HeldOutCandidates, KeywordLesson, examples, teach
from es_keyphrase.extraction.statistics import Statistics
from es_keyphrase.text.analyzer import Analyzer
from es_keyphrase.text.records import Fields, Record

LANGUAGES = {
    "inspec": ("english", "greek"),
    "semeval2010": ("english", "greek"),
    "kdd": ("english", "greek"),
    "taln-fr": ("french",),
}
FITTED = ("inspec", "semeval2010", "kdd")  # taln-fr is non-commercial: it is only measured on
_PARTS = 12
_KEYWORDS = 3_000  # that each set counts for, whatever its size
# Weights kept near plain naive Bayes, where all are equal, carry over best to other collections.
_WEIGHT = 0.15
_FIRMNESS = {
    "alone": Firmness(30, 4_000),
    "untaught": Firmness(30, 4_000),
    "taught": Firmness(30, 1_000),
}


def records(data: Path, name: str, split: str) -> list[Record]:
    return [Fields().record(row) for row in common.load(data, name, split)]


def situations(name: str, train: list[Record]) -> dict[str, list[HeldOutCandidates]]:
    """Return trials that stand for the collections that users have: small or large, and so on."""
    analyzer = Analyzer(LANGUAGES[name])
    chance = np.random.default_rng(0)
    made: dict[str, list[HeldOutCandidates]] = {kind: [] for kind in _FIRMNESS}
    for part, corpus in enumerate(map(analyzer.analyze, _lengths(train))):
        gold = [record.keywords for record in train]
        held = np.arange(part, len(train), _PARTS)
        rest = chance.permutation(np.delete(np.arange(len(train)), held))
        others = np.sort(rest[: (len(rest), len(rest), 100, len(rest), len(rest), 15)[part % 6]])
        docs = np.concatenate([others, held])
        lesson = KeywordLesson(
            corpus.take(docs), [gold[doc] for doc in docs], analyzer, Boundaries()
        )
        held = np.arange(len(others), len(docs))
        # Keywords are as often wanted for the records that were counted as for new ones.
        left_out = held if part % 2 else None
        taught = chance.permutation(len(others))[: (10, 30, 100, 300)[part % 4]]
        for kind, docs in [("untaught", taught[:0]), ("taught", np.sort(taught))]:
            made[kind].append(lesson.trial(held, lesson.statistics(docs, left_out)))
        made["alone"].append(lesson.trial(held, Statistics.of_nothing()))
    return {kind: _balanced(trials) for kind, trials in made.items()}


def _lengths(train: list[Record]) -> Iterator[list[Record]]:
    """Cut long records short in some parts, as no set has records of a few pages."""
    for part in range(_PARTS):
        most = (None, 4_000, None, 12_000)[(part + part // 4) % 4]
        yield [Record(r.id, tuple((f, text[:most]) for f, text in r.texts)) for r in train]


def _balanced(trials: list[HeldOutCandidates]) -> list[HeldOutCandidates]:
    weight = _KEYWORDS / sum(trial.keyword.sum() for trial in trials)
    return [trial._replace(weight=weight) for trial in trials]


def fit(sets: Iterable[dict[str, list[HeldOutCandidates]]]) -> dict[str, Bayes]:
    sets = list(sets)
    tables = {}
    for kind, firmness in _FIRMNESS.items():
        trials = [trial for made in sets for trial in made[kind]]
        start = Bayes.blank(_edges(trials))
        start.weights[:] = [_WEIGHT] * len(FEATURES) + [-3]
        tables[kind] = teach(start, trials, firmness)
    return tables


def _edges(trials: list[HeldOutCandidates]) -> np.ndarray:
    """Cut each feature at the quantiles of the keywords' values."""
    keyword = np.concatenate([trial.keyword[trial.rows] for trial in trials])
    weight = np.concatenate([trial.weight / trial.chance for trial in trials])[keyword]
    edges = np.full((len(FEATURES), BINS - 1), NO_EDGE, np.float32)
    for row, values in zip(edges, examples(trials)[:, keyword], strict=True):
        known = ~np.isnan(values)
        distinct, which = np.unique(values[known], return_inverse=True)
        below = np.cumsum(np.bincount(which, weight[known])) / weight[known].sum()
        cuts, start = [], 0.0
        for i, share in enumerate(below[:-1]):
            # A value that many keywords share takes one bin, and leaves the others to the rest.
            if share - start >= max((1 - start) / (BINS - len(cuts)), 0.003) and share < 0.997:
                cuts.append(float(f"{(distinct[i] + distinct[i + 1]) / 2:.5g}"))
                start = share
        if not cuts and len(distinct) > 1:
            cuts = [(distinct[0] + distinct[1]) / 2]
        row[: len(cuts)] = cuts
    return edges


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--output", type=Path, default=SHIPPED, help="the file to write")
    options = parser.parse_args()
    tables = fit(situations(name, records(options.data, name, "train")) for name in FITTED)
    rounded = {
        kind: {
            part: values if part == "edges" else values.round(3)
            for part, values in bayes.to_arrays().items()
        }
        for kind, bayes in tables.items()
    }
    text = orjson.dumps(
        {"features": FEATURES, "tables": rounded}, option=orjson.OPT_SERIALIZE_NUMPY
    )
    lines = re.sub(r"(?<=\],)|(?<=\},)", "\n", text.decode().replace("100000000000.0", "1e11"))
    options.output.write_text(lines + "\n")


if __name__ == "__main__":
    main()
