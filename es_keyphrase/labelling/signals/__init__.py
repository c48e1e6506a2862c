"""The sources of evidence for labels. `../protocol.py` says what each must offer."""

from collections.abc import Iterable
from typing import TypeVar

from ...core.rows import Method
from ..protocol import Cue, Signal
from .embeddings import Embeddings
from .family import Family
from .forms import Forms
from .names import Names
from .topics import SpelledTopics, Topics
from .triggers import Triggers
from .vote import Vote
from .weights import Weights

__all__ = ["KINDS", "Forms", "Vote", "Weights", "cues_of", "used_by"]

KINDS: tuple[type[Signal], ...] = (
    Weights,
    Vote,
    Forms,
    Triggers,
    Family,
    Names,
    Topics,
    SpelledTopics,
    Embeddings,
)


S = TypeVar("S", bound=Signal | type[Signal])


def used_by(method: Method, signals: Iterable[S]) -> list[S]:
    """`neighbours` is the vote, `weights` all that needs no stored records, and `auto` both."""
    voting = method == "neighbours"
    return [it for it in signals if method == "auto" or (it.name == Vote.name) == voting]


def cues_of(signals: Iterable[Signal | type[Signal]], multi: bool) -> dict[str, Cue]:
    """Return the signals' cues by their full names, such as `vote.share`."""
    return {
        f"{signal.name}.{cue.name}": cue
        for signal in signals
        for cue in signal.cues
        if multi or not cue.multi_only
    }
