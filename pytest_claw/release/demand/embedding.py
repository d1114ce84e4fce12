"""Texts as vectors, from a small model that runs on the CPU."""

import hashlib
import os
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pytest_claw.errors import InputError
from pytest_claw.files import encode_json, replacing
from pytest_claw.release.progress import progress
from pytest_claw.release.signals_folder import SignalsFolder

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MAX_TOKENS = 128
_BATCH = 32
_CHUNK = 1024

Vectors = NDArray[np.float32]
"""One row of length 1 for each text."""
_Tokens = NDArray[np.int64]
Embed = Callable[[Sequence[str]], Vectors]


def embedder(model: str, snapshot: SignalsFolder) -> Embed:
    """Returns an embedding function that caches in the snapshot, so that a stage can resume."""

    def embed(texts: Sequence[str]) -> Vectors:
        chunks = []
        for start in range(0, len(texts), _CHUNK):
            chunk = texts[start : start + _CHUNK]
            key = hashlib.sha256(encode_json([model, MAX_TOKENS, chunk])).hexdigest()[:24]
            file = snapshot.cache(f"{key}.npy")
            if not file.exists():
                if len(texts) > _BATCH:
                    progress(f"Embedding {start + len(chunk):,} of {len(texts):,} texts")
                vectors = load_model(model)(chunk)
                with replacing(file) as scratch, scratch.open("wb") as out:
                    np.save(out, vectors)
            chunks.append(np.load(file))
        return np.concatenate(chunks)

    return embed


def unit(vectors: Vectors) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-9), np.float32)


@cache
def load_model(model: str) -> Embed:
    """Loads `model`, which is a name on Hugging Face, or a folder with the same files."""
    try:
        from tokenizers import Tokenizer

        encode = _encoder(model)
        tokenizer = Tokenizer.from_file(_model_file(model, "tokenizer.json"))
    except ImportError:
        raise InputError(
            'This needs the extra `release`. Run `pip install ".[release]"` in a clone, or '
            "`pip install onnxruntime safetensors tokenizers huggingface-hub`."
        ) from None
    tokenizer.enable_truncation(MAX_TOKENS)
    tokenizer.enable_padding()

    def batch(texts: list[str]) -> Vectors:
        encoded = tokenizer.encode_batch(texts)
        ids = np.array([each.ids for each in encoded], np.int64)
        mask = np.array([each.attention_mask for each in encoded], np.int64)
        return unit((encode(ids, mask) * mask[:, :, None]).sum(axis=1))

    def embed(texts: Sequence[str]) -> Vectors:
        # Texts of like length share a batch, so that little of it is padding.
        order = np.argsort([len(text) for text in texts], kind="stable")
        parts = [order[start : start + _BATCH] for start in range(0, len(texts), _BATCH)]
        vectors = np.concatenate([batch([texts[i] for i in part]) for part in parts])
        return vectors[np.argsort(order)]

    return embed


def _encoder(model: str) -> Callable[[_Tokens, _Tokens], Vectors]:
    """A function from token ids and their mask to a vector for each token."""
    try:
        exported = _model_file(model, "onnx/model.onnx")
    except InputError:
        from pytest_claw.release.demand.bert import Bert

        return Bert(_model_file(model, "model.safetensors"), _model_file(model, "config.json"))
    # ONNX Runtime reports to its makers unless this is set before it is imported.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # Threads that spin while they wait are many times slower on a busy machine.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = onnxruntime.InferenceSession(exported, options, providers=["CPUExecutionProvider"])

    def encode(ids: _Tokens, mask: _Tokens) -> Vectors:
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        wanted = {each.name: inputs[each.name] for each in session.get_inputs()}
        return np.asarray(session.run(None, wanted)[0])

    return encode


def _model_file(model: str, name: str) -> str:
    from huggingface_hub import hf_hub_download

    try:
        if Path(model).is_dir():
            return str(Path(model, name).resolve(strict=True))
        return hf_hub_download(model, name)
    except Exception as error:  # The hub's client lets its HTTP library's errors through.
        raise InputError(
            f"Could not get {name} of the embedding model {model!r} ({type(error).__name__}). "
            "Check the name and the network, or give --embedding-model=DIR: a folder with "
            "tokenizer.json, and onnx/model.onnx or else model.safetensors and config.json."
        ) from None
