"""What training asks of a model."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rst_coherence.corpus.document import Document
from rst_coherence.models.settings import Variant

Indices = NDArray[np.intp]  # of documents
Rows = Indices  # its earlier name
Weights = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Training:
    """The only ratings that a learner is ever shown. Each array has one item for each document."""

    indices: Indices
    labels: NDArray[np.int64]  # 1, 2 or 3
    scores: NDArray[np.float64]  # on the rating scale
    units: Indices  # a group's texts and copies of a text share one, and are held out together
    dev: "Training | None" = None  # the corpus's own split for choosing

    @property
    def rows(self) -> Indices:
        """The earlier name of `indices`."""
        return self.indices


@dataclass(frozen=True)
class Predicted:
    """Not finite if training diverged."""

    probabilities: NDArray[np.float32]  # documents x 3
    scores: NDArray[np.float32]  # on the rating scale


class Learner(ABC):
    """One variant over a fixed list of unrated documents. It is pickled for the workers."""

    @abstractmethod
    def __init__(self, variant: Variant, documents: Sequence[Document], inputs: Any) -> None:
        """`inputs` are what the family declares that it needs."""

    @property
    def parameter_count(self) -> int | None:
        """Trainable parameters in use, where that is known."""
        return None

    @property
    def seeds_per_call(self) -> int:
        """How many seeds `run` should be given at once."""
        return 1

    @abstractmethod
    def fit(self, training: Training, seed: int) -> Any:
        """A fitted model, which depends on nothing but these ratings and the seed."""

    @abstractmethod
    def predict(self, fitted: Any, indices: Indices) -> Predicted:
        """`fitted` may come from a learner of the same variant over other documents."""

    def run(self, training: Training, seeds: Sequence[int], indices: Indices) -> list[Predicted]:
        return [self.predict(self.fit(training, seed), indices) for seed in seeds]

    def save(self, fitted: Any) -> Weights:
        """For an export. Unless these two are overridden, a fitted model is its `Weights`."""
        return dict(fitted)

    def load(self, weights: Weights) -> Any:
        return weights
