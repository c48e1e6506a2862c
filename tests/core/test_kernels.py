"""Compiled kernels, as a second process finds them in the cache."""

import os
import subprocess
import sys

import pytest

OUTER = """
import numpy as np
from es_keyphrase.core.kernel import kernel, warm
from inner import scaled

@kernel
def first(values):
    return scaled(values)

warm(announce=True)
print(first(np.ones(1, np.int64)))
"""
INNER = """
from es_keyphrase.core.kernel import kernel
FACTOR = {factor}

@kernel
def scaled(values):
    return values[0] {sign} FACTOR
"""


def python(*arguments, **options):
    env = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1"}
    return subprocess.check_output(
        [sys.executable, *arguments], text=True, env=env, **options
    ).strip()


def test_a_change_in_another_file_is_never_hidden_by_the_cache(tmp_path):
    (tmp_path / "outer.py").write_text(OUTER)
    answers = []
    for factor, sign in (2, "*"), (3, "*"), (3, "+"):
        (tmp_path / "inner.py").write_text(INNER.format(factor=factor, sign=sign))
        answers.append(python(tmp_path / "outer.py"))

    assert answers == ["2", "3", "4"]


@pytest.mark.parametrize("writable", [True, False])
def test_only_the_first_process_compiles_and_it_says_so(tmp_path, monkeypatch, writable):
    (tmp_path / "outer.py").write_text(OUTER)
    (tmp_path / "inner.py").write_text(INNER.format(factor=2, sign="*"))
    monkeypatch.setenv("NUMBA_DEBUG_CACHE", "1")
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    if not writable:  # a file where a folder should be stops root too
        (tmp_path / "__pycache__").touch()
        for name in ("HOME", "XDG_CACHE_HOME"):
            monkeypatch.setenv(name, str(tmp_path / "outer.py"))

    first, second = (python(tmp_path / "outer.py", stderr=subprocess.STDOUT) for _ in range(2))

    assert "data saved" in first and "Compiling for this machine" in first and first.endswith("2")
    assert "data loaded" in second and "Compiling" not in second and second.endswith("2")
    assert ("es-keyphrase-kernels" in second) != writable


SHORT_JOB = """
import numpy as np
from es_keyphrase.core import kernel
from inner import scaled

@kernel.kernel
def total(values):
    kernel.prefetch(values, 1 << 40)
    return values.sum()

kernel._STRAGGLING = 0
kernel.hurry()
ones = np.ones(3, np.int64)
print(scaled(ones), total(ones), total(ones))
"""


def test_a_kernel_left_out_of_the_cache_is_compiled_once_others_are_in_it(tmp_path):
    (tmp_path / "inner.py").write_text(INNER.format(factor=2, sign="*"))
    (tmp_path / "short.py").write_text(SHORT_JOB)
    (tmp_path / "long.py").write_text(f"{OUTER}\nscaled(np.ones(1, np.int64))")

    def compiles_total():
        assert python(tmp_path / "short.py") == "2 3 3"
        return any(tmp_path.glob("__pycache__/short.total_*.nbi"))

    assert not compiles_total()
    python(tmp_path / "long.py")
    assert compiles_total()
