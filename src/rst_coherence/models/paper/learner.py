"""The paper's training scheme: one document a step, reshuffled each epoch."""

from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from rst_coherence.corpus.document import Document
from rst_coherence.features.vectors.table import WordVectors, read_vectors
from rst_coherence.models.learner import Rows, Weights
from rst_coherence.models.losses import Floats, make_targets, to_probabilities
from rst_coherence.models.paper.examples import Example, make_example
from rst_coherence.models.paper.plan import Plan
from rst_coherence.models.settings import Variant

read_inputs = read_vectors
_CLASS_MEANS = "class_means"


class Trainer(Protocol):
    def step(self, example: Example, target: Floats, mask: Callable[[int], Floats]) -> float:
        """One Adam step; returns the loss. `mask(size)` draws a scaled dropout mask."""

    def outputs(self, example: Example) -> Floats: ...

    def weights(self) -> Weights: ...


class PaperLearner:
    """Weights, shuffles and dropout all come from the seed, so both engines run the same study."""

    def __init__(self, variant: Variant, documents: Sequence[Document], words: WordVectors) -> None:
        self.plan = Plan(variant, words.matrix.shape[1])
        known = words.words if variant.edus or variant.parseq else []
        numbers = {word: number for number, word in enumerate(known)}
        self.vectors = np.pad(words.matrix[: len(known)], ((0, 1), (0, 0)))
        self.examples = [make_example(self.plan, document, numbers) for document in documents]
        self._labels = np.array([document.label for document in documents])
        self._scores = np.array([document.score for document in documents], float)

    @property
    def parameter_count(self) -> int:
        return self.plan.parameter_count

    def trainer(self, weights: Weights) -> Trainer:
        weights = {name: value for name, value in weights.items() if name != _CLASS_MEANS}
        if self.plan.variant.train.engine == "torch":
            from rst_coherence.models.paper.torch_trainer import TorchTrainer

            return TorchTrainer(self.plan, weights, self.vectors)
        from rst_coherence.models.paper.engine.trainer import CompiledTrainer

        return CompiledTrainer(self.plan, weights, self.vectors)

    @np.errstate(all="ignore")
    def fit(self, rows: Rows, seed: int) -> Weights:
        train, rate = self.plan.variant.train, self.plan.variant.model.dropout
        initial, shuffles, masks = np.random.default_rng(seed).spawn(3)
        trainer = self.trainer(self.plan.initial_weights(initial))
        targets, class_means = make_targets(train.loss, self._labels[rows], self._scores[rows])

        def mask(size: int) -> Floats:
            return (masks.random(size) >= rate) * np.float32(1 / (1 - rate))

        for _ in range(train.epochs):
            for index in shuffles.permutation(len(rows)):
                if not np.isfinite(trainer.step(self.examples[rows[index]], targets[index], mask)):
                    diverged = {name: value * np.nan for name, value in trainer.weights().items()}
                    return diverged | {_CLASS_MEANS: class_means}
        return trainer.weights() | {_CLASS_MEANS: class_means}

    @np.errstate(all="ignore")
    def predict(self, weights: Weights, rows: Rows) -> NDArray[np.float32]:
        trainer = self.trainer(weights)
        outputs = np.array([trainer.outputs(self.examples[row]) for row in rows]).reshape(-1, 3)
        return to_probabilities(self.plan.variant.train.loss, outputs, weights[_CLASS_MEANS])


make_learner = PaperLearner
