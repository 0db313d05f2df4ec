"""A frozen encoder whose top layers learn through low-rank adapters (Hu et al. 2021)."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import torch
from torch import Tensor, nn

from rst_coherence.errors import SettingsError
from rst_coherence.features.bert import Bert, Layer, is_plain_bert
from rst_coherence.features.linear import Linear
from rst_coherence.features.pretrained import load_tokenizer, read_config

_SCALE = 0.3  # at 1, and a learning rate of 7e-4, every state of roberta-base became the same


class Adapter(nn.Module):
    def __init__(self, inputs: int, outputs: int, rank: int) -> None:
        super().__init__()
        self.down = nn.Parameter(torch.randn(inputs, rank) / inputs**0.5)
        self.up = nn.Parameter(torch.zeros(rank, outputs))

    def forward(self, frozen: Linear, rows: Tensor) -> Tensor:
        return frozen(rows).addmm_(rows @ self.down, self.up, alpha=_SCALE)


def new_adapters(size: int, wide: int, rank: int) -> nn.ModuleDict:
    """One for each linear part of a layer."""
    shapes = {
        "into_heads": (size, 3 * size),
        "from_heads": (size, size),
        "widen": (size, wide),
        "narrow": (wide, size),
    }
    return nn.ModuleDict({name: Adapter(*shape, rank) for name, shape in shapes.items()})


def folded(down: Tensor, up: Tensor) -> Tensor:
    """What an adapter adds to its frozen weight (outputs x inputs)."""
    return up.float().T @ down.float().T * _SCALE


class Backbone:
    """The frozen part, which any number of `AdaptedEncoder`s may share."""

    def __init__(
        self, folder: Path, layers: int | None, adapted: int, precision: str, device: str = "cpu"
    ) -> None:
        config = read_config(folder)
        if not is_plain_bert(config):
            raise SettingsError(f"Only BERT and RoBERTa models can be fine-tuned, not {folder}.")
        self.size, self.wide = config["hidden_size"], config["intermediate_size"]
        self.bert = Bert(folder, config, layers, precision, device)
        first = max(0, len(self.bert.layers) - adapted)
        self.bert.layers, self.top = self.bert.layers[:first], self.bert.layers[first:]
        self.tokenizer = load_tokenizer(folder)
        self.markers = self.tokenizer.encode("").ids

    def pieces(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text, add_special_tokens=False).ids)

    def lower_states(self, windows: Sequence[Sequence[int]]) -> Tensor:
        """What enters the first adapted layer: the windows end to end, each between two markers."""
        first, last = self.markers
        return self.bert([[first, *window, last] for window in windows])[-1]


class AdaptedEncoder(nn.Module):
    def __init__(self, backbone: Backbone, rank: int) -> None:
        super().__init__()
        self.backbone = backbone
        self.adapters = nn.ModuleList(
            new_adapters(backbone.size, backbone.wide, rank) for _ in backbone.top
        )

    def forward(self, lower_states: Tensor, lengths: Sequence[int]) -> Tensor:
        """The last layer's states (pieces x size)."""
        rows = lower_states
        for layer, adapters in zip(self.backbone.top, self.adapters, strict=True):
            linears: dict[str, Linear] = {
                name: partial(adapters.get_submodule(name), frozen)
                for name, frozen in layer.linears.items()
            }
            adapted = Layer(linears, layer.middle_norm, layer.last_norm)
            rows = self.backbone.bert.through(adapted, rows, lengths)
        return rows
