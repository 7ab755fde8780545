"""Writes OpenAI's whisper-tiny (Apache 2.0) as the file that whisper.cpp loads."""

import json
import re
import sys
from pathlib import Path
from typing import Any

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file

MAGIC = int.from_bytes(b"ggml", "big")
NAMES = {
    r"^model\.": "",
    r"^encoder\.layer_norm": "encoder.ln_post",
    r"^decoder\.layer_norm": "decoder.ln",
    r"embed_positions\.weight": "positional_embedding",
    "embed_tokens": "token_embedding",
    "layers": "blocks",
    "final_layer_norm": "mlp_ln",
    "_layer_norm": "_ln",
    "self_attn": "attn",
    "encoder_attn": "cross_attn",
    "q_proj": "query",
    "k_proj": "key",
    "v_proj": "value",
    "out_proj": "out",
    "fc1": "mlp.0",
    "fc2": "mlp.2",
}


def numbers(*values: int) -> bytes:
    return np.array(values, "<i4").tobytes()


def header(config: dict[str, int], filters: list[list[float]]) -> bytes:
    def side(name: str, positions: str) -> list[int]:
        return [config[positions], config["d_model"], config[f"{name}_attention_heads"], config[f"{name}_layers"]]

    sides = side("encoder", "max_source_positions") + side("decoder", "max_target_positions")
    bands = np.array(filters, "<f4")
    return numbers(MAGIC, config["vocab_size"], *sides, config["num_mel_bins"], 1, *bands.shape) + bands.tobytes()


def vocabulary(tokens: dict[str, int]) -> bytes:
    """Bytes that do not print are spelt as the characters from 256 on."""
    hidden = [byte for byte in range(256) if byte <= 32 or 127 <= byte <= 160 or byte == 173]
    in_order = sorted(tokens, key=tokens.__getitem__)
    words = [bytes(hidden[ord(c) - 256] if ord(c) > 255 else ord(c) for c in token) for token in in_order]
    return numbers(len(words)) + b"".join(numbers(len(word)) + word for word in words)


def tensor(name: str, values: np.ndarray[Any, Any]) -> bytes:
    for pattern, replacement in NAMES.items():
        name = re.sub(pattern, replacement, name)
    is_half = name.endswith("weight") and values.ndim > 1
    shape = (1, values.size) if re.search(r"conv\d\.bias", name) else values.shape[::-1]
    stored: bytes = values.astype("<f2" if is_half else "<f4").tobytes()
    return numbers(len(shape), len(name), is_half, *shape) + name.encode() + stored


def main(target: str) -> None:
    wanted = ["config.json", "preprocessor_config.json", "vocab.json"]
    (folder,) = {Path(hf_hub_download("openai/whisper-tiny", name)).parent for name in [*wanted, "model.safetensors"]}
    config, features, tokens = (json.loads((folder / name).read_text()) for name in wanted)
    weights = [tensor(*pair) for pair in load_file(folder / "model.safetensors").items() if "proj_out" not in pair[0]]
    Path(target).write_bytes(header(config, features["mel_filters"]) + vocabulary(tokens) + b"".join(weights))


if __name__ == "__main__":
    main(sys.argv[1])
