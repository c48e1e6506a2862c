"""Compiled kernels, as a second process finds them in the cache."""

import os
import subprocess
import sys
from importlib.resources import files

OUTER = """
import numpy as np
from es_keyphrase.kernel import kernel, warm
from inner import scaled

@kernel
def first(values):
    return scaled(values)

warm()
print(first(np.ones(1, np.int64)))
"""
INNER = """
from es_keyphrase.kernel import kernel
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


def test_a_second_process_answers_alike_without_setting_up_the_compiler():
    script = (
        "import sys, es_keyphrase as kp\n"
        "from es_keyphrase.kernel import warm\n"
        "warm()\n"
        "print(list(kp.annotate(kp.train(sys.argv[1]), sys.argv[1])))\n"
        "print('numba.np.arraymath' in sys.modules)"
    )
    sample = files("es_keyphrase") / "sample" / "letters.jsonl"
    first, second = (python("-c", script, sample).splitlines() for _ in range(2))

    assert second == [first[0], "False"]
