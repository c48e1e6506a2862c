"""What the benchmarks share: the data folder, grown corpora, timed commands and the report.

The data folder holds `{classify,keywords}/SET/{train,test}.jsonl.gz`, one record a line:
`{id, title, text, labels}` or `{id, title, text, keywords}`.
"""

import argparse
import gzip
import os
import platform
import random
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import orjson

Row = dict[str, Any]

CLI = [str(Path(sys.executable).with_name("es-keyphrase"))]

# A process inherits its parent's peak memory as its own starting peak, so commands are started
# from this small one rather than from a benchmark that holds a corpus.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, used = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
with open(sys.argv[1], "w") as report:
    print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss, file=report)
sys.exit(os.waitstatus_to_exitcode(status))
"""
_WORD = re.compile(r"([^\W\d_]+)")
_SYLLABLES = [first + second for first in "bdfgklmnprtvz" for second in "aeiou"]
_RARE = 3
_HEAPS_EXPONENT = 0.6


def parser(description: str | None) -> argparse.ArgumentParser:
    """Return a parser that already has `--data DIR`."""
    made = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    made.add_argument("--data", type=Path, required=True, metavar="DIR", help="the data folder")
    return made


def split_path(data: Path, name: str, split: str) -> Path:
    """Return the file of a set's split, such as ("ohsumed", "train")."""
    for task in ("classify", "keywords"):
        if (path := data / task / name / f"{split}.jsonl.gz").exists():
            return path
    sys.exit(f"{data} has no {{classify,keywords}}/{name}/{split}.jsonl.gz. Check --data.")


def load(data: Path, name: str, split: str) -> list[Row]:
    return list(read_jsonl(split_path(data, name, split)))


def read_jsonl(path: Path) -> Iterator[Row]:
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as lines:
        yield from map(orjson.loads, lines)


def write_jsonl(path: Path, rows: Iterable[Row]) -> Path:
    with path.open("wb") as file:
        file.writelines(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE) for row in rows)
    return path


def text_of(row: Row) -> str:
    """Return the title and text as one string, for peers that read one."""
    return f"{row['title']}\n{row['text']}" if row.get("title") else row["text"]


def grow(rows: Sequence[Row], size: int, seed: int = 0) -> Iterator[Row]:
    """Yield `size` records: the real ones, then distinct ones made from them.

    A made record takes the first half of one real text and the second half of another with the
    same labels, and drops one word in twenty. Some of its rare words become new words, so many
    that the vocabulary grows as size ** 0.6 (Heaps' law), which plain copies would hide.
    """
    yield from rows[:size]
    if size <= len(rows):
        return
    chance = random.Random(seed)
    # Words stand at the odd places, and what parts them at the even ones.
    texts = [_WORD.split(row["text"]) for row in rows]
    counts = Counter(word.lower() for text in texts for word in text[1::2])
    rare = [[i for i in range(1, len(t), 2) if counts[t[i].lower()] <= _RARE] for t in texts]
    peers: dict[tuple[str, ...], list[int]] = {}
    for number, row in enumerate(rows):
        peers.setdefault(tuple(row.get("labels", ())), []).append(number)
    coined = 0
    for number in range(len(rows), size):
        first = number % len(rows)
        second = chance.choice(peers[tuple(rows[first].get("labels", ()))])
        due = len(counts) * ((number / len(rows)) ** _HEAPS_EXPONENT - 1)
        halves = []
        for part in (first, second):
            text = texts[part].copy()
            middle = len(text) // 4 * 2
            start, end = (middle, len(text)) if halves else (0, middle)
            for place in rare[part]:
                if start <= place < end and coined < due:
                    text[place], coined = _coin(coined), coined + 1
                elif start <= place < end and coined and chance.random() < 0.5:
                    text[place] = _coin(chance.randrange(coined))
            places = range(start + 1, end, 2)
            for place in chance.sample(places, len(places) // 20):
                text[place] = ""
            halves.append("".join(text[start:end]))
        # The number keeps even one-line records distinct.
        yield {**rows[first], "id": f"grown-{number}", "text": f"{''.join(halves)} {_tag(number)}"}


def _coin(number: int) -> str:
    syllables = []
    while number or len(syllables) < 3:
        number, digit = divmod(number, len(_SYLLABLES))
        syllables.append(_SYLLABLES[digit])
    return "".join(syllables) + "k"


def _tag(number: int) -> str:
    """Write a number in groups of three digits, which add at most a thousand words."""
    return f"({number:_})".replace("_", " ")


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def run(command: Sequence[object], *, output: Path | None = None, repeat: int = 1) -> Timing:
    """Time a whole command, start-up included: the median of `repeat` runs, and the peak memory.

    Standard output goes to `output`, or nowhere. A command that fails ends the benchmark.
    """
    words = [str(word) for word in command]
    timings = []
    for _ in range(repeat):
        with (
            tempfile.NamedTemporaryFile("r") as report,
            Path(output or os.devnull).open("wb") as out,
        ):
            launch = [sys.executable, "-S", "-c", _LAUNCHER, report.name, *words]
            done = subprocess.run(launch, stdout=out, stderr=subprocess.PIPE, text=True)
            if done.returncode:
                sys.exit(f"{shlex.join(words)} failed:\n{done.stderr}")
            seconds, cpu_seconds, peak = map(float, report.read().split())
        unit = 1 if sys.platform == "darwin" else 1024
        timings.append(Timing(seconds, cpu_seconds, peak * unit / 1e6))
    return median(timings)


def race(commands: Sequence[Sequence[object]], repeat: int) -> list[Timing]:
    """Time commands in turn, `repeat` times over, so that a slow minute falls on them all."""
    rounds = [[run(command) for command in commands] for _ in range(repeat)]
    return [median(own) for own in zip(*rounds, strict=True)]


def median(timings: Iterable[Timing]) -> Timing:
    """Return the median times of several runs, and their peak memory."""
    seconds, cpu_seconds, megabytes = zip(*timings, strict=True)
    return Timing(statistics.median(seconds), statistics.median(cpu_seconds), max(megabytes))


def table(header: Sequence[str], rows: Iterable[Sequence[object]], title: str = "") -> None:
    """Print a Markdown table, each row as soon as it comes."""
    if title:
        print(f"### {title}\n")
    print("| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|", flush=True)
    for row in rows:
        print("| " + " | ".join(map(_cell, row)) + " |", flush=True)
    print(flush=True)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.{0 if abs(value) >= 100 else 1 if abs(value) >= 10 else 2}f}"
    if isinstance(value, int):
        return f"{value:,}"
    return "-" if value is None else str(value)


def hardware() -> str:
    """Describe the machine in one line."""
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", info.read_text()) if info.exists() else None
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    return (
        f"{named[1] if named else platform.machine()}, {os.cpu_count()} cores, {memory:.0f} GiB, "
        f"{platform.system()}, Python {platform.python_version()}"
    )
