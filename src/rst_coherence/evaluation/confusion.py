"""Counts of true against predicted classes, and the scores in percent that follow from them."""

import numpy as np

from rst_coherence.evaluation.ratings import Array


def confusions(labels: Array, predictions: Array, weights: Array) -> Array:
    """Counts (3 x 3 x resamples x seeds), with each document counted `weights` times.

    `labels` is documents, `predictions` seeds x documents, `weights` resamples x documents.
    """
    counts = np.empty((3, 3, len(weights), len(predictions)), weights.dtype)
    for true in range(3):
        of_class = labels == true + 1
        given, taken = predictions[:, of_class].T, weights[:, of_class]
        for predicted in range(3):
            counts[true, predicted] = taken @ (given == predicted + 1).astype(weights.dtype)
    return counts


def by_class(counts: Array) -> dict[str, Array]:
    """Precision, recall and F1 (3 x ...). A class with no documents or predictions scores 0."""
    right = np.stack([counts[index, index] for index in range(3)])
    support, predicted = counts.sum(1), counts.sum(0)
    return {
        "precision": _percent(right, predicted),
        "recall": _percent(right, support),
        "f1": _percent(2 * right, support + predicted),
    }


def _percent(part: Array, whole: Array) -> Array:
    return 100 * part / np.maximum(whole, 1e-9)
