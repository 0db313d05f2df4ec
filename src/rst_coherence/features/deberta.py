"""DeBERTa-v3 (He et al. 2023), in which the caller says what each word piece may see.

Sequences are laid end to end, as in `bert.py`. Tests compare it with `transformers`.
"""

import json
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
import torch.nn.functional as F
from safetensors import safe_open
from torch import Tensor

from rst_coherence.features.bert import Layer, Pair
from rst_coherence.features.linear import Linear, frozen_linear, stacked, usable_precision

# For a layer's number and the name of one of its linear parts: what to add to that weight.
Changes = Callable[[int, str], Tensor | None]
_PARTS = {
    "into_heads": [f"attention.self.{name}_proj" for name in ("query", "key", "value")],
    "from_heads": ["attention.output.dense"],
    "widen": ["intermediate.dense"],
    "narrow": ["output.dense"],
}


@dataclass(frozen=True)
class View:
    """How the pieces of one sequence see each other. Both tensors are pieces x pieces."""

    buckets: slice  # the relative positions that occur
    distance: Tensor  # as an index into those
    barrier: Tensor  # 0, or minus infinity where the row's piece cannot see the column's


class Deberta:
    def __init__(
        self,
        folder: Path,
        layers: int | None = None,
        precision: str = "float32",
        device: str = "cpu",
        changes: Changes = lambda layer, name: None,
    ) -> None:
        config = json.loads((folder / "config.json").read_bytes())
        self.size, self.wide = config["hidden_size"], config["intermediate_size"]
        self.heads, self._epsilon = config["num_attention_heads"], config["layer_norm_eps"]
        self._span, self._reach = config["position_buckets"], config["max_position_embeddings"]
        self._scale, self.device = (3 * self.size / self.heads) ** -0.5, device
        in_bfloat16 = usable_precision(precision, device) == "bfloat16"
        self._attention_type = torch.bfloat16 if in_bfloat16 else torch.float32
        # Opened twice, so that the layers' pages leave memory when they have been converted.
        with safe_open(folder / "model.safetensors", "pt") as file:
            self._words = file.get_tensor("deberta.embeddings.word_embeddings.weight")
        with safe_open(folder / "model.safetensors", "pt") as file:

            def read(name: str) -> Tensor:
                return file.get_tensor(f"deberta.{name}").to(device, torch.float32)

            def pair(at: str, *parts: str) -> Pair:
                weight = stacked([read(f"{at}.{part}.weight") for part in parts])
                return weight, torch.cat([read(f"{at}.{part}.bias") for part in parts])

            self._first_norm = pair("embeddings", "LayerNorm")
            places = self._norm(pair("encoder", "LayerNorm"), read("encoder.rel_embeddings.weight"))
            self.layers: list[Layer] = []
            self._places: list[Tensor] = []  # a layer's queries and keys for each distance
            for number in range(config["num_hidden_layers"])[:layers]:
                at, linears = f"encoder.layer.{number}", {}
                for name, parts in _PARTS.items():
                    weight, bias = pair(at, *parts)
                    if (change := changes(number, name)) is not None:
                        weight = weight + change.to(device)
                    linears[name] = frozen_linear(weight, bias, precision)
                norms = pair(at, "attention.output.LayerNorm"), pair(at, "output.LayerNorm")
                self.layers.append(Layer(linears, *norms))
                projected = F.linear(places, *pair(at, *_PARTS["into_heads"][:2]))
                self._places.append(self._by_head(projected, 2))

    def embed(self, pieces: Sequence[int]) -> Tensor:
        return self._norm(self._first_norm, self._words[pieces].to(self.device, torch.float32))

    def view(self, positions: Tensor, sees: Tensor) -> View:
        """Near distances have a bucket each, and far ones share them on a logarithmic scale."""
        distance, near = positions[:, None] - positions, self._span // 2
        share = (distance.abs().clamp(min=near) / near).log() / math.log((self._reach - 1) / near)
        far = ((share * (near - 1)).ceil().long() + near) * distance.sign()
        bucket = torch.where(distance.abs() <= near, distance, far) * sees + self._span
        bucket = bucket.clamp(0, 2 * self._span - 1)
        first, last = int(bucket.min()), int(bucket.max())
        barrier = torch.where(sees, 0.0, -math.inf).to(self.device, self._attention_type)
        return View(slice(first, last + 1), (bucket - first).to(self.device), barrier)

    def through(
        self,
        number: int,
        inputs: Tensor,
        views: Sequence[View],
        linears: Mapping[str, Linear] | None = None,
    ) -> tuple[Tensor, list[Tensor]]:
        """A layer's states (pieces x size), and each view's attention (heads x pieces x pieces)."""
        layer = self.layers[number]
        linears = linears or layer.linears
        parts = linears["into_heads"](inputs).split([len(view.barrier) for view in views])
        mixed, attention = [], []
        for rows, view in zip(parts, views, strict=True):
            query, key, value = self._by_head(rows, 3).unbind()
            attention.append(self._attention(query, key, self._places[number], view))
            mixed.append((attention[-1] @ value).transpose(0, 1))
        rows = linears["from_heads"](torch.cat(mixed).flatten(1).float())
        rows = self._norm(layer.middle_norm, rows.add_(inputs))
        hidden = F.gelu(linears["widen"](rows))
        return self._norm(layer.last_norm, linears["narrow"](hidden).add_(rows)), attention

    def _attention(self, query: Tensor, key: Tensor, places: Tensor, view: View) -> Tensor:
        place_query, place_key = places[:, :, view.buckets]
        distance = view.distance.expand(self.heads, -1, -1)
        by_place = (query @ place_key.mT).gather(2, distance)
        by_place += (place_query @ key.mT).gather(1, distance)
        by_place += view.barrier
        return by_place.baddbmm_(query, key.mT, beta=self._scale, alpha=self._scale).softmax(2)

    def _by_head(self, rows: Tensor, parts: int) -> Tensor:
        """The result is parts x heads x rows x size of a head."""
        heads = rows.view(len(rows), parts, self.heads, -1).permute(1, 2, 0, 3)
        return heads.to(self._attention_type).contiguous()

    def _norm(self, layer: Pair, rows: Tensor) -> Tensor:
        return F.layer_norm(rows, rows.shape[1:], *layer, self._epsilon)
