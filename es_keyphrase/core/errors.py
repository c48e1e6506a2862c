"""Errors that users meet. Each message names the cause and the remedy, never record text."""

from collections.abc import Mapping
from typing import Any


class KeyphraseError(Exception):
    """Base of every error that this package raises on purpose."""

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle without `__init__`, whose parameters differ from kind to kind."""
        return _rebuilt, (type(self), self.args), vars(self)


def _rebuilt(kind: type[KeyphraseError], args: tuple[Any, ...]) -> KeyphraseError:
    return kind.__new__(kind, *args)


class SettingsError(KeyphraseError):
    """An option or setting cannot be used."""


class InputError(KeyphraseError):
    """A file, record or query cannot be read."""


class LimitError(InputError):
    """An input is past a stated limit."""


class MissingRecordError(InputError):
    """No record has the id that was asked for."""


class ModelError(KeyphraseError):
    """A model is missing, damaged, too new, or unable to do what was asked."""


class ClusterError(KeyphraseError):
    """The cluster is unreachable, or refused or failed a request."""


class RejectedError(ClusterError):
    """Some records could not be written. `report["rejected"]` lists each with its reason."""

    def __init__(self, message: str, report: Mapping[str, Any]) -> None:
        super().__init__(message)
        self.report = report


class StaleError(ClusterError):
    """More records are stale than `status` was told to allow. `report` is what it found."""

    def __init__(self, message: str, report: Mapping[str, Any]) -> None:
        super().__init__(message)
        self.report = report
