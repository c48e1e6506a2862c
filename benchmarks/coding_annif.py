"""Annif on a set with a vocabulary, through its own command line."""

import csv
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import orjson
from common import Row, Timing, load, run, split_path, text_of

_MLLM_RECORDS = 20_000  # it learns a handful of weights, and is slow on more
_PROJECTS = """
[DEFAULT]
language={code}
vocab=subjects
analyzer=snowball({language})
limit=100

[Omikuji]
backend=omikuji
cluster_balanced=False
cluster_k=100
max_depth=3

[MLLM]
backend=mllm

[ensemble]
backend=ensemble
sources=Omikuji,MLLM
"""
_SPLITTER_FILES = ("abbrev_types.txt", "collocations.tab", "ortho_context.tab", "sent_starters.txt")


def _uri(label: str) -> str:
    return f"<urn:label:{label}>"


def _corpus(path: Path, rows: Sequence[Row]) -> Path:
    lines = (f"{' '.join(text_of(r).split())}\t{' '.join(map(_uri, r['labels']))}\n" for r in rows)
    path.write_text("".join(lines), encoding="utf-8")
    return path


def _set_up(annif: Path, names: Path, language: str, work: Path) -> None:
    code = language[:2]
    (work / "projects.cfg").write_text(_PROJECTS.format(code=code, language=language))
    # Empty tables give NLTK's untrained sentence splitter, so that nothing is downloaded.
    splitter = work / "nltk" / "tokenizers" / "punkt_tab" / "english"
    splitter.mkdir(parents=True)
    for name in _SPLITTER_FILES:
        (splitter / name).touch()
    os.environ["NLTK_DATA"] = str(work / "nltk")
    os.environ["ANNIF_PROJECTS"] = str(work / "projects.cfg")
    os.environ["ANNIF_DATADIR"] = str(work / "data")
    with names.open(encoding="utf-8", newline="") as file:
        lines = [f"{_uri(row['label'])}\t{row['name']}\n" for row in csv.DictReader(file)]
    (work / "subjects.tsv").write_text("".join(lines), encoding="utf-8")
    run([annif, "load-vocab", "--language", code, "subjects", work / "subjects.tsv"])


def figures(
    annif: Path, data: Path, name: str, language: str, work: Path
) -> Iterator[tuple[str, float, Timing]]:
    """Yield each project's F1@5, by Annif's own count, and what training it took."""
    work.mkdir()
    _set_up(annif, split_path(data, name, "train").with_name("names.csv"), language, work)
    train, test = load(data, name, "train"), _corpus(work / "test.tsv", load(data, name, "test"))
    timings = {
        project: run([annif, "train", project, _corpus(work / "train.tsv", rows)])
        for project, rows in (("Omikuji", train), ("MLLM", train[:_MLLM_RECORDS]))
    }
    seconds, cpu_seconds, megabytes = zip(*timings.values(), strict=True)
    timings["ensemble"] = Timing(sum(seconds), sum(cpu_seconds), max(megabytes))
    for project, timing in timings.items():
        scores = work / "scores.json"
        run([annif, "eval", project, test, "--metric", "F1@5", "--metrics-file", scores])
        yield project, 100 * orjson.loads(scores.read_bytes())["F1@5"], timing
