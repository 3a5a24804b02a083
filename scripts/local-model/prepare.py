"""Download a SmolLM2 model from Hugging Face and write it as a 4-bit (Q4_0) GGUF file.

Usage: prepare.py REPOSITORY OUTPUT

llama.cpp's packages ship no converter, and its own needs PyTorch.
"""

import json
import sys
import tempfile
from pathlib import Path

import gguf
import ml_dtypes  # noqa: F401 (teaches NumPy the bfloat16 that the weights use)
import numpy as np
from huggingface_hub import snapshot_download
from safetensors import safe_open


def add_shape(writer, config):
    heads = config["num_attention_heads"]
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads)
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_dimension_count(config["hidden_size"] // heads)
    writer.add_rope_freq_base(config["rope_theta"])


def add_tokenizer(writer, config, tokenizer):
    vocabulary = tokenizer["model"]["vocab"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    control = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if t in control else gguf.TokenType.NORMAL for t in tokens]
    )
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def interleave(weights, heads):
    """Reorder each head's rows: Transformers rotates two halves, llama.cpp adjacent pairs."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def add_tensors(writer, config, tensors):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for source in tensors.keys():
        name = names.get_name(source, try_suffixes=(".weight",))
        weights = tensors.get_tensor(source).astype(np.float32)
        if name.endswith("attn_q.weight"):
            weights = interleave(weights, config["num_attention_heads"])
        elif name.endswith("attn_k.weight"):
            weights = interleave(weights, config["num_key_value_heads"])

        stored = gguf.GGMLQuantizationType.Q4_0
        if weights.ndim == 1:
            stored = gguf.GGMLQuantizationType.F32
        elif name == "token_embd.weight":  # also the output layer, which 4 bits would blur
            stored = gguf.GGMLQuantizationType.Q8_0
        writer.add_tensor(name, gguf.quantize(weights, stored), raw_dtype=stored)


def convert(folder, output):
    config = json.loads((folder / "config.json").read_bytes())
    writer = gguf.GGUFWriter(output, "llama")
    add_shape(writer, config)
    add_tokenizer(writer, config, json.loads((folder / "tokenizer.json").read_bytes()))
    with safe_open(folder / "model.safetensors", "numpy") as tensors:
        add_tensors(writer, config, tensors)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def main(repository, output):
    # The file takes its name only when whole, so an interrupted run leaves no broken model.
    with tempfile.TemporaryDirectory(dir=Path(output).parent) as scratch:
        folder = Path(scratch)
        files = ["config.json", "tokenizer.json", "model.safetensors"]
        snapshot_download(repository, allow_patterns=files, local_dir=folder)
        convert(folder, folder / "model.gguf")
        (folder / "model.gguf").replace(output)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
