"""Training the modules themselves, on any device."""

from collections.abc import Callable

import torch

from rst_coherence.models.learner import Weights
from rst_coherence.models.losses import Floats, torch_loss
from rst_coherence.models.paper.examples import Example
from rst_coherence.models.paper.modules import CoherenceModel
from rst_coherence.models.paper.plan import Plan

# cuDNN would otherwise run an LSTM in TF32, which has ten bits.
_in_float32 = torch.backends.cudnn.flags(enabled=True, deterministic=True, allow_tf32=False)


class TorchTrainer:
    def __init__(self, plan: Plan, weights: Weights, vectors: Floats, device: str) -> None:
        self._train = plan.variant.train
        self._device = device
        self.model = CoherenceModel(plan, weights).to(self._device)
        self._vectors = self._tensor(vectors)
        self._adam = torch.optim.Adam(self.model.parameters(), self._train.learning_rate)
        for parameter in self.model.parameters():
            # Adam is dense: a layer that a document leaves unused still takes its step.
            parameter.grad = torch.zeros_like(parameter)

    @_in_float32
    def step(self, example: Example, target: Floats, mask: Callable[[int], Floats]) -> float:
        self._adam.zero_grad(set_to_none=False)
        outputs = self.model(example, self._vectors, lambda x: x * self._tensor(mask(len(x))))
        loss = torch_loss(self._train.loss, outputs, self._tensor(target))
        loss.backward()
        self._adam.step()
        return loss.item()

    @_in_float32
    @torch.no_grad()
    def outputs(self, example: Example) -> Floats:
        return self.model(example, self._vectors).cpu().numpy()

    def weights(self) -> Weights:
        return {name: value.cpu().numpy().copy() for name, value in self.model.state_dict().items()}

    def _tensor(self, values: Floats) -> torch.Tensor:
        return torch.tensor(values, device=self._device)
