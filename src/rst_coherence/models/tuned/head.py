"""From an encoder's EDU states to a standardised rating, with or without the paper's Tree-LSTM."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from rst_coherence.models.paper.examples import Shape
from rst_coherence.models.paper.modules import RstRecursive
from rst_coherence.models.paper.plan import Plan

_DROPOUT = 0.2


class Head(nn.Module):
    """The tree stands beside the mean state, so that it only has to add something."""

    def __init__(self, size: int, plan: Plan | None) -> None:
        super().__init__()
        self.moments = nn.Buffer(torch.stack([torch.zeros(size), torch.ones(size)]))
        self.pooled, self.length = nn.Linear(size, 1), nn.Parameter(torch.zeros(()))
        nn.init.zeros_(self.pooled.weight)
        if plan:
            self.leaves = nn.Linear(size, plan.hidden)
            self.tree = RstRecursive(plan)
            self.top = nn.Linear(2 * plan.hidden, 1, bias=False)

    def forward(self, edus: Tensor, pieces: Tensor, shape: Shape | None) -> Tensor:
        """`edus` is EDUs x size, and `pieces` how many word pieces each has."""
        edus = F.dropout((edus - self.moments[0]) / self.moments[1], _DROPOUT, self.training)
        rating: Tensor = self.pooled(pieces @ edus / pieces.sum())[0]
        rating = rating + 10 * self.length * (pieces.sum() / 200).log()  # scaled to learn as fast
        if not shape:
            return rating
        memories = self.leaves(edus)
        leaves = list(zip(memories.tanh(), memories, strict=True))
        return rating + self.top(self.tree.top(shape, leaves))[0]
