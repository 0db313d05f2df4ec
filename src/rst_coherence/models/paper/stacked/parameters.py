"""Every seed's weights in one flat buffer, and Adam over it."""

import math
from functools import cached_property

import numpy as np
import torch
from torch import Tensor
from torch.optim.adam import adam

from rst_coherence.models.learner import Weights
from rst_coherence.models.paper.plan import Plan

_REVERSE = "_reverse"
_ALIGNMENT = 32  # in floats; a GPU's fastest kernels need aligned matrices


class Parameters:
    """`values[name]` and `gradients[name]` are runs x the weight's shape.

    A two-way LSTM's reverse weights follow its forward ones, under the forward name.
    """

    def __init__(self, plan: Plan, seeds: int, device: torch.device) -> None:
        weights = plan.initial_weights(np.random.default_rng(0))
        self.seeds, self._names = seeds, list(weights)
        self._shapes = {
            name: (2 * seeds if name + _REVERSE in weights else seeds, *value.shape)
            for name, value in weights.items()
            if not name.endswith(_REVERSE)
        }
        self._sizes = [
            math.ceil(math.prod(shape) / _ALIGNMENT) * _ALIGNMENT for shape in self._shapes.values()
        ]
        self.flat = torch.zeros(sum(self._sizes), dtype=torch.float32, device=device)
        self.values = self._by_name(self.flat)

    @cached_property
    def flat_gradient(self) -> Tensor:
        """Made on first use, as prediction needs none. Each step overwrites all of it."""
        return torch.zeros_like(self.flat)

    @cached_property
    def gradients(self) -> dict[str, Tensor]:
        return self._by_name(self.flat_gradient)

    def write(self, position: int, weights: Weights) -> None:
        for name in self._names:
            self._of_seed(position, name).copy_(torch.tensor(weights[name]))

    def read(self, position: int) -> Weights:
        return {
            name: self._of_seed(position, name).to("cpu", copy=True).numpy() for name in self._names
        }

    def _of_seed(self, position: int, name: str) -> Tensor:
        if name.endswith(_REVERSE):
            return self.values[name.removesuffix(_REVERSE)][self.seeds + position]
        return self.values[name][position]

    def _by_name(self, flat: Tensor) -> dict[str, Tensor]:
        parts = zip(self._shapes.items(), flat.split(self._sizes), strict=True)
        return {name: part[: math.prod(shape)].view(shape) for (name, shape), part in parts}


class Adam:
    """PyTorch's fused Adam with its defaults: one pass over the buffer, each number on its own."""

    def __init__(self, parameters: Parameters, learning_rate: float) -> None:
        self._weights, self._gradient = parameters.flat, parameters.flat_gradient
        self._learning_rate = learning_rate
        self._first = torch.zeros_like(parameters.flat)
        self._second = torch.zeros_like(parameters.flat)
        self._steps = parameters.flat.new_zeros(())

    def step(self) -> None:
        adam(
            params=[self._weights],
            grads=[self._gradient],
            exp_avgs=[self._first],
            exp_avg_sqs=[self._second],
            max_exp_avg_sqs=[],
            state_steps=[self._steps],
            fused=True,
            amsgrad=False,
            beta1=0.9,
            beta2=0.999,
            lr=self._learning_rate,
            weight_decay=0.0,
            eps=1e-8,
            maximize=False,
        )
