"""Compiled kernels, as a second process finds them in the cache."""

import os
import subprocess
import sys

OUTER = """
import numpy as np
from es_keyphrase.core.kernel import kernel, warm
from inner import scaled

@kernel
def first(values):
    return scaled(values)

warm()
print(first(np.ones(1, np.int64)))
"""
INNER = """
from es_keyphrase.core.kernel import kernel
FACTOR = {factor}

@kernel
def scaled(values):
    return values[0] {sign} FACTOR
"""


def python(*arguments):
    env = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1"}
    return subprocess.check_output([sys.executable, *arguments], text=True, env=env).strip()


def test_a_change_in_another_file_is_never_hidden_by_the_cache(tmp_path):
    (tmp_path / "outer.py").write_text(OUTER)
    answers = []
    for factor, sign in (2, "*"), (3, "*"), (3, "+"):
        (tmp_path / "inner.py").write_text(INNER.format(factor=factor, sign=sign))
        answers.append(python(tmp_path / "outer.py"))

    assert answers == ["2", "3", "4"]


def test_a_second_process_loads_the_kernel_that_the_first_compiled(tmp_path, monkeypatch):
    (tmp_path / "outer.py").write_text(OUTER)
    (tmp_path / "inner.py").write_text(INNER.format(factor=2, sign="*"))
    monkeypatch.setenv("NUMBA_DEBUG_CACHE", "1")

    first, second = (python(tmp_path / "outer.py") for _ in range(2))

    assert "data saved" in first and first.endswith("2")
    assert "data loaded" in second and "data saved" not in second and second.endswith("2")
