"""Every seed's weights, stacked."""

import torch
from torch import Tensor

from rst_coherence.models.learner import Weights
from rst_coherence.models.paper.plan import Plan

_REVERSE = "_reverse"


class Parameters:
    """`values[name]` is runs x the weight's shape.

    A two-way LSTM's reverse weights follow its forward ones, under the forward name.
    """

    def __init__(self, plan: Plan, seeds: int, device: torch.device) -> None:
        self._seeds, self._shapes, self.values = seeds, plan.shapes, dict[str, Tensor]()
        for name, shape in self._shapes.items():
            if not name.endswith(_REVERSE):
                runs = 2 * seeds if name + _REVERSE in self._shapes else seeds
                self.values[name] = torch.zeros(runs, *shape, device=device, requires_grad=True)

    def write(self, position: int, weights: Weights) -> None:
        for name in self._shapes:
            self._of_seed(position, name).copy_(torch.tensor(weights[name]))

    def read(self, position: int) -> Weights:
        return {n: self._of_seed(position, n).to("cpu", copy=True).numpy() for n in self._shapes}

    def _of_seed(self, position: int, name: str) -> Tensor:
        run = self._seeds + position if name.endswith(_REVERSE) else position
        return self.values[name.removesuffix(_REVERSE)].detach()[run]
