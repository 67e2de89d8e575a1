"""Serve a small language model on loopback, with llama.cpp's OpenAI-compatible server.

    python tools/local_model.py [--model NAME] [--port 8080] [further options of llama-server]

The model is fetched and converted to 8-bit GGUF once, without PyTorch. The converter knows the SmolLM2 family only:
start `llama-server` itself for a model that is published as GGUF.
"""

import argparse
import json
import os
import re
import shutil
import sys
from pathlib import Path

import gguf
import ml_dtypes  # noqa: F401  (lets NumPy read bfloat16)
import numpy as np
from filelock import FileLock
from huggingface_hub import hf_hub_download
from platformdirs import user_cache_path
from safetensors import safe_open

MODELS = {"smollm2-135m": "HuggingFaceTB/SmolLM2-135M-Instruct", "smollm2-360m": "HuggingFaceTB/SmolLM2-360M-Instruct"}
_FORMAT = 1  # raised whenever the same model would convert to another file
_EIGHT_BIT = gguf.GGMLQuantizationType.Q8_0


def converted(model: str) -> Path:
    folder = Path(os.environ.get("FONTE_CACHE") or user_cache_path("fonte", appauthor=False)) / "language-models"
    target = folder / f"{model}-{_FORMAT}.gguf"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_suffix(".lock")):
        if not target.exists():
            print(f"Fetching and converting {MODELS[model]}. This is done once.", file=sys.stderr)
            _convert(MODELS[model], draft := target.with_suffix(".draft"))
            draft.rename(target)
    return target


def _convert(repository: str, target: Path) -> None:
    config, tokenizer, chat = (
        json.loads(Path(hf_hub_download(repository, f"{name}.json")).read_text(encoding="utf-8"))
        for name in ("config", "tokenizer", "tokenizer_config")
    )
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_name(repository)
    _add_shape(writer, config)
    _add_vocabulary(writer, tokenizer, chat)
    _add_weights(writer, config, hf_hub_download(repository, "model.safetensors"))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_shape(writer: gguf.GGUFWriter, config: dict) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def _add_vocabulary(writer: gguf.GGUFWriter, tokenizer: dict, chat: dict) -> None:
    ids, special = tokenizer["model"]["vocab"], {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(ids, key=ids.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in tokenizer["model"]["merges"]])
    writer.add_bos_token_id(ids[chat["bos_token"]])
    writer.add_eos_token_id(ids[chat["eos_token"]])
    writer.add_add_bos_token(False)
    writer.add_chat_template(chat["chat_template"])


def _add_weights(writer: gguf.GGUFWriter, config: dict, file: str) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head = config["hidden_size"] // config["num_attention_heads"]
    with safe_open(file, "numpy") as tensors:
        for source in tensors.keys():  # noqa: SIM118  (not a dict)
            name, weights = names.get_name(source, (".weight",)), tensors.get_tensor(source).astype(np.float32)
            if re.search(r"\.[qk]_proj\.", source):  # llama.cpp rotates neighbouring rows, not a head's two halves
                weights = weights.reshape(-1, 2, head // 2, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
            if weights.ndim == 1:
                writer.add_tensor(name, weights)
            else:
                writer.add_tensor(name, gguf.quantize(weights, _EIGHT_BIT), raw_dtype=_EIGHT_BIT)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0], allow_abbrev=False)
    parser.add_argument("--model", choices=MODELS, default="smollm2-360m")
    parser.add_argument("--port", type=int, default=8080)
    options, further = parser.parse_known_args()
    if not (server := shutil.which("llama-server")):
        sys.exit("llama-server is not on PATH. Install llama.cpp, which conda-forge and Homebrew have.")
    try:
        file = converted(options.model)
    except OSError as error:
        sys.exit(f"Cannot prepare {MODELS[options.model]}: {error}")
    print(f'Serving model "{options.model}" at http://127.0.0.1:{options.port}/v1. Ctrl-C stops.', flush=True)
    address = ["--host", "127.0.0.1", "--port", str(options.port)]
    os.execv(server, [server, "--model", str(file), "--alias", options.model, *address, "--ctx-size", "8192", *further])


if __name__ == "__main__":
    main()
