"""The accurate parser's view of each token: an adapted roberta-base that reads across sentences."""

from functools import lru_cache

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from rst_coherence.features.adapted import AdaptedEncoder, Backbone
from rst_coherence.features.frozen import mean_rows
from rst_coherence.features.pretrained import ROBERTA, encoder_folder
from rst_coherence.features.windows import even_at_breaks
from rst_coherence.parsers.builtin.features import Features
from rst_coherence.parsers.builtin.tokens import INSIDE, Tokens

_LAYERS, _ADAPTED_LAYERS, _RANK = 10, 5, 16
_WINDOW_PIECES, _PIECES_PER_TOKEN = 500, 6
_SPREAD = 0.5  # of the states that the networks are given


class ContextEncoder(nn.Module):
    """A token's state is its mean below the adapted layers, beside its mean above them."""

    def __init__(
        self, name: str = ROBERTA, revision: str | None = None, device: str = "cpu"
    ) -> None:
        super().__init__()
        self._pieces = lru_cache(2**15)(self._split)
        folder = encoder_folder(name, revision)
        self._backbone = backbone = Backbone(folder, _LAYERS, _ADAPTED_LAYERS, "int8", device)
        self.size = 2 * backbone.size
        self.adapted = AdaptedEncoder(backbone, _RANK)
        self.moments = nn.Buffer(torch.stack([torch.zeros(self.size), torch.ones(self.size)]))
        self.to(device)

    @torch.inference_mode()
    def encode(self, tokens: Tokens) -> Features:
        return Features.of(tokens, self(self.pieces(tokens), tokens.boundaries).half().cpu())

    def pieces(self, tokens: Tokens) -> Tensor:
        """Each token's word pieces (tokens x 6), padded with -1."""
        return torch.tensor(list(map(self._pieces, tokens.words, tokens.shapes % 2 == 1)))

    @torch.no_grad()
    def standardise(self, states: Tensor) -> None:
        """Before training. RoBERTa's states share a large mean, and a few columns are huge."""
        self.moments.copy_(torch.stack([states.mean(0), states.std(0).clamp(min=1e-3) / _SPREAD]))

    def forward(self, pieces: Tensor, boundaries: NDArray[np.int64]) -> Tensor:
        """The states of one text's tokens (tokens x size)."""
        counts, rows = (pieces >= 0).sum(1).tolist(), []
        for span in even_at_breaks(counts, _WINDOW_PIECES, (boundaries != INSIDE).tolist()):
            window = pieces[span]
            lower = self._backbone.lower_states([window[window >= 0].tolist()])
            both = torch.cat([lower, self.adapted(lower, [len(lower)])], 1)
            rows.append(mean_rows(both[1:-1], counts[span]))
        return (torch.cat(rows) - self.moments[0]) / self.moments[1]

    def _split(self, word: str, is_spaced: bool) -> list[int]:
        plain = word[:100].encode(errors="replace").decode().replace("\u2019", "'")
        ids = self._backbone.pieces(f" {plain}" if is_spaced else plain)
        kept = ids[:_PIECES_PER_TOKEN] or self._backbone.markers[-1:]
        return [*kept, *[-1] * (_PIECES_PER_TOKEN - len(kept))]
