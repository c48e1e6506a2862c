"""Options: declared once, converted and checked at the door."""

import inspect
import pickle
from collections.abc import Mapping
from dataclasses import dataclass, fields
from os import PathLike
from typing import Any, Literal

import numpy as np
import pytest

from es_keyphrase import InputError, SettingsError
from es_keyphrase.core.options import (
    Options,
    as_query,
    as_texts,
    flag,
    given_as,
    option,
    options_of,
    reworded,
    takes,
)


@dataclass(frozen=True, kw_only=True)
class Sample(Options):
    top: int = option(5, "How many.", least=1, most=2_000)
    share: float | None = option(None, "How much.", least=0, most=1)
    way: Literal["near", "far"] | None = option(None, "Which way.")
    labels: tuple[str, ...] = option((), "Which.", flag="--label", convert=as_texts)
    dry_run: bool = option(False, "Whether.")
    filter: dict[str, Any] | None = option(None, "Where.", convert=as_query)
    names: Mapping[str, str] | str | PathLike[str] | None = option(None, "A file.")


@takes(Sample)
def job(text, *, encoding="utf-8", options):
    """Give everything back."""
    return text, encoding, options


def test_keywords_are_split_between_a_job_and_its_options():
    assert job("a") == ("a", "utf-8", Sample())
    assert job(text="a", encoding="ascii", top=2) == ("a", "ascii", Sample(top=2))


def test_a_job_shows_each_option_with_its_default():
    shown = inspect.signature(job).parameters

    assert list(shown)[:4] == ["text", "encoding", "top", "share"]
    assert (shown["top"].default, job.__doc__) == (5, "Give everything back.")
    assert (options_of(job), options_of(print)) == (Sample, Options)


def test_a_job_and_its_options_can_be_pickled():
    from es_keyphrase.jobs.classify import ClassifyOptions, classify

    pair = classify, ClassifyOptions(labels="a")

    assert pickle.loads(pickle.dumps(pair)) == pair


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"top": 0}, "`top=` is 0. Give a whole number from 1 to 2,000."),
        ({"top": 2_001}, "`top=` is 2001."),
        ({"top": 2.5}, "Give a whole number"),
        ({"top": "3"}, "`top=` is '3'."),
        ({"top": None}, "`top=` is None."),
        ({"top": True}, "`top=` is True."),
        ({"share": float("nan")}, "Give a number from 0 to 1."),
        ({"way": "up"}, "`way=` is 'up'. Choose from: near, far."),
        ({"dry_run": "false"}, "`dry_run=` is 'false'. Give True or False."),
        ({"filter": "ward:B"}, "not a query"),
        ({"label": "a"}, "There is no option 'label'. Choose from: top, share, way, labels,"),
    ],
)
def test_a_value_that_cannot_be_used_is_named_with_what_can(given, message):
    with pytest.raises(SettingsError) as refusal:
        job("a", **given)

    assert message in str(refusal.value)


def test_the_ends_of_a_range_and_numpys_values_pass():
    options = Sample(top=np.int64(2_000), share=0, way=None, dry_run=np.True_)

    assert (options.top, options.share, options.dry_run) == (2_000, 0, True)


def test_texts_are_read_once_and_never_as_letters():
    assert Sample(labels="E11").labels == ("E11",)
    assert Sample(labels=(label for label in "ab")).labels == ("a", "b")
    assert Sample(labels=None).labels == ()
    with pytest.raises(InputError, match="text"):
        Sample(labels=[155.0])


def test_the_interfaces_learn_each_options_flag_and_type():
    assert [(flag(declared), given_as(declared)) for declared in fields(Sample)] == [
        ("--top", int),
        ("--share", float),
        ("--way", Literal["near", "far"]),
        ("--label", tuple[str, ...]),
        ("--dry-run", bool),
        ("--filter", Mapping),
        ("--names", PathLike),
    ]


def test_only_options_are_reworded():
    message = "Give `into=NEW` or `top=`, run `mine`, and leave a=b and `kp.f(x=1)` alone."

    assert reworded(message, lambda name, value: f"<{name} {value}>") == (
        "Give <into NEW> or <top >, run `mine`, and leave a=b and `kp.f(x=1)` alone."
    )
