"""The network: a frozen encoder, low-rank adapters in its top layers, and a small head."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from rst_coherence.features.adapted import new_adapters
from rst_coherence.features.deberta import Deberta
from rst_coherence.features.linear import Linear
from rst_coherence.features.pretrained import DEBERTA
from rst_coherence.scorers.faults import KINDS
from rst_coherence.scorers.general_2.layout import Layout
from rst_coherence.storage.section import Section

_HIDDEN = 256
_POINTING_LAYERS = 4


class Design(Section):
    encoder: str = DEBERTA
    layers: int = 11
    adapted_layers: int = 7
    rank: int = 32


@dataclass(frozen=True)
class Judgement:
    """One row for each sentence."""

    kinds: Tensor  # logits: that it is sound, and then each of KINDS
    values: Tensor  # what it is worth to the text; see `text_value`
    pointers: Tensor  # logits over sentences: which earlier one it repeats or conflicts with


def text_value(values: Tensor) -> Tensor:
    """The log odds of a text's rating: a mean in which the worst sentences count the most."""
    return math.log(values.shape[-1]) - torch.logsumexp(-values, -1)


class Head(nn.Module):
    def __init__(self, size: int, heads: int, layers: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(size, _HIDDEN)
        self.output = nn.Linear(2 * _HIDDEN, len(KINDS) + 2)
        self.pointer = nn.Linear(heads * min(layers, _POINTING_LAYERS), 1)
        # The encoder's states share a large mean, which would drown the rest.
        self.moments = nn.Buffer(torch.stack([torch.zeros(size), torch.ones(size)]))

    def forward(self, states: Tensor, attention: Tensor, layout: Layout) -> Judgement:
        """`attention` is heads x sentences x sentences."""
        states = (states - self.moments[0]) / self.moments[1]
        # A fault may lie in one word, which a mean alone would dilute.
        parts = F.gelu(self.hidden(states)).split(layout.lengths)
        outputs = self.output(torch.stack([torch.cat([p.mean(0), p.amax(0)]) for p in parts]))
        pointers = self.pointer((attention + 1e-4).log().permute(1, 2, 0))[..., 0]
        pointers = pointers.masked_fill(~layout.precedes.to(pointers.device), -1e4)
        return Judgement(outputs[:, :-1], outputs[:, -1], pointers)


class Judge(nn.Module):
    """To score, the adapters are folded into the encoder, and `adapted_layers` is 0."""

    def __init__(self, encoder: Deberta, adapted_layers: int, rank: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.adapters = nn.ModuleDict(
            {
                str(number): new_adapters(encoder.size, encoder.wide, rank)
                for number in range(len(encoder.layers))[::-1][:adapted_layers]
            }
        )
        self.head = Head(encoder.size, encoder.heads, len(encoder.layers))

    def forward(self, layouts: Sequence[Layout]) -> list[Judgement]:
        states, attention = self.encode(layouts)
        parts = states.split([len(layout.pieces) for layout in layouts])
        return [self.head(*each) for each in zip(parts, attention, layouts, strict=True)]

    def encode(self, layouts: Sequence[Layout]) -> tuple[Tensor, list[Tensor]]:
        """The last states, end to end, and how each layout's sentences attend to each other."""
        encoder = self.encoder
        views = [encoder.view(layout.positions, layout.sees) for layout in layouts]
        states = encoder.embed([piece for layout in layouts for piece in layout.pieces])
        kept: list[list[Tensor]] = [[] for _ in layouts]
        for number in range(len(encoder.layers)):
            states, attention = encoder.through(number, states, views, self._linears(number))
            if number >= len(encoder.layers) - _POINTING_LAYERS:
                for found, by_piece, layout in zip(kept, attention, layouts, strict=True):
                    found.append(_by_sentence(by_piece.detach().float(), layout))
        return states, [torch.cat(found) for found in kept]

    def _linears(self, number: int) -> dict[str, Linear]:
        frozen = self.encoder.layers[number].linears
        if str(number) not in self.adapters:
            return frozen
        adapters = self.adapters[str(number)]
        return {name: partial(adapters.get_submodule(name), frozen[name]) for name in frozen}


def _by_sentence(attention: Tensor, layout: Layout) -> Tensor:
    members = F.one_hot(layout.owners).to(attention)
    return (members / members.sum(0)).T @ attention @ members
