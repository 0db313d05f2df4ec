"""A linear layer over a baseline's features."""

from typing import Any

from rst_coherence.models.learner import Indices, Learner, Predicted, Training, Weights
from rst_coherence.models.linear import apply_linear, apply_scale, fit_linear, fit_scale
from rst_coherence.models.losses import make_targets
from rst_coherence.models.ratings import describe_ratings, from_outputs
from rst_coherence.models.settings import Loss


class LinearLearner(Learner):
    """Deterministic: the seed changes nothing."""

    loss: Loss
    counts: Any  # documents x features
    penalty = 0.1  # scikit-learn's C = 5

    @property
    def parameter_count(self) -> int:
        return int(3 * (self.counts.shape[1] + 1))

    def fit(self, training: Training, seed: int) -> Weights:
        targets, class_means = make_targets(self.loss, training.labels, training.scores)
        weights = self.fit_features(training.indices)
        layer = fit_linear(
            self.loss, self.features(weights, training.indices), targets, self.penalty
        )
        return weights | describe_ratings(training) | {"layer": layer, "class_means": class_means}

    def predict(self, fitted: Weights, indices: Indices) -> Predicted:
        outputs = apply_linear(fitted["layer"], self.features(fitted, indices))
        return from_outputs(self.loss, outputs, fitted)

    def fit_features(self, indices: Indices) -> Weights:
        return {"scale": fit_scale(self.counts[indices])}

    def features(self, weights: Weights, indices: Indices) -> Any:
        return apply_scale(weights["scale"], self.counts[indices])
