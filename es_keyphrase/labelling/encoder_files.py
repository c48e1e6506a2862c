"""Finding an encoder's files, in a folder or on Hugging Face, and telling that they are the same.

A model does not hold its encoder. It holds a `Pinned`, by which the very same one is found again.
"""

import hashlib
import logging
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ..core.errors import ModelError, SettingsError

FOLDERS = "ES_KEYPHRASE_ENCODERS"  # the variable that lists folders with copies of encoders

_LIBRARIES = ("onnxruntime", "tokenizers", "huggingface_hub")
# In order of preference: in 8 bits an encoder is about three times as fast.
_GRAPHS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_SETTINGS = (
    "tokenizer.json",
    "tokenizer_config.json",
    "modules.json",
    "sentence_bert_config.json",
    "config_sentence_transformers.json",
    "1_Pooling/config.json",
)
_HUB_NAME = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?:@(.+))?")
_EXPORT = "Export it to ONNX, as docs/embeddings.md shows, and give that folder in `embeddings=`."


@dataclass(frozen=True)
class Pinned:
    """One encoder, exactly."""

    name: str  # on Hugging Face, or a folder's absolute path
    revision: str | None  # the commit on Hugging Face; a folder has none
    graph: str  # the ONNX file, from the top of the folder
    checksum: str  # SHA-256 of every file that decides the vectors

    def __str__(self) -> str:
        return f"{self.name}@{self.revision}" if self.revision else self.name

    @classmethod
    def from_json(cls, value: Mapping[str, Any]) -> "Pinned":
        found = cls(**value)
        texts = found.name, found.revision or "", found.graph, found.checksum
        if not all(isinstance(it, str) for it in texts) or ".." in Path(found.graph).parts:
            raise ValueError("the encoder is not named properly")
        return found


def pin(name: str) -> Pinned:
    """Find the encoder that a user names, and download it if it is not a folder."""
    _require_libraries()
    folder = Path(name).expanduser()
    if name and folder.is_dir():
        folder, revision = folder.resolve(), None
        name = str(folder)
    elif on_hub := _HUB_NAME.fullmatch(name):
        name, revision = on_hub.groups()
        folder = _first_on_hub(name, revision)
        revision = folder.name
    else:
        raise SettingsError(
            f"`embeddings=` is {name!r}, which is neither a folder nor a name on Hugging Face, "
            "such as Xenova/all-MiniLM-L6-v2. Check it."
        )
    graph = _graph_in(folder)
    if graph is None or not (folder / "tokenizer.json").is_file():
        lacking = "tokenizer.json" if graph else "model.onnx"
        raise SettingsError(f"The encoder {name} has no {lacking}. {_EXPORT}")
    return Pinned(name, revision, graph, _checksum(folder, graph))


def folder_of(pinned: Pinned) -> Path:
    """Return a folder that holds the very files that were pinned."""
    _require_libraries()
    for folder in _places(pinned):
        if _checksum(folder, pinned.graph) == pinned.checksum:
            return folder
    cause = "has changed since the model was learned" if folder.is_dir() else "is missing"
    raise ModelError(
        f"The model needs the encoder {pinned}, which {cause}. Put the original back, name a "
        f"folder with a copy of it in {FOLDERS}, or learn again with `embeddings=`."
    )


def _require_libraries() -> None:
    if missing := [name for name in _LIBRARIES if find_spec(name) is None]:
        raise ModelError(
            f"Embeddings need {missing[0]}. Install this package with its `embeddings` extra, as "
            "in: pip install 'es-keyphrase[embeddings]'"
        )


def _places(pinned: Pinned) -> Iterator[Path]:
    """Yield where the encoder may be. The network is asked last, so mostly not at all."""
    yield from map(Path, filter(None, os.environ.get(FOLDERS, "").split(os.pathsep)))
    if pinned.revision is None:
        yield Path(pinned.name)
        return
    from huggingface_hub import try_to_load_from_cache

    cached = try_to_load_from_cache(pinned.name, "tokenizer.json", revision=pinned.revision)
    if isinstance(cached, str):
        yield Path(cached).parent
    logging.getLogger("es_keyphrase").warning("Downloading the model's encoder, %s.", pinned)
    try:
        yield _download(pinned.name, pinned.revision, pinned.graph)
    except SettingsError as error:
        raise ModelError(
            f"The model needs the encoder {pinned}, which is not on this machine and cannot be "
            f"downloaded. Connect to Hugging Face, or name a folder with a copy in {FOLDERS}."
        ) from error


def _first_on_hub(name: str, revision: str | None) -> Path:
    """Download the first of the usual graphs that a repository has, and none of its others."""
    for graph in _GRAPHS:
        folder = _download(name, revision, graph)
        if (folder / graph).is_file():
            break
    return folder


def _download(name: str, revision: str | None, graph: str) -> Path:
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(name, revision=revision, allow_patterns=_files(graph)))
    except Exception as error:  # each release of the library passes on other HTTP clients' errors
        raise SettingsError(
            f"`embeddings=` is {name!r}, which is no folder and cannot be had from Hugging Face "
            f"({type(error).__name__}). Check the name and the network, or give a folder."
        ) from error


def _graph_in(folder: Path) -> str | None:
    others = sorted([*folder.glob("*.onnx"), *folder.glob("onnx/*.onnx")])
    names = [*_GRAPHS, *(path.relative_to(folder).as_posix() for path in others)]
    return next((name for name in names if (folder / name).is_file()), None)


def _files(graph: str) -> list[str]:
    """Name the files that are read. A large graph keeps its weights in one beside it."""
    return [graph, f"{graph}_data", f"{graph}.data", *_SETTINGS]


def _checksum(folder: Path, graph: str) -> str:
    total = hashlib.sha256()
    for name in _files(graph):
        try:
            with (folder / name).open("rb") as file:
                total.update(name.encode() + hashlib.file_digest(file, "sha256").digest())
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError as error:
            raise ModelError(
                f"Cannot read the encoder's file {folder / name}: {error.strerror}. "
                "Check its permissions."
            ) from error
    return total.hexdigest()
