"""The parts of a model that give labels: its signals, and how each method blends them."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ..core.errors import ModelError
from ..core.rows import Method
from ..labelling.calibration import Calibration
from ..labelling.protocol import Scheme, Signal
from ..labelling.signals import KINDS, Vote, Weights, cues_of, used_by
from ..labelling.subject import Subject
from .packing import decoding

if TYPE_CHECKING:
    from .model import Model


def part_of(signal: Signal | type[Signal]) -> str:
    """Name the part of a model that holds a signal's arrays."""
    return "labels" if signal.name == Weights.name else signal.name


def calibrations_of(stored: Iterable[Mapping[str, Any]]) -> dict[Method, Calibration]:
    """Read the header's calibrations, which need not cover every method."""
    fits = [Calibration(**fit) for fit in stored]
    by_method = {fit.method: fit for fit in fits}
    if len(by_method) < len(fits):
        raise ValueError("a method has two calibrations")
    return by_method


class Labeller:
    """Each signal is loaded when a method first needs it."""

    def __init__(self, model: "Model", arrays: Callable[[str], Mapping[str, Any]]) -> None:
        model.require_labels()
        self._model, self._arrays = model, arrays
        self._signals: dict[str, Signal] = {Vote.name: Vote()}
        fit = next(iter(model.calibrations.values()))
        self.scheme = Scheme(
            model.classes,
            fit.multi,
            fit.shortlisted,
            model.hierarchy,
            model.analyzer,
            model.settings,
        )
        self._kinds = [it for it in KINDS if it is Vote or part_of(it) in model.parts]
        weighed = {name for fit in model.calibrations.values() for name in fit.coefficients}
        if unknown := {name for name in weighed if "." in name} - cues_of(KINDS, True).keys():
            raise ModelError(
                f"The model weighs {min(unknown)!r}, which this release does not know: it was "
                "made by a newer es-keyphrase. Upgrade es-keyphrase."
            )

    def signals(self, method: Method) -> list[Signal]:
        model, kinds = self._model, used_by(method, self._kinds)
        for kind in kinds:
            if kind.name not in self._signals:
                with decoding():
                    arrays = self._arrays(part_of(kind))
                    self._signals[kind.name] = kind.from_arrays(
                        arrays, model.authority, self.scheme
                    )
        return [self._signals[kind.name] for kind in kinds]

    @cached_property
    def subject(self) -> Subject | None:
        if "subject" not in self._model.parts:
            return None
        with decoding():
            return Subject.from_arrays(self._arrays("subject"))

    def is_loaded(self, method: Method) -> bool:
        return all(kind.name in self._signals for kind in used_by(method, self._kinds))

    def calibration(self, method: Method) -> Calibration:
        """Return the validated blend, or the default one for a method that the model predates."""
        if method in self._model.calibrations:
            return self._model.calibrations[method]
        cues = cues_of(used_by(method, self._kinds), self.scheme.multi)
        return Calibration.default(method, self.scheme, cues)
