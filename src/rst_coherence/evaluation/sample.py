"""One variant's answers on resampled documents, with the work that several metrics share."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rst_coherence.evaluation.answers import Answers
from rst_coherence.evaluation.correlation import PARTS, between, correlations
from rst_coherence.evaluation.ratings import Array, Ratings


@dataclass(frozen=True)
class Sample:
    """`weights` (resamples x documents) counts each document. Results end in resamples x seeds."""

    ratings: Ratings
    answers: Answers
    weights: Array

    @classmethod
    def whole(cls, ratings: Ratings, answers: Answers) -> "Sample":
        return cls(ratings, answers, np.ones((1, len(ratings))))

    @property
    def scores(self) -> Array:
        return np.asarray(self.answers.scores)

    @cached_property
    def counts(self) -> Array:
        """Of true against predicted classes: 3 x 3 x resamples x seeds."""
        predictions, kind = np.asarray(self.answers.classes), self.weights.dtype
        counts = np.empty((3, 3, len(self.weights), len(predictions)), kind)
        for true in range(3):
            of_class = self.ratings.labels == true + 1
            given, taken = predictions[:, of_class].T, self.weights[:, of_class]
            for predicted in range(3):
                counts[true, predicted] = taken @ (given == predicted + 1).astype(kind)
        return counts

    @cached_property
    def classes(self) -> dict[str, Array]:
        """NaN for a class that the documents have and the resample happens to lack."""
        is_present = np.isin([1, 2, 3], self.ratings.labels)[:, None, None]
        is_lost = is_present & (self.counts.sum(1) == 0)
        return {name: np.where(is_lost, np.nan, v) for name, v in by_class(self.counts).items()}

    def mean(self, values: Array) -> Array:
        """Of values for each document, or for each seed and document."""
        size = float(np.abs(values).max()) or 1  # the weights' single precision could overflow
        totals = self.weights @ np.atleast_2d(values / size).T.astype(self.weights.dtype)
        return np.asarray(totals / self.weights.sum(1, keepdims=True), float) * size

    @cached_property
    def pooled(self) -> Array:
        everything = np.zeros(len(self.ratings), int)
        return self._each_seed(lambda x: self._within(x, everything, self.weights)[..., 0])

    @cached_property
    def by_group(self) -> Array:
        """Means over the groups, by both conventions. A group is resampled whole."""
        _, first, groups = np.unique(
            np.asarray(self.ratings.groups), return_index=True, return_inverse=True
        )
        if len(first) == 1:  # then it is the texts that are resampled
            return self._means_within(groups)
        once, weights = np.ones((1, len(groups))), self.weights[:, first].T

        def means(scores: Array) -> Array:
            values = _both_conventions(self._within(scores, groups, once)[:, 0])
            return np.asarray(np.nan_to_num(values) @ weights / (np.isfinite(values) @ weights))

        return self._each_seed(means)

    @cached_property
    def within_system(self) -> Array:
        return self._means_within(self._systems)

    def _means_within(self, segments: Array) -> Array:
        def means(scores: Array) -> Array:
            values = _both_conventions(self._within(scores, segments, self.weights))
            return np.asarray(np.nansum(values, -1) / np.isfinite(values).sum(-1))

        return self._each_seed(means)

    @cached_property
    def between_systems(self) -> Array:
        members = [self._systems == system for system in range(self._systems.max() + 1)]

        def system_means(values: Array) -> Array:
            weights = (self.weights[:, is_member].astype(float) for is_member in members)
            shares = (its_own / its_own.sum(1, keepdims=True) for its_own in weights)
            return np.stack([s @ values[m] for s, m in zip(shares, members, strict=True)], 1)

        ratings = system_means(self.ratings.scores)
        return self._each_seed(lambda scores: between(system_means(scores), ratings))

    @cached_property
    def _systems(self) -> Array:
        return np.unique(np.asarray(self.ratings.systems), return_inverse=True)[1]

    def _within(self, scores: Array, segments: Array, weights: Array) -> Array:
        return correlations(scores, self.ratings.scores, segments, weights)

    def _each_seed(self, compute: Callable[[Array], Array]) -> Array:
        return np.stack([compute(scores) for scores in self.scores], -1)


def by_class(counts: Array) -> dict[str, Array]:
    """Precision, recall and F1 in percent. A class with no documents or predictions scores 0."""
    right = 100 * np.stack([counts[index, index] for index in range(3)])
    support, predicted = counts.sum(1), counts.sum(0)
    wholes = {"precision": predicted, "recall": support, "f1": (support + predicted) / 2}
    return {name: right / np.maximum(whole, 1e-9) for name, whole in wholes.items()}


def _both_conventions(parts: Array) -> Array:
    """Where ratings vary and scores do not: first with a correlation of 0, then with none."""
    ratings_vary = parts[PARTS.index("ranked_pairs")] > 0
    return np.stack([np.where(ratings_vary, np.nan_to_num(parts), parts), parts])
