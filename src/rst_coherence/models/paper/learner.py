"""The paper's training scheme: one document per step, reshuffled each epoch."""

from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np

from rst_coherence.compute.devices import resolve_device
from rst_coherence.corpus.document import Document
from rst_coherence.features.vectors.table import WordVectors
from rst_coherence.models.learner import Indices, Learner, Predicted, Training, Weights
from rst_coherence.models.losses import Floats, make_targets
from rst_coherence.models.paper.examples import Example, make_example
from rst_coherence.models.paper.plan import Plan
from rst_coherence.models.ratings import RATING_WEIGHTS, describe_ratings, from_outputs
from rst_coherence.models.settings import Variant


class Trainer(Protocol):
    def step(self, example: Example, target: Floats, mask: Callable[[int], Floats]) -> float:
        """One Adam step; returns the loss. `mask(size)` draws a scaled dropout mask."""

    def outputs(self, example: Example) -> Floats: ...

    def weights(self) -> Weights: ...


class PaperLearner(Learner):
    """Weights, shuffles and dropout all come from the seed, so every engine runs the same study."""

    def __init__(
        self, variant: Variant, documents: Sequence[Document], inputs: WordVectors
    ) -> None:
        self.plan = Plan(variant, inputs.matrix.shape[1])
        known = inputs.words if variant.edus or variant.parseq else []
        numbers = {word: number for number, word in enumerate(known)}
        self.vectors = np.pad(inputs.matrix[: len(known)], ((0, 1), (0, 0)))
        self.examples = [make_example(self.plan, document, numbers) for document in documents]

    @property
    def parameter_count(self) -> int:
        return self.plan.parameter_count

    def trainer(self, weights: Weights) -> Trainer:
        weights = {name: value for name, value in weights.items() if name not in RATING_WEIGHTS}
        # The compiled kernels check no bounds, so a wrong shape would corrupt memory.
        shapes = {name: value.shape for name, value in weights.items()}
        if shapes != self.plan.shapes or any(v.dtype != np.float32 for v in weights.values()):
            raise ValueError("The weights do not fit the variant and its word vectors.")
        if self.plan.variant.train.engine == "torch":
            from rst_coherence.models.paper.torch_trainer import TorchTrainer

            device = resolve_device(self.plan.variant.train.device)
            return TorchTrainer(self.plan, weights, self.vectors, device)
        from rst_coherence.models.paper.engine.trainer import CompiledTrainer

        return CompiledTrainer(self.plan, weights, self.vectors)

    @np.errstate(all="ignore")
    def fit(self, training: Training, seed: int) -> Weights:
        train, rate = self.plan.variant.train, self.plan.variant.model.dropout
        initial, shuffles, masks = np.random.default_rng(seed).spawn(3)
        trainer = self.trainer(self.plan.initial_weights(initial))
        targets, ratings = self.targets(training)

        def mask(size: int) -> Floats:
            return (masks.random(size) >= rate) * np.float32(1 / (1 - rate))

        for _ in range(train.epochs):
            for index in shuffles.permutation(len(training.indices)):
                example = self.examples[training.indices[index]]
                if not np.isfinite(trainer.step(example, targets[index], mask)):
                    return {name: w * np.nan for name, w in trainer.weights().items()} | ratings
        return trainer.weights() | ratings

    @np.errstate(all="ignore")
    def predict(self, fitted: Weights, indices: Indices) -> Predicted:
        trainer = self.trainer(fitted)
        outputs = np.array([trainer.outputs(self.examples[at]) for at in indices]).reshape(-1, 3)
        return from_outputs(self.plan.variant.train.loss, outputs, fitted)

    def targets(self, training: Training) -> tuple[Floats, Weights]:
        """Each document's target, and what a fitted model must know of the ratings."""
        loss = self.plan.variant.train.loss
        targets, class_means = make_targets(loss, training.labels, training.scores)
        return targets, describe_ratings(training) | {"class_means": class_means}
