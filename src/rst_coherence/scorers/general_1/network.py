"""The network that judges each sentence in its context."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from rst_coherence.features.adapted import AdaptedEncoder, Backbone
from rst_coherence.features.pretrained import ROBERTA
from rst_coherence.storage.section import Section

# What can be wrong with a sentence. A last output, its quality, ranks whole texts.
FAULTS = ("foreign", "break", "repeat", "garbled")
WINDOW_PIECES = 400
_HIDDEN = 128

Window = Sequence[Sequence[int]]  # each sentence's word pieces


class Design(Section):
    encoder: str = ROBERTA
    layers: int = 10
    adapted_layers: int = 6
    rank: int = 24


@dataclass(frozen=True)
class Reading:
    """One row per sentence: its mean state, and the logits of FAULTS followed by its quality."""

    states: Tensor
    outputs: Tensor


class SentenceJudge(nn.Module):
    def __init__(self, backbone: Backbone, rank: int, markers: Sequence[int]) -> None:
        super().__init__()
        self._first, self._last = markers
        self.encoder = AdaptedEncoder(backbone, rank)
        self.own, self.topic = (nn.Linear(backbone.size, _HIDDEN) for _ in range(2))
        self.hidden = nn.Linear(5 * _HIDDEN, _HIDDEN)
        self.output = nn.Linear(_HIDDEN, len(FAULTS) + 1)
        self.moments = nn.Buffer(
            torch.stack([torch.zeros(backbone.size), torch.ones(backbone.size)])
        )

    def forward(self, windows: Sequence[Window]) -> list[Reading]:
        sequences = [
            [self._first, *(piece for sentence in window for piece in sentence), self._last]
            for window in windows
        ]
        lengths = [len(sequence) for sequence in sequences]
        states = self.encoder(self.encoder.backbone.lower_states(sequences), lengths)
        return [
            self._read(rows[1:-1], [len(sentence) for sentence in window])
            for rows, window in zip(states.split(lengths), windows, strict=True)
        ]

    def _read(self, rows: Tensor, lengths: list[int]) -> Reading:
        states = torch.stack([part.mean(0) for part in rows.split(lengths)])
        states = (states - self.moments[0]) / self.moments[1]
        # Topics are compared apart from what all of the window's sentences share.
        own, topics = self.own(states), self.topic(states - states.mean(0))
        before, after = F.pad(topics, (0, 0, 1, -1)), F.pad(topics, (0, 0, -1, 1))
        parts = [own, topics * before, topics * after, before * after, topics * topics]
        return Reading(states, self.output(F.gelu(self.hidden(torch.cat(parts, 1)))))
