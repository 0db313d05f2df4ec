"""The network that judges each sentence in its context."""

from collections.abc import Sequence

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


class Design(Section):
    encoder: str = ROBERTA
    layers: int = 10
    adapted_layers: int = 6
    rank: int = 24


class SentenceJudge(nn.Module):
    def __init__(self, backbone: Backbone, rank: int) -> None:
        super().__init__()
        self.encoder = AdaptedEncoder(backbone, rank)
        self.own, self.topic = (nn.Linear(backbone.size, _HIDDEN) for _ in range(2))
        self.hidden = nn.Linear(5 * _HIDDEN, _HIDDEN)
        self.output = nn.Linear(_HIDDEN, len(FAULTS) + 1)
        self.moments = nn.Buffer(
            torch.stack([torch.zeros(backbone.size), torch.ones(backbone.size)])
        )

    def forward(self, sentences: Sequence[Sequence[int]]) -> tuple[Tensor, Tensor]:
        """For each sentence of a window: its mean state, and its logits of FAULTS and quality."""
        lower = self.encoder.backbone.lower_states([[p for pieces in sentences for p in pieces]])
        by_sentence = self.encoder(lower, [len(lower)])[1:-1].split(list(map(len, sentences)))
        states = torch.stack([part.mean(0) for part in by_sentence])
        states = (states - self.moments[0]) / self.moments[1]
        # Topics are compared apart from what all of the window's sentences share.
        own, topics = self.own(states), self.topic(states - states.mean(0))
        before, after = F.pad(topics, (0, 0, 1, -1)), F.pad(topics, (0, 0, -1, 1))
        parts = [own, topics * before, topics * after, before * after, topics * topics]
        return states, self.output(F.gelu(self.hidden(torch.cat(parts, 1))))
