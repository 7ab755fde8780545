"""Writes Hugging Face's SmolLM2-135M-Instruct (Apache 2.0) as a GGUF file that llama.cpp can serve."""

import json
import sys
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
from gguf import MODEL_ARCH, GGUFWriter, SpecialVocab, TensorNameMap, TokenType
from huggingface_hub import hf_hub_download
from safetensors import deserialize

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")


def add_shape(out: GGUFWriter, config: dict[str, Any]) -> None:
    out.add_block_count(config["num_hidden_layers"])
    out.add_context_length(config["max_position_embeddings"])
    out.add_embedding_length(config["hidden_size"])
    out.add_feed_forward_length(config["intermediate_size"])
    out.add_head_count(config["num_attention_heads"])
    out.add_head_count_kv(config["num_key_value_heads"])
    out.add_layer_norm_rms_eps(config["rms_norm_eps"])
    out.add_rope_freq_base(config["rope_theta"])


def add_vocabulary(out: GGUFWriter, folder: Path) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    by_id = {number: token for token, number in tokenizer["model"]["vocab"].items()}
    tokens = [by_id[number] for number in range(len(by_id))]
    control = {token["content"] for token in tokenizer["added_tokens"]}
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre("smollm")
    out.add_token_list(tokens)
    out.add_token_types([TokenType.CONTROL if token in control else TokenType.NORMAL for token in tokens])
    SpecialVocab(folder, load_merges=True).add_to_gguf(out, quiet=True)


def add_weights(out: GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    names = TensorNameMap(MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head = config["hidden_size"] // config["num_attention_heads"]
    # llama.cpp wants each rotary pair side by side, where the checkpoint keeps them half a head apart.
    paired = np.arange(head).reshape(2, -1).T.ravel()
    for name, stored in deserialize((folder / "model.safetensors").read_bytes()):
        weights = np.frombuffer(stored["data"], ml_dtypes.bfloat16).reshape(stored["shape"])
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            weights = weights[np.add.outer(np.arange(0, len(weights), head), paired).ravel()]
        # conda-forge's llama.cpp is built without the instructions that make half precision fast.
        out.add_tensor(f"{names[name.removesuffix('.weight')]}.weight", weights.astype(np.float32))


def main(target: Path) -> None:
    (folder,) = {Path(hf_hub_download(MODEL, name)).parent for name in FILES}
    config = json.loads((folder / "config.json").read_text())
    unfinished = target.with_suffix(".part")
    out = GGUFWriter(unfinished, "llama")
    add_shape(out, config)
    add_vocabulary(out, folder)
    add_weights(out, folder, config)
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()
    unfinished.rename(target)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
