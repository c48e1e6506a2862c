"""The real encoder that tests use, and toy ones that know what a test tells them."""

import json

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

NAME = "Xenova/all-MiniLM-L6-v2"


def toy_encoder(folder, meanings):
    """Write an encoder with an axis for each list of words, and a last one for all other words."""
    axes = {word: axis for axis, words in enumerate(meanings) for word in words}
    axes["[UNK]"] = len(meanings)
    table = np.eye(len(meanings) + 1, dtype=np.float32)[list(axes.values())]
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["tokens"])],
        "toy",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["texts", "length"])],
        [helper.make_tensor_value_info("tokens", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(table, "table")],
    )
    folder.mkdir(exist_ok=True)
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    onnx.save(model, folder / "model.onnx")
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "Whitespace"},
        "post_processor": None,
        "decoder": None,
        "model": {
            "type": "WordPiece",
            "vocab": {word: number for number, word in enumerate(axes)},
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
        },
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return folder
