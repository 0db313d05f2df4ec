"""One row's answers on resampled documents, with the work that several metrics share."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rst_coherence.corpus.scale import terciles
from rst_coherence.evaluation.answers import Answers
from rst_coherence.evaluation.confusion import by_class, confusions
from rst_coherence.evaluation.correlation import between, correlations
from rst_coherence.evaluation.ratings import Array, Ratings

_MAX_CLASSES, _RESAMPLES_PER_BLOCK = 10, 50


@dataclass(frozen=True)
class Sample:
    """`weights` (resamples x documents) counts each document. Results end in resamples x seeds."""

    ratings: Ratings
    answers: Answers
    weights: Array

    @property
    def scores(self) -> Array:
        return np.asarray(self.answers.scores)

    @cached_property
    def counts(self) -> Array:
        return confusions(self.ratings.labels, np.asarray(self.answers.classes), self.weights)

    @cached_property
    def classes(self) -> dict[str, Array]:
        """NaN for a class that the documents have and the resample happens to lack."""
        is_present = np.isin([1, 2, 3], self.ratings.labels)[:, None, None]
        is_lost = is_present & (self.counts.sum(1) == 0)
        return {name: np.where(is_lost, np.nan, v) for name, v in by_class(self.counts).items()}

    @cached_property
    def rating_classes(self) -> tuple[Array, Array]:
        """Ratings and scores as the ratings' own classes if they are few, or else as terciles."""
        levels = np.unique(self.ratings.scores)
        if len(levels) > _MAX_CLASSES:
            levels = np.append(levels, levels[-1])
            above = np.searchsorted(levels[:-1], terciles(self.ratings.scores.tolist()), "right")
            cuts = (levels[above - 1] + levels[above]) / 2
        else:
            cuts = (levels[:-1] + levels[1:]) / 2
        return np.searchsorted(cuts, self.ratings.scores), np.searchsorted(cuts, self.scores)

    def mean(self, values: Array) -> Array:
        """Of values for each document, or for each seed and document."""
        totals = self.weights @ np.atleast_2d(values).T.astype(self.weights.dtype)
        return np.asarray(totals / self.weights.sum(1, keepdims=True))

    @cached_property
    def pooled(self) -> Array:
        everything = np.zeros(len(self.ratings), int)
        return self._each_seed(lambda x: self._within(x, everything, self.weights)[..., 0])

    @cached_property
    def by_group(self) -> Array:
        """Means over the groups that have a value. A group is resampled whole."""
        _, first, groups = np.unique(
            np.asarray(self.ratings.groups), return_index=True, return_inverse=True
        )
        once, weights = np.ones((1, len(groups))), self.weights[:, first].T

        def means(scores: Array) -> Array:
            values = self._within(scores, groups, once)[:, 0]
            return np.asarray(np.nan_to_num(values) @ weights / (np.isfinite(values) @ weights))

        return self._each_seed(means)

    @cached_property
    def within_system(self) -> Array:
        def means(scores: Array) -> Array:
            values = self._within(scores, self._systems, self.weights)
            return np.asarray(np.nansum(values, 2) / np.isfinite(values).sum(2))

        return self._each_seed(means)

    @cached_property
    def between_systems(self) -> Array:
        def system_means(values: Array) -> Array:
            members = [self._systems == system for system in range(self._systems.max() + 1)]
            weights = [self.weights[:, rows].astype(float) for rows in members]
            means = [w @ values[rows] / w.sum(1) for w, rows in zip(weights, members, strict=True)]
            return np.stack(means, 1)

        ratings, starts = (
            system_means(self.ratings.scores),
            range(0, len(self.weights), _RESAMPLES_PER_BLOCK),
        )

        def correlate(scores: Array) -> Array:
            means = system_means(scores)
            blocks = (slice(start, start + _RESAMPLES_PER_BLOCK) for start in starts)
            return np.hstack([between(means[block], ratings[block]) for block in blocks])

        return self._each_seed(correlate)

    @cached_property
    def _systems(self) -> Array:
        return np.unique(np.asarray(self.ratings.systems), return_inverse=True)[1]

    def _within(self, scores: Array, segments: Array, weights: Array) -> Array:
        return correlations(scores, self.ratings.scores, segments, weights)

    def _each_seed(self, compute: Callable[[Array], Array]) -> Array:
        return np.stack([compute(scores) for scores in self.scores], -1)
