"""Run every speed benchmark, each beside its peers, and print the tables as Markdown.

Install the extras `benchmarks` and `local`, and leave the machine otherwise idle. The cluster is
--url, ES_KEYPHRASE_URL, or else the local node, which is started if need be.
"""

import os
import subprocess
import sys
from pathlib import Path

import common

import es_keyphrase

# For each part: its script, and the options of each run at full size and with --quick.
PARTS = {
    "offline": (
        "offline_speed.py",
        ["--growth 10000 100000"],
        ["--train 1000 --posts 2000 --growth 2000 --repeat 1 --no-fasttext"],
    ),
    "keywords": (
        "keywords.py",
        ["--only speed --yake-size 3000"],
        ["--only speed --size 1000 --yake-size 100"],
    ),
    "writes": (
        "cluster_writes.py",
        [
            "--size 100000 --only first index disk",
            "--size 100000 --only enrich",
            "--size 1000000 --only index --repeat 1",
        ],
        ["--size 2000 --warm-up 1000 --only index disk enrich --repeat 1"],
    ),
    "reads": (
        "cluster_reads.py",
        [
            "--size 100000",
            "--set 20ng --size 100000 --only commands",
        ],
        ["--size 1000 --calls 50 --repeat 1"],
    ),
}


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--url", default=os.environ.get("ES_KEYPHRASE_URL"))
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--quick", action="store_true", help="small sizes, to see that all runs")
    options = parser.parse_args()
    if {"writes", "reads"} & set(options.only):
        os.environ["ES_KEYPHRASE_URL"] = options.url or es_keyphrase.local_start()
    failed = []
    for part in options.only:
        script, full, quick = PARTS[part]
        for words in quick if options.quick else full:
            print(f"## {script} {words}".rstrip(), end="\n\n", flush=True)
            command = [sys.executable, Path(__file__).with_name(script), "--data", options.data]
            if part == "writes":
                command += ["--url", os.environ["ES_KEYPHRASE_URL"]]
            if subprocess.run([*command, *words.split()]).returncode:
                failed.append(f"{script} {words}".rstrip())
    if failed:
        sys.exit(f"Failed: {'; '.join(failed)}")


if __name__ == "__main__":
    main()
