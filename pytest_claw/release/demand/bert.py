"""Runs a BERT encoder from its safetensors file, for models that come without an ONNX export.

It is a few matrix products, and PyTorch would add a gigabyte to the installation for them.
"""

import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file
from scipy.special import erf, softmax

from pytest_claw.errors import InputError

Floats = NDArray[np.float32]


class Bert:
    def __init__(self, weights: str, config: str) -> None:
        self._config = json.loads(Path(config).read_bytes())
        if (self._config.get("model_type"), self._config.get("hidden_act")) != ("bert", "gelu"):
            raise InputError(f"{config}: only a plain BERT model runs without onnx/model.onnx.")
        self._weights = {name.removeprefix("bert."): w for name, w in load_file(weights).items()}

    def __call__(self, ids: NDArray[np.int64], mask: NDArray[np.int64]) -> Floats:
        """A vector for each token of each text."""
        words, positions, types = (
            self._weights[f"embeddings.{part}_embeddings.weight"]
            for part in ("word", "position", "token_type")
        )
        state = self._normalised("embeddings", words[ids] + positions[: ids.shape[1]] + types[0])
        for number in range(self._config["num_hidden_layers"]):
            layer = f"encoder.layer.{number}"
            attended = self._attention(f"{layer}.attention.self", state, mask)
            state = self._added(f"{layer}.attention.output", attended, state)
            wide = self._linear(f"{layer}.intermediate.dense", state)
            state = self._added(f"{layer}.output", wide * (1 + erf(wide / 2**0.5)) / 2, state)
        return state

    def _attention(self, name: str, state: Floats, mask: NDArray[np.int64]) -> Floats:
        by_head = (*mask.shape, self._config["num_attention_heads"], -1)
        query, key, value = (
            self._linear(f"{name}.{part}", state).reshape(by_head).swapaxes(1, 2)
            for part in ("query", "key", "value")
        )
        scores = query @ key.swapaxes(2, 3) / query.shape[-1] ** 0.5
        shares = softmax(np.where(mask[:, None, None], scores, -np.inf), axis=-1)
        return np.asarray(shares @ value).swapaxes(1, 2).reshape(state.shape)

    def _added(self, name: str, change: Floats, state: Floats) -> Floats:
        return self._normalised(name, state + self._linear(f"{name}.dense", change))

    def _linear(self, name: str, state: Floats) -> Floats:
        flat = state.reshape(-1, state.shape[-1]) @ self._weights[f"{name}.weight"].T
        return np.asarray(flat + self._weights[f"{name}.bias"]).reshape(*state.shape[:2], -1)

    def _normalised(self, name: str, state: Floats) -> Floats:
        spread = np.sqrt(state.var(axis=-1, keepdims=True) + self._config["layer_norm_eps"])
        scale, shift = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return np.asarray((state - state.mean(axis=-1, keepdims=True)) / spread * scale + shift)
