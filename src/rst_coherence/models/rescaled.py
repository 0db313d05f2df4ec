"""A learner for scores that come ready, on a scale of their own."""

import numpy as np
from numpy.typing import NDArray

from rst_coherence.models.learner import Indices, Learner, Predicted, Training, Weights
from rst_coherence.models.ratings import describe_ratings, from_scores


class RescaledLearner(Learner):
    """Gives `values` the training ratings' mean and spread."""

    values: NDArray[np.float64]  # one for each document, higher for more coherent

    @property
    def parameter_count(self) -> int:
        return 0

    def fit(self, training: Training, seed: int) -> Weights:
        seen = self.values[training.indices]
        return describe_ratings(training) | {"moments": np.array([seen.mean(), seen.std() or 1])}

    def predict(self, fitted: Weights, indices: Indices) -> Predicted:
        (own_mean, own_spread), (mean, spread) = fitted["moments"], fitted["rating_moments"]
        return from_scores(mean + spread * (self.values[indices] - own_mean) / own_spread, fitted)
