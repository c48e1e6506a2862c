"""Errors that users meet. Each message names the cause and the remedy, never record text."""

from collections.abc import Mapping
from typing import Any


class KeyphraseError(Exception):
    """Base of every error that this package raises on purpose."""


class SettingsError(KeyphraseError):
    """An option or setting cannot be used."""


class InputError(KeyphraseError):
    """A file, record or query cannot be read."""


class LimitError(InputError):
    """An input is past a stated limit."""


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
