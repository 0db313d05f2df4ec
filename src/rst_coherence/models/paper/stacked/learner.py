"""The paper's training scheme for many seeds at once."""

from collections.abc import Sequence

from rst_coherence.compute.devices import resolve_device
from rst_coherence.models.learner import Indices, Predicted, Training, Weights
from rst_coherence.models.paper.learner import PaperLearner
from rst_coherence.models.paper.stacked.training import fit_stack, stack_outputs, stack_size
from rst_coherence.models.ratings import from_outputs

_MAX_SEEDS_ON_A_CPU = 8  # more are no faster there, and would leave workers idle


class StackedLearner(PaperLearner):
    """A fitted model is the same as any other engine's, so one seed predicts on the CPU."""

    @property
    def seeds_per_call(self) -> int:
        size = stack_size(self.plan, self.examples, self._device)
        return min(size, _MAX_SEEDS_ON_A_CPU) if self._device == "cpu" else size

    def fit(self, training: Training, seed: int) -> Weights:
        return self._fit_all(training, [seed])[0]

    def run(self, training: Training, seeds: Sequence[int], indices: Indices) -> list[Predicted]:
        fitted, examples = self._fit_all(training, seeds), [self.examples[at] for at in indices]
        outputs = stack_outputs(self.plan, fitted, examples, self.vectors, self._device)
        loss = self.plan.variant.train.loss
        return [from_outputs(loss, *pair) for pair in zip(outputs, fitted, strict=True)]

    def _fit_all(self, training: Training, seeds: Sequence[int]) -> list[Weights]:
        targets, ratings = self.targets(training)
        examples = [self.examples[at] for at in training.indices]
        stack = fit_stack(self.plan, examples, self.vectors, targets, seeds, self._device)
        return [weights | ratings for weights in stack]

    @property
    def _device(self) -> str:
        return resolve_device(self.plan.variant.train.device)
