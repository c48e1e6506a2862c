"""A learned model, decoded part by part as it is used."""

import os
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ..core import rows
from ..core.errors import KeyphraseError, ModelError
from ..extraction import KeywordModel
from ..extraction.boilerplate import Boilerplate
from ..extraction.terms import Completions, Terms
from ..files.output import replacing
from ..labelling.hierarchy import Hierarchy
from ..labelling.neighbours import NEIGHBOURS
from ..mining.authority import Authority
from ..mining.listing import Listing
from ..mining.related import Related
from ..mining.stream import Streamer
from ..text.analyzer import STEMMER, Analyzer
from ..text.records import Record
from .formats import completed_header
from .labeller import Labeller, calibrations_of
from .packing import MAGIC, Packed, decoding, format_of, pack, texts, unpack
from .reading import Reading
from .settings import Settings


class Model:
    """Settings, the Authority list, label weights and keyword tables. It holds no record."""

    neighbours = NEIGHBOURS

    def __init__(self, parts: Mapping[str, Packed]) -> None:
        self.parts = parts
        with decoding():
            stored = unpack(parts["header"])[0]
            self.format = format_of(parts["header"])
            header = completed_header(stored, self.format)
            self.analysis = int(header["analysis"])
            self.version, self.created = texts([header["version"], header["created"]])
            self.settings = Settings.from_json(header["settings"])
            self.classes = texts(header["classes"])
            self.summary: dict[str, Any] = dict(header["summary"])
            self.min_records = int(header["min_records"])
            self._stemmer = str(header["stemmer"])
            self._keep_stop_words = bool(header["keep_stop_words"])
            self.calibrations = calibrations_of(header["calibrations"])

    def read(self, records: Sequence[Record]) -> Reading:
        """Analyse a batch of records, for their vectors, labels and keywords."""
        return Reading(self, self.analyzer.analyze(records))

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the stored parts alone. What was decoded from them holds locks and caches."""
        return Model, ({name: bytearray(part) for name, part in self.parts.items()},)

    @cached_property
    def analyzer(self) -> Analyzer:
        # Releases that differ only in their last number carry the same Snowball algorithms.
        if self._stemmer.split(".")[:2] != STEMMER.split(".")[:2]:
            raise ModelError(
                f"The model was made with {self._stemmer}, but {STEMMER} is installed and stems "
                "some words differently. Install the model's release, or mine or train again."
            )
        return Analyzer(self.settings.languages, self.analysis)

    @cached_property
    def streamer(self) -> Streamer:
        return Streamer(self.analyzer, self.settings.curation, self._keep_stop_words)

    @cached_property
    def authority(self) -> Authority:
        with decoding():
            return Authority.from_arrays(self._arrays("phrases"), self.settings.mining)

    @cached_property
    def listing(self) -> Listing:
        """The Authority list as people may see it."""
        with decoding():
            return Listing(self._arrays("listing"), self.authority, self.classes)

    @cached_property
    def terms(self) -> Terms | None:
        """The whole phrases that people see. Where there are none, `listing` stands in."""
        if "terms" not in self.parts:
            return None
        with decoding():
            return Terms(self._arrays("terms"), self.classes, self.boilerplate)

    @cached_property
    def related(self) -> Related | None:
        """How rare each stem is. Where it is absent, `similar` compares the phrases."""
        if "related" not in self.parts:
            return None
        with decoding():
            return Related(self._arrays("related"))

    @cached_property
    def boilerplate(self) -> Boilerplate:
        if "boilerplate" not in self.parts:
            return Boilerplate()
        with decoding():
            return Boilerplate.from_arrays(self._arrays("boilerplate"))

    @property
    def completions(self) -> Completions:
        return (self.listing if self.terms is None else self.terms).completions

    @cached_property
    def labeller(self) -> Labeller:
        return Labeller(self, self._arrays)

    @cached_property
    def keywords(self) -> KeywordModel:
        with decoding():
            return KeywordModel.from_arrays(
                self._arrays("keywords"), self.settings.keywords, self.boilerplate
            )

    @cached_property
    def class_ids(self) -> dict[str, int]:
        return {label: i for i, label in enumerate(self.classes)}

    @cached_property
    def hierarchy(self) -> Hierarchy:
        return Hierarchy(self.classes, self.settings.label_vocabulary)

    @property
    def can_label(self) -> bool:
        return bool(self.calibrations)

    def fetch_weights(self) -> None:
        """Start loading the label weights, so that a first answer waits less for the cluster."""

        def load() -> None:
            with suppress(KeyphraseError):  # whoever needs the weights meets the error again
                self.labeller.signals("weights")

        if not self.labeller.is_loaded("weights"):
            threading.Thread(target=load, daemon=True).start()

    def require_labels(self) -> None:
        if not self.can_label:
            raise ModelError(
                "The model was learned from too few labelled records to give labels: it needs "
                f"two classes or more and saw {len(self.classes)}. Check that `label_field=` (now "
                f"{self.settings.fields.label!r}) names the labels, then mine or train again."
            )

    def _arrays(self, part: str) -> dict[str, Any]:
        version, arrays = unpack(self.parts[part])
        if version != self.version:
            raise ValueError("the part belongs to another model")
        return arrays

    def save(self, path: rows.Path) -> None:
        """Write one file that only its owner can read. An older file is replaced only whole."""
        parts = {name: np.frombuffer(part, np.uint8) for name, part in self.parts.items()}
        with replacing(check_target(path)) as file:
            file.write(pack(None, parts, self.format))

    @classmethod
    def load(cls, path: rows.Path) -> "Model":
        try:
            with Path(path).open("rb") as file:
                data = bytearray(file.read(len(MAGIC)))
                while data.startswith(MAGIC) and (more := file.read(1 << 20)):
                    data += more
            return cls({name: bytearray(array) for name, array in unpack(data)[1].items()})
        except ModelError as error:
            raise ModelError(f"{path}: {error}") from error
        except OSError as error:
            raise ModelError(
                f"Cannot read the model {path}: {error.strerror}. Check the path."
            ) from error


def is_model_file(path: rows.Path) -> bool:
    """Tell a model by its first bytes."""
    if not Path(path).is_file():
        return False
    with Path(path).open("rb") as file:
        return file.read(len(MAGIC)) == MAGIC


def check_target(path: rows.Path) -> Path:
    """Refuse a path where a model cannot be written, or would replace something else."""
    if str(path) == "-":
        raise ModelError("A model is not written to standard output. Give a file name.")
    target = Path(path).resolve()
    if not target.parent.is_dir() or not os.access(target.parent, os.W_OK):
        raise ModelError(f"Cannot write to the folder of {path}. Create it, or choose another.")
    empty = target.is_file() and not target.stat().st_size
    if target.exists() and not empty and not is_model_file(target):
        raise ModelError(f"{path} exists and is not a model. Remove it, or choose another name.")
    return target
