"""One stack's training step, which only queues work on the device."""

import numpy as np
import torch

from rst_coherence.models.learner import Weights
from rst_coherence.models.losses import Floats, torch_loss
from rst_coherence.models.paper.plan import Plan
from rst_coherence.models.paper.stacked.documents import Documents
from rst_coherence.models.paper.stacked.draws import Step
from rst_coherence.models.paper.stacked.network import Network
from rst_coherence.models.paper.stacked.parameters import Parameters


class StackTrainer:
    """Its weights are zero until `parameters.write` sets them."""

    def __init__(self, plan: Plan, documents: Documents, targets: Floats, seeds: int) -> None:
        device, train = documents.device, plan.variant.train
        self.parameters = Parameters(plan, seeds, device)
        self._network = Network(plan, self.parameters, documents.vectors)
        weights = self.parameters.values.values()
        self._adam = torch.optim.Adam(weights, train.learning_rate, fused=True)
        self._documents, self._loss = documents, train.loss
        self._targets = torch.tensor(targets, dtype=torch.float32, device=device)
        self._mask_scale = 1 / (1 - plan.variant.model.dropout)
        self._always_finite = torch.ones(seeds, dtype=torch.bool, device=device)

    def step(self, step: Step) -> None:
        masks = step.kept.float() * self._mask_scale
        outputs = self._network.forward(self._documents.schedules(step.outlines), masks)
        losses = torch_loss(self._loss, outputs, self._targets[step.documents])
        self._always_finite &= losses.isfinite()
        self._adam.zero_grad()
        losses.sum().backward()
        self._adam.step()

    def weights(self) -> list[Weights]:
        """Each seed's, and all NaN if it diverged."""
        stack = []
        for position, finite_losses in enumerate(self._always_finite.tolist()):
            weights = self.parameters.read(position)
            if not (finite_losses and all(np.isfinite(v).all() for v in weights.values())):
                weights = {name: np.full_like(value, np.nan) for name, value in weights.items()}
            stack.append(weights)
        return stack
