"""Frozen BERT and RoBERTa, for many sequences of unequal length.

The sequences are laid end to end, so nothing is spent on padding. Importing `transformers`, which
the tests compare this with, would also cost every worker and command several seconds.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import torch.nn.functional as F
from safetensors import safe_open
from torch import Tensor

from rst_coherence.errors import SettingsError
from rst_coherence.features.linear import Linear, frozen_linear, stacked

_PREFIXES = {"bert": "bert.", "roberta": "roberta.", "xlm-roberta": "roberta."}
_OLD_NAMES = {"LayerNorm.gamma": "LayerNorm.weight", "LayerNorm.beta": "LayerNorm.bias"}
_QKV = ("query", "key", "value")
_SHORT = 100  # PyTorch's fused attention is the slower below this many pieces
Pair = tuple[Tensor, Tensor]  # a weight and its bias


@dataclass
class Layer:
    linears: dict[str, Linear]  # into_heads, from_heads, widen and narrow
    middle_norm: Pair
    last_norm: Pair


def is_plain_bert(config: Any) -> bool:
    return (
        config.get("model_type") in _PREFIXES
        and config.get("hidden_act") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
    )


def misfit(folder: Path, cause: str) -> SettingsError:
    return SettingsError(
        f"The weights in {folder} do not fit its config.json ({cause}). Save the model again, or "
        "choose another."
    )


class Bert:
    def __init__(
        self, folder: Path, config: Any, layers: int | None, precision: str, device: str
    ) -> None:
        self._heads, self._epsilon = config["num_attention_heads"], config["layer_norm_eps"]
        with safe_open(folder / "model.safetensors", "pt") as file:
            prefix = _PREFIXES[config["model_type"]]
            names = {_plain_name(name, prefix): name for name in file.keys()}  # noqa: SIM118

            def read(name: str) -> Tensor:
                if name not in names:
                    raise misfit(folder, f"{name} is missing")
                return file.get_tensor(names[name]).to(device, torch.float32)

            def pair(*parts: str) -> Pair:
                weight = stacked([read(f"{part}.weight") for part in parts])
                return weight, torch.cat([read(f"{part}.bias") for part in parts])

            def linear(*parts: str) -> Linear:
                return frozen_linear(*pair(*parts), precision)

            self._words = read("embeddings.word_embeddings.weight")
            # RoBERTa counts positions from past its padding index.
            first = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1
            self._positions = read("embeddings.position_embeddings.weight")[first:]
            self._positions = self._positions + read("embeddings.token_type_embeddings.weight")[0]
            self._first_norm = pair("embeddings.LayerNorm")
            kept = range(config["num_hidden_layers"])[:layers]
            self.layers = [
                Layer(
                    {
                        "into_heads": linear(*(f"{at}.attention.self.{name}" for name in _QKV)),
                        "from_heads": linear(f"{at}.attention.output.dense"),
                        "widen": linear(f"{at}.intermediate.dense"),
                        "narrow": linear(f"{at}.output.dense"),
                    },
                    pair(f"{at}.attention.output.LayerNorm"),
                    pair(f"{at}.output.LayerNorm"),
                )
                for at in (f"encoder.layer.{number}" for number in kept)
            ]

    def __call__(self, sequences: Sequence[Sequence[int]]) -> list[Tensor]:
        """The embeddings and each layer's states (pieces x size), as if each were encoded alone."""
        lengths = [len(sequence) for sequence in sequences]
        rows = self._words[[piece for sequence in sequences for piece in sequence]]
        rows += torch.cat([self._positions[:length] for length in lengths])
        states = [self._norm(self._first_norm, rows)]
        for layer in self.layers:
            states.append(self.through(layer, states[-1], lengths))
        return states

    def through(self, layer: Layer, inputs: Tensor, lengths: Sequence[int]) -> Tensor:
        parts = layer.linears["into_heads"](inputs).split(list(lengths))
        rows = layer.linears["from_heads"](torch.cat([self._attend(p) for p in parts]).flatten(1))
        rows = self._norm(layer.middle_norm, rows.add_(inputs))
        hidden = F.gelu(layer.linears["widen"](rows))
        return self._norm(layer.last_norm, layer.linears["narrow"](hidden).add_(rows))

    def _attend(self, rows: Tensor) -> Tensor:
        """The result is pieces x heads x size of a head."""
        query, key, value = parts = rows.view(len(rows), 3, self._heads, -1).permute(1, 2, 0, 3)
        if len(rows) > _SHORT:
            return F.scaled_dot_product_attention(*parts[:, None])[0].transpose(0, 1)
        scores = torch.bmm(query, key.mT).mul_(query.shape[2] ** -0.5)
        return torch.bmm(scores.softmax(2), value).transpose(0, 1)

    def _norm(self, layer: Pair, rows: Tensor) -> Tensor:
        return F.layer_norm(rows, rows.shape[1:], *layer, self._epsilon)


def _plain_name(name: str, prefix: str) -> str:
    for old, new in _OLD_NAMES.items():
        name = name.replace(old, new)
    return name.removeprefix(prefix)
