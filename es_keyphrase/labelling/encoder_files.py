"""Finding an encoder's files, in a folder or on Hugging Face, and telling that they are the same.

A model does not hold its encoder. It holds a `Pinned`, by which the very same one is recognised.
An ONNX graph is a program and a model may be a stranger's, so a model never decides what is read
or downloaded. Its encoder is looked for only among those that the user has chosen.
"""

import hashlib
import logging
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ..core.errors import ModelError, SettingsError
from ..core.home import home_folder
from ..files.output import replacing

ALLOWED = "ES_KEYPHRASE_ENCODERS"  # the variable that lists folders, and names on Hugging Face

_LIBRARIES = ("onnxruntime", "tokenizers", "huggingface_hub")
# In order of preference: in 8 bits an encoder is faster and a quarter of the size.
_GRAPHS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_SETTINGS = (
    "tokenizer.json",
    "tokenizer_config.json",
    "modules.json",
    "sentence_bert_config.json",
    "config_sentence_transformers.json",
    "1_Pooling/config.json",
)
_GRAPH = re.compile(r"(onnx/)?[\w .+-]+\.onnx")
_HUB_NAME = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?:@([\w.-]+))?", re.ASCII)
_EXPORT = "Export it to ONNX, as docs/embeddings.md shows, and give that folder in `embeddings=`."

log = logging.getLogger("es_keyphrase")
_chosen: dict[str, Path] = {}  # the folders that this process has pinned, by checksum


@dataclass(frozen=True)
class Pinned:
    """One encoder, exactly."""

    name: str  # on Hugging Face, or the last part of a folder's path, which only messages use
    revision: str | None  # the commit on Hugging Face; a folder has none
    graph: str  # the ONNX file, from the top of the folder
    checksum: str  # SHA-256 of every file that decides the vectors

    def __str__(self) -> str:
        return f"{self.name}@{self.revision}" if self.revision else self.name

    @classmethod
    def from_json(cls, value: Mapping[str, Any]) -> "Pinned":
        it = cls(**value)
        if it.revision is None:
            named = it.name.isprintable()
        else:
            named = bool(_HUB_NAME.fullmatch(str(it)) and re.fullmatch("[0-9a-f]{40}", it.revision))
        if not (named and _GRAPH.fullmatch(it.graph) and re.fullmatch("[0-9a-f]{64}", it.checksum)):
            raise ValueError("the encoder is not named properly")
        return it


def pin(name: str) -> Pinned:
    """Find the encoder that a user names, and download it if it is not a folder."""
    _require_libraries()
    folder, revision = Path(name).expanduser(), None
    if name and folder.is_dir():
        folder = folder.resolve()
        shown = "".join(filter(str.isprintable, folder.name))
    elif on_hub := _HUB_NAME.fullmatch(name):
        shown, folder = on_hub[1], _first_on_hub(*on_hub.groups())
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
    pinned = Pinned(shown, revision, graph, _checksum(folder, graph))
    if revision is None:
        _note(pinned, folder)
    return pinned


def folder_of(pinned: Pinned) -> Path:
    """Return a folder that holds the very files that were pinned."""
    _require_libraries()
    for folder in _places(pinned):
        if _checksum(folder, pinned.graph) == pinned.checksum:
            return folder
    if pinned.revision:
        raise ModelError(
            f"The model needs the encoder {pinned}, which is not on this machine. If you trust "
            f"it, set {ALLOWED}={pinned.name} to have it downloaded, or name a copy's folder there."
        )
    raise ModelError(
        f"The model needs the encoder from a folder named {pinned.name!r}, which is not on this "
        f"machine, has moved or has changed. Set {ALLOWED} to a folder with the original files, "
        "or learn again with `embeddings=`."
    )


def _require_libraries() -> None:
    if missing := [name for name in _LIBRARIES if find_spec(name) is None]:
        raise ModelError(
            f"Embeddings need {missing[0]}. Install this package with its `embeddings` extra, as "
            "in: pip install '.[embeddings]'"
        )


def _note_of(pinned: Pinned) -> Path:
    """Name the file that tells where the user had this encoder when they chose it."""
    return home_folder() / "encoders" / pinned.checksum


def _note(pinned: Pinned, folder: Path) -> None:
    _chosen[pinned.checksum] = folder
    try:
        _note_of(pinned).parent.mkdir(parents=True, exist_ok=True)
        with replacing(_note_of(pinned)) as file:
            file.write(os.fsencode(folder))
    except OSError as error:
        log.warning(
            "Cannot note the encoder's folder in %s (%s). To use the model later, set %s to %s.",
            *(home_folder(), error.strerror, ALLOWED, folder),
        )


def _places(pinned: Pinned) -> Iterator[Path]:
    """Yield where the encoder may be. The network is asked last, so mostly not at all."""
    allowed = list(filter(None, os.environ.get(ALLOWED, "").split(os.pathsep)))
    yield from (Path(it).expanduser() for it in allowed)
    if pinned.checksum in _chosen:
        yield _chosen[pinned.checksum]
    with suppress(OSError):
        yield Path(os.fsdecode(_note_of(pinned).read_bytes()))
    if pinned.revision is None:
        return
    if cached := _cached(pinned.name, pinned.revision):
        yield cached
    if pinned.name in allowed or str(pinned) in allowed:
        try:
            yield _download(pinned.name, pinned.revision, pinned.graph)
        except SettingsError as error:
            raise ModelError(
                f"The model's encoder, {pinned}, cannot be downloaded. Connect to Hugging Face, or "
                f"name a folder with a copy in {ALLOWED}."
            ) from error


def _cached(name: str, revision: str | None) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    with suppress(ValueError):  # a name that Hugging Face does not allow
        found = try_to_load_from_cache(name, "tokenizer.json", revision=revision)
        return Path(found).parent if isinstance(found, str) else None
    return None


@lru_cache  # a grid search learns many times over
def _first_on_hub(name: str, revision: str | None) -> Path:
    """Download the first of the usual graphs that a repository has, and none of its others."""
    for graph in _GRAPHS:
        folder = _download(name, revision, graph)
        if (folder / graph).is_file():
            break
    return folder


def _download(name: str, revision: str | None, graph: str) -> Path:
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils import tqdm

    class Hidden(tqdm):  # type: ignore[misc]
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **{**options, "disable": True})

    # The library draws its bar even when it has nothing to fetch.
    bar = Hidden if _cached(name, revision) else None
    try:
        wanted = _files(graph)
        return Path(
            snapshot_download(name, revision=revision, allow_patterns=wanted, tqdm_class=bar)
        )
    except Exception as error:  # each release of the library passes on other HTTP clients' errors
        raise SettingsError(
            f"`embeddings=` is {name!r}, which is no folder and cannot be had from Hugging Face "
            f"({type(error).__name__}). Check the name and the network, or give a folder."
        ) from error


def _graph_in(folder: Path) -> str | None:
    others = sorted([*folder.glob("*.onnx"), *folder.glob("onnx/*.onnx")])
    names = [*_GRAPHS, *(path.relative_to(folder).as_posix() for path in others)]
    return next((it for it in names if _GRAPH.fullmatch(it) and (folder / it).is_file()), None)


def _files(graph: str) -> list[str]:
    """Name the files that are read. A large graph keeps its weights in one beside it."""
    return [graph, f"{graph}_data", f"{graph}.data", *_SETTINGS]


def _checksum(folder: Path, graph: str) -> str:
    total = hashlib.sha256()
    for name in _files(graph):
        try:
            if (folder / name).is_file():
                with (folder / name).open("rb") as file:
                    total.update(name.encode() + hashlib.file_digest(file, "sha256").digest())
        except OSError as error:
            raise ModelError(
                f"Cannot read the encoder's file {folder / name}: {error.strerror}. "
                "Check its permissions."
            ) from error
    return total.hexdigest()
