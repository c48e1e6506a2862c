"""The docs' examples run, their links lead somewhere, and nothing public is undocumented."""

import os
import re
import runpy
import shutil
import sys
from pathlib import Path

import pytest
from harness.command import run

import es_keyphrase

ROOT = Path(__file__).parents[1]
PAGES = {
    str(path.relative_to(ROOT)): path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
}
REFERENCE = PAGES["docs/commands.md"]


def examples(text):
    """The language and code of each `sh` or `python` block not preceded by <!-- not run -->."""
    blocks = re.findall(r"^(<!-- not run -->\n+)?```(\w*)\n(.*?)^```$", text, re.M | re.S)
    return [(kind, code) for held, kind, code in blocks if not held and kind in ("sh", "python")]


def program(blocks):
    """One Python program of a page's blocks, so that they run in order and share their names."""
    lines = ["import subprocess, sys", "page = {'__name__': '__main__'}"]
    for kind, code in blocks:
        if kind == "sh":
            lines.append(f"subprocess.run(['bash', '-eu', '-c', {code!r}], check=True)")
        else:
            lines.append(f"exec(compile({code!r}, 'example', 'exec'), page)")
    return "\n".join(lines)


@pytest.mark.parametrize("page", [page for page, text in PAGES.items() if examples(text)])
def test_a_pages_examples_run(page, cluster, node_url, index_name, tmp_path):
    # The index `letters` and those named `letters-...`; not the file letters.jsonl.
    named = re.compile(r"(?<![\w.-])letters(?!\w|\.(?!keyphrase)\w)")
    blocks = [(kind, named.sub(index_name, code)) for kind, code in examples(PAGES[page])]
    if blocks != examples(PAGES[page]):
        es_keyphrase.demo(cluster, index_name)
    for name in ("letters.jsonl", "label_names.csv"):
        shutil.copy(ROOT / "es_keyphrase/sample" / name, tmp_path)
    env = {
        "ES_KEYPHRASE_URL": node_url,
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    }
    result = run(command=[sys.executable, "-c", program(blocks)], cwd=tmp_path, env=env)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_files(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", PAGES[page], flags=re.S)
    targets = re.findall(r"\]\((?!\w+:|#)([^)#\s]+)", prose)
    assert [name for name in targets if not ((ROOT / page).parent / name).exists()] == []


def test_the_readme_links_to_every_page():
    assert [page for page in PAGES if page not in PAGES["README.md"]] == ["README.md"]


def test_the_command_reference_is_up_to_date():
    rewritten = runpy.run_path(str(ROOT / "docs/make_reference.py"))["rewritten"]

    assert rewritten(REFERENCE) == REFERENCE, "Run `python docs/make_reference.py`."


def test_the_reference_names_every_python_export():
    for name in es_keyphrase.__all__:
        assert getattr(es_keyphrase, name).__doc__, name
    assert [
        name for name in es_keyphrase.__all__ if not re.search(rf"`{name}[`(]", REFERENCE)
    ] == []


def test_ci_runs_the_readmes_test_command():
    assert (ROOT / ".ci/run").read_text().splitlines()[-1] in PAGES["README.md"]
