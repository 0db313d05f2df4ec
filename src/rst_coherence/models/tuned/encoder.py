"""A tuned variant's encoder: EDUs in, their mean states out."""

from collections.abc import Sequence
from functools import lru_cache

import torch
from torch import Tensor

from rst_coherence.features.adapted import AdaptedEncoder, Backbone
from rst_coherence.features.frozen import mean_rows
from rst_coherence.features.pretrained import encoder_folder, max_pieces
from rst_coherence.features.windows import even_parts
from rst_coherence.models.tuned.settings import GENERAL, TunedOptions
from rst_coherence.scorers.general_1.network import WINDOW_PIECES
from rst_coherence.scorers.general_1.weights import WEIGHTS, read_weights
from rst_coherence.trees.tree import Tree

_KEPT_BYTES = 2**31  # of states that training does not change


class EduEncoder:
    """What no training changes is computed once for each document, while memory allows."""

    def __init__(self, options: TunedOptions, device: str) -> None:
        self._adapt, self.device, self._rank = options.adapt, device, options.rank
        name, layers, adapted = options.start, options.layers, options.adapted_layers
        self._start: dict[str, Tensor] = {}
        if options.start == GENERAL:
            shipped = read_weights(WEIGHTS)
            design, self._start = shipped.design, shipped.adapters
            name, layers, adapted = design.encoder, design.layers, design.adapted_layers
            self._rank = design.rank
        folder = encoder_folder(name)
        self._limit = min(max_pieces(folder), WINDOW_PIECES)
        self.backbone = Backbone(folder, layers, adapted, options.precision, device)
        self._kept: dict[tuple[str, ...], tuple[Tensor, list[int], list[int]]] = {}
        self._kept_bytes = 0

    def new_adapters(self) -> AdaptedEncoder:
        adapters = AdaptedEncoder(self.backbone, self._rank)
        if self._start:
            adapters.load_state_dict(self._start)
        return adapters.requires_grad_(self._adapt)

    def __call__(self, adapters: AdaptedEncoder, tree: Tree) -> tuple[Tensor, Tensor]:
        """Each EDU's mean state, and how many word pieces it has."""
        edus = tuple(edu.text for edu in tree.edus)
        states, lengths, counts = self._kept.get(edus) or self._fixed_part(adapters, edus)
        rows = states.to(self.device, torch.float32)
        if self._adapt:
            rows = _pooled(adapters(rows, lengths), lengths, counts)
        return rows, rows.new_tensor(counts).clamp(min=1)

    @torch.no_grad()
    def _fixed_part(
        self, adapters: AdaptedEncoder, edus: tuple[str, ...]
    ) -> tuple[Tensor, list[int], list[int]]:
        spaced = [f" {' '.join(edu.split())}".encode(errors="replace").decode() for edu in edus]
        pieces = [self.backbone.pieces(edu) for edu in spaced]
        windows = even_parts([piece for edu in pieces for piece in edu], self._limit)
        lengths, counts = [len(window) + 2 for window in windows], list(map(len, pieces))
        states = self.backbone.lower_states(windows)
        if not self._adapt:
            states = _pooled(adapters(states, lengths), lengths, counts)
        found = states.half().cpu(), lengths, counts
        if self._kept_bytes < _KEPT_BYTES:
            self._kept[edus], self._kept_bytes = found, self._kept_bytes + found[0].nbytes
        return found


@lru_cache(1)
def shared_encoder(options: TunedOptions, device: str) -> EduEncoder:
    """One for all of a process's seeds and folds."""
    return EduEncoder(options, device)


def _pooled(states: Tensor, lengths: Sequence[int], counts: Sequence[int]) -> Tensor:
    return mean_rows(torch.cat([rows[1:-1] for rows in states.split(list(lengths))]), counts)
