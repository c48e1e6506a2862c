"""Texts to vectors, by a sentence encoder that ONNX Runtime runs on the CPU."""

import hashlib
import math
import os
import re
import threading
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from ..core.errors import ModelError
from ..core.json_text import dumps, loads
from ..core.rows import Progress, silent
from ..core.sparse import Floats
from ..core.threads import CORES, batched, overlap
from ..text.markup import as_read
from .encoder_files import Pinned, folder_of, pin

_USUAL_TOKENS = 256  # in a piece, where the encoder does not say
_MOST_TOKENS = 512  # in a piece, since its cost grows with their square
_READ_TOKENS = 2_048  # of one text; in a longer one the pieces are spread evenly
_STRETCH, _STRETCHES = 4_000, 32  # characters; of a very long text only these are tokenized
_SAMPLED = 1_000  # characters from which a text's script is told
_SPELLED_OUT = 2.5  # bytes a token; Greek or Cyrillic, read letter by letter, has 2
_WORD = re.compile(r"[^\W\d_]+")
_REMEMBERED = 50_000  # vectors, so that the folds of a cross-validation encode a text once
_TASK = 32  # texts that one thread encodes at a time

# From (n_tokens, n_dimensions) to (n_dimensions,), by the names of sentence-transformers.
_POOLINGS: dict[str, Callable[[Floats], Any]] = {
    "cls": lambda tokens: tokens[0],
    "max": lambda tokens: tokens.max(axis=0),
    "mean": lambda tokens: tokens.mean(axis=0),
    "mean_sqrt_len_tokens": lambda tokens: tokens.sum(axis=0) / math.sqrt(len(tokens)),
    "weightedmean": lambda tokens: np.average(tokens, 0, np.arange(len(tokens)) + 1),
    "lasttoken": lambda tokens: tokens[-1],
}
# Its older releases have a switch for each, in the same order.
_SWITCHES = (
    "cls_token",
    "max_tokens",
    "mean_tokens",
    "mean_sqrt_len_tokens",
    "weightedmean_tokens",
    "lasttoken",
)
_POOLED = "sentence_embedding"  # the output of a graph that does its own pooling

_opening = threading.Lock()


def choose_encoder(name: str) -> Pinned:
    """Pin the encoder that a user names, and try it before any record is read."""
    pinned = pin(name)
    open_encoder(pinned)
    return pinned


def open_encoder(pinned: Pinned) -> "Encoder":
    """Return an encoder, which is loaded once for all the models and threads that use it."""
    with _opening:
        return _opened(pinned)


@lru_cache(4)
def _opened(pinned: Pinned) -> "Encoder":
    folder = folder_of(pinned)
    try:
        return Encoder(folder, pinned.graph)
    except Exception as error:  # the libraries' own errors have no common base
        raise ModelError(
            f"The encoder {pinned} cannot be run: {str(error).strip().rstrip('.')}. Export it "
            "with Optimum, as docs/embeddings.md shows, or choose another in `embeddings=`."
        ) from error


class Encoder:
    """It reads a folder as sentence-transformers or Optimum writes it."""

    def __init__(self, folder: Path, graph: str) -> None:
        def stored(name: str) -> Any:
            return loads((folder / name).read_bytes()) if (folder / name).is_file() else {}

        self._session = _session(folder / graph)
        self._inputs = {it.name: it.type for it in self._session.get_inputs()}
        outputs = [it.name for it in self._session.get_outputs()]
        self._output = _POOLED if _POOLED in outputs else outputs[0]
        pooling = stored("1_Pooling/config.json")
        self._poolings = [_POOLINGS[name] for name in _pooling_names(pooling)]
        for module in stored("modules.json") if _POOLED not in outputs else ():
            kind = module["type"].rpartition(".")[2]
            if kind not in ("Transformer", "Pooling", "Normalize"):
                raise ValueError(f"its {kind} layer is not in the ONNX file")

        tokenizer, reading = stored("tokenizer.json"), stored("sentence_bert_config.json")
        self._tokenizer, self._lower = _tokenizer(tokenizer), reading.get("do_lower_case")
        self._unknown = _unknown_id(tokenizer["model"])
        declared = stored("config_sentence_transformers.json")
        prompt = self._ids(declared.get("prompts", {}).get(declared.get("default_prompt_name"), ""))
        opening, self._closing = self._special_ids()
        self._opening = opening + prompt
        self._unpooled = 0 if pooling.get("include_prompt", True) else len(self._opening)
        limit = (
            reading.get("max_seq_length")
            or (tokenizer.get("truncation") or {}).get("max_length")
            or stored("tokenizer_config.json").get("model_max_length")
            or _USUAL_TOKENS
        )
        self._room = min(int(limit), _MOST_TOKENS) - len(self._opening) - len(self._closing)

        self._remembered: dict[bytes, Floats] = {}
        self.n_dimensions = len(self._of_piece(self._ids("a")))

    def encode(self, texts: Sequence[str], progress: Progress = silent) -> Floats:
        """Return unit vectors, (n_texts, n_dimensions) float32; zeros for a text it cannot read."""
        vectors = np.zeros((len(texts), self.n_dimensions), np.float32)

        def fill(rows: Sequence[int]) -> int:
            for row in rows:
                vectors[row] = self._remembering(texts[row])
            return rows[-1] + 1

        tasks = batched(range(len(texts)), _TASK, measure=lambda row: 0)
        for done in overlap(fill, tasks, CORES) if len(texts) > _TASK else map(fill, tasks):
            progress("Encoding", done, len(texts))
        return vectors

    def _remembering(self, text: str) -> Floats:
        written = text.encode(errors="replace")  # a tokenizer refuses a lone surrogate
        key = hashlib.sha256(written).digest()
        if (vector := self._remembered.get(key)) is None:
            if len(self._remembered) >= _REMEMBERED:
                self._remembered = {}
            vector = self._remembered[key] = self._of_text(as_read(written.decode()).strip())
        return vector

    def _of_text(self, text: str) -> Floats:
        if len(text) > _STRETCH * _STRETCHES:
            starts = _spread(len(text) - _STRETCH + 1, _STRETCHES)
            text = " ".join(text[start : start + _STRETCH] for start in starts)
        if not (self._can_read(text) and (ids := self._ids(text))):
            return np.zeros(self.n_dimensions, np.float32)
        pieces = np.array_split(np.array(ids), math.ceil(len(ids) / self._room))
        read = _spread(len(pieces), _READ_TOKENS // self._room)
        return unit(np.sum([self._of_piece(pieces[i].tolist()) for i in read], axis=0))

    def _can_read(self, text: str) -> bool:
        """Tell whether the text has words, in a script that the encoder has words of.

        To an English encoder all Greek texts are alike, so any would seem to be on the subject.
        """
        start = _WORD.search(text)
        if start is None:
            return False
        words = _WORD.findall(text, start.start(), start.start() + _SAMPLED)
        others = [word for word in words if not word.isascii()]
        if 2 * len(others) <= len(words):
            return True
        ids = self._ids(" ".join(others))
        is_known = 2 * sum(it == self._unknown for it in ids) < len(ids)
        return is_known and len("".join(others).encode()) >= _SPELLED_OUT * len(ids)

    def _of_piece(self, ids: list[int]) -> Floats:
        """Run one piece alone: an 8-bit graph scales its numbers by all that is in the batch."""
        row = np.array([self._opening + ids + self._closing])
        known = {
            "input_ids": row,
            "attention_mask": np.ones_like(row),
            "token_type_ids": np.zeros_like(row),
            "position_ids": np.arange(row.size)[None],
        }
        given = {
            name: known[name].astype(np.int32 if kind == "tensor(int32)" else np.int64)
            for name, kind in self._inputs.items()
            if name in known
        }
        output = self._session.run([self._output], given)[0][0].astype(np.float32)
        if output.ndim == 2:
            output = np.concatenate([pool(output[self._unpooled :]) for pool in self._poolings])
        return unit(output)

    def _ids(self, text: str) -> list[int]:
        text = text.lower() if self._lower else text
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def _special_ids(self) -> tuple[list[int], list[int]]:
        """Return what the tokenizer puts before and after a text, such as [CLS] and [SEP]."""
        bare, framed = self._ids("a"), list(self._tokenizer.encode("a").ids)
        start = framed.index(bare[0])
        return framed[:start], framed[start + len(bare) :]


def unit(vectors: Floats) -> Floats:
    """Scale a vector, or each row of a matrix, to length 1. Zeros stay zeros."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12), np.float32)


def _spread(size: int, count: int) -> list[int]:
    """Return at most `count` places below `size`, evenly from the first to the last."""
    return [round(it) for it in np.linspace(0, size - 1, min(size, count)).tolist()]


def _unknown_id(model: dict[str, Any]) -> int | None:
    """Return the token that stands for what a tokenizer has no token for."""
    known = model.get("vocab")
    found = known.get(model.get("unk_token")) if isinstance(known, dict) else model.get("unk_id")
    return found if isinstance(found, int) else None


def _session(graph: Path) -> Any:
    # Unless told otherwise before it starts, ONNX Runtime reports on its use to its maker.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # the threads are ours, each with texts of its own
    options.log_severity_level = 4  # its errors reach us as exceptions
    return onnxruntime.InferenceSession(str(graph), options, ["CPUExecutionProvider"])


def _tokenizer(stored: dict[str, Any]) -> Any:
    from tokenizers import Tokenizer

    made = Tokenizer.from_str(dumps({**stored, "truncation": None, "padding": None}).decode())
    # Release 1 encodes only once compiled. Transformers, often installed beside us, needs 0.
    return made.compile() if hasattr(made, "compile") else made


def _pooling_names(stored: dict[str, Any]) -> list[str]:
    switches = zip(_POOLINGS, _SWITCHES, strict=True)
    older = [name for name, switch in switches if stored.get(f"pooling_mode_{switch}")]
    names = stored.get("pooling_mode") or older or "mean"
    return [names] if isinstance(names, str) else list(names)
