"""One seeded run of a variant under the evaluation protocol, as a job for workers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rst_coherence.evaluation.protocol import Fold
from rst_coherence.models.learner import Learner, Rows

_STORED = np.dtype("<f4")


def evaluated_rows(folds: Sequence[Fold]) -> Rows:
    return np.sort(np.concatenate([fold.evaluate for fold in folds]))


def read_run(entry: bytes) -> NDArray[np.float32]:
    """A job's result as probabilities (evaluated documents x 3)."""
    return np.frombuffer(entry, _STORED).reshape(-1, 3)


@dataclass(frozen=True)
class SeedJob:
    learner: Learner
    folds: Sequence[Fold]

    def __call__(self, seeds: Sequence[int]) -> list[bytes]:
        return [self._run(seed) for seed in seeds]

    def _run(self, seed: int) -> bytes:
        rows = evaluated_rows(self.folds)
        probabilities = np.empty((len(rows), 3), _STORED)
        for fold in self.folds:
            predicted = self.learner.predict(self.learner.fit(fold.train, seed), fold.evaluate)
            probabilities[np.searchsorted(rows, fold.evaluate)] = predicted
        return probabilities.tobytes()
