"""Metrics in percent, from confusion counts of shape (true class, predicted class, ...)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
METRICS = ("accuracy", "f1_weighted", "f1_macro", "kappa", "neutral_recall")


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


def overall(counts: Array) -> dict[str, Array]:
    right = np.stack([counts[index, index] for index in range(3)])
    support, predicted = counts.sum(1), counts.sum(0)
    total, f1 = support.sum(0), _percent(2 * right, support + predicted)
    errors = [(a, b, (a - b) ** 2) for a in range(3) for b in range(3) if a != b]
    observed = sum(cost * counts[a, b] for a, b, cost in errors)
    by_chance = sum(cost * support[a] * predicted[b] for a, b, cost in errors) / total
    return {
        "accuracy": _percent(right.sum(0), total),
        "f1_weighted": (f1 * support).sum(0) / total,
        "f1_macro": f1.mean(0),
        "kappa": _percent(by_chance - observed, by_chance),
        "neutral_recall": _percent(right[1], support[1]),
    }


def _percent(part: Array, whole: Array) -> Array:
    return 100 * part / np.maximum(whole, 1e-9)
