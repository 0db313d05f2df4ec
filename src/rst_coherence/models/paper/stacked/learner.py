"""The paper's training scheme for many seeds at once."""

from collections.abc import Sequence

import torch

from rst_coherence.compute.devices import resolve_device
from rst_coherence.models.learner import Indices, Predicted, Training, Weights
from rst_coherence.models.paper.learner import PaperLearner
from rst_coherence.models.paper.stacked.documents import Documents
from rst_coherence.models.paper.stacked.memory import seeds_that_fit
from rst_coherence.models.paper.stacked.trainer import fit_stack, stack_outputs
from rst_coherence.models.ratings import from_outputs

_MAX_SEEDS_ON_A_CPU = 8  # more are no faster there, and would leave workers idle


class StackedLearner(PaperLearner):
    """A fitted model is the same as any other engine's, so one seed predicts on the CPU."""

    @property
    def seeds_per_call(self) -> int:
        on_the_host = Documents(self.plan, self.examples, self.vectors, "cpu")
        size = seeds_that_fit(on_the_host, torch.device(self._device))
        return min(size, _MAX_SEEDS_ON_A_CPU) if self._device == "cpu" else size

    def fit(self, training: Training, seed: int) -> Weights:
        return self._fit_all(training, [seed])[0]

    def run(self, training: Training, seeds: Sequence[int], indices: Indices) -> list[Predicted]:
        fitted, loss = self._fit_all(training, seeds), self.plan.variant.train.loss
        if not len(indices):
            return [self.predict(weights, indices) for weights in fitted]
        outputs = stack_outputs(self._documents(indices), fitted)
        return [from_outputs(loss, *pair) for pair in zip(outputs, fitted, strict=True)]

    def _fit_all(self, training: Training, seeds: Sequence[int]) -> list[Weights]:
        targets, ratings = self.targets(training)
        stack = fit_stack(self._documents(training.indices), targets, seeds)
        return [weights | ratings for weights in stack]

    def _documents(self, indices: Indices) -> Documents:
        examples = [self.examples[at] for at in indices]
        return Documents(self.plan, examples, self.vectors, self._device)

    @property
    def _device(self) -> str:
        return resolve_device(self.plan.variant.train.device)
