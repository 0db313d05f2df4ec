"""Between class probabilities and scores on the rating scale, by what training texts show."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr

from rst_coherence.models.learner import Predicted, Training, Weights
from rst_coherence.models.losses import Floats, to_probabilities
from rst_coherence.models.settings import Loss

RATING_WEIGHTS = ("class_means", "class_ratings", "rating_moments", "class_cuts")
_DOUBT = 0.7  # in standard deviations of the ratings; it sets how sure a bare score is
_LEAD = 1e-3


def describe_ratings(training: Training) -> Weights:
    """Each class's mean rating, the ratings' mean and spread, and where the classes meet."""
    scores, labels = training.scores, training.labels
    means = [scores[labels == c].mean() if c in labels else scores.mean() for c in (1, 2, 3)]
    ordered = np.concatenate([[-np.inf], np.sort(scores), [np.inf]])
    below = np.array([(labels <= label).sum() for label in (1, 2)])
    return {
        "class_ratings": np.array(means),
        "rating_moments": np.array([scores.mean(), scores.std() or 1]),
        "class_cuts": (ordered[below] + ordered[below + 1]) / 2,
    }


def from_probabilities(probabilities: Floats, weights: Weights) -> Predicted:
    """The score is the expected rating. A model of format 1 knows only its classes' numbers."""
    scores = probabilities @ weights.get("class_ratings", np.arange(1, 4))
    return Predicted(probabilities.astype(np.float32), scores.astype(np.float32))


def from_outputs(loss: Loss, outputs: Floats, weights: Weights) -> Predicted:
    """For a model's three outputs under one of the losses."""
    probabilities = to_probabilities(loss, outputs, weights["class_means"])
    if loss == "mse":
        return with_standard_scores(probabilities, outputs[:, 0], weights)
    return from_probabilities(probabilities, weights)


def with_standard_scores(probabilities: Floats, standard: Floats, weights: Weights) -> Predicted:
    if "rating_moments" not in weights:
        return from_probabilities(probabilities, weights)
    mean, spread = weights["rating_moments"]
    return Predicted(
        probabilities.astype(np.float32), (mean + spread * standard).astype(np.float32)
    )


def from_scores(scores: ArrayLike, weights: Weights) -> Predicted:
    """The class is the one that the score falls in; the probabilities only say how narrowly."""
    values, cuts = np.asarray(scores, float), weights["class_cuts"]
    below = ndtr((cuts - values[:, None]) / (_DOUBT * weights["rating_moments"][1]))
    shares = np.diff(below, prepend=0, append=1)
    # A narrow middle class would otherwise never be the likeliest.
    shares[np.arange(len(values)), np.searchsorted(cuts, values)] = shares.max(1) + _LEAD
    shares /= shares.sum(1, keepdims=True)
    return Predicted(shares.astype(np.float32), values.astype(np.float32))
