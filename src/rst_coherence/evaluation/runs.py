"""Seeded runs of a variant, as jobs for workers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import save

from rst_coherence.models.learner import Indices, Learner, Training

_STORED = np.dtype("<f4")
RUN_COLUMNS = ("probability_1", "probability_2", "probability_3", "score")


@dataclass(frozen=True)
class Task:
    """One fit, the documents that it predicts, and where in a run's result they go."""

    training: Training
    indices: Indices
    places: Indices


@dataclass(frozen=True)
class SeedJob:
    """From seeds to their runs' results. It holds no rating of a document that it only predicts."""

    learner: Learner
    tasks: Sequence[Task]

    def __call__(self, seeds: Sequence[int]) -> list[bytes]:
        size = sum(len(task.indices) for task in self.tasks)
        results = np.empty((len(seeds), size, len(RUN_COLUMNS)), _STORED)
        for task in self.tasks:
            for at, predicted in enumerate(self.learner.run(task.training, seeds, task.indices)):
                results[at, task.places] = np.c_[predicted.probabilities, predicted.scores]
        return [write_run(result) for result in results]


@dataclass(frozen=True)
class FitJob:
    """From seeds to their weights, as safetensors."""

    learner: Learner
    training: Training

    def __call__(self, seeds: Sequence[int]) -> list[bytes]:
        fitted = (self.learner.save(self.learner.fit(self.training, seed)) for seed in seeds)
        return [save({name: np.ascontiguousarray(v) for name, v in w.items()}) for w in fitted]


def write_run(result: NDArray[np.float32]) -> bytes:
    return result.astype(_STORED).tobytes()


def read_run(entry: bytes) -> NDArray[np.float32]:
    """Predictions x RUN_COLUMNS."""
    return np.frombuffer(entry, _STORED).reshape(-1, len(RUN_COLUMNS))
