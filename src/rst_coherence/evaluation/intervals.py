"""The two 95% intervals, and tests between models."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from rst_coherence.evaluation.answers import Answers
from rst_coherence.evaluation.metrics import METRICS, Metric
from rst_coherence.evaluation.ratings import Array, Ratings
from rst_coherence.evaluation.sample import Sample

ALPHA = 0.05
AVERAGE = "average"
_MAX_WEIGHTS, _MIN_RESAMPLES = 20_000_000, 200
# This many seeds show how a model's mean moves with the documents. Using fewer than all of them
# can only widen an interval.
_CLASS_SEEDS, _SCORE_SEEDS = 100, 8


@dataclass(frozen=True)
class Measured:
    """A metric for each seed, and draws of what other seeds and documents might have given."""

    metric: Metric
    by_seed: Array
    draws: Array

    @property
    def mean(self) -> float:
        return float(self.by_seed.mean())

    @property
    def interval(self) -> tuple[float, float]:
        margin, (low, high) = seed_margin(self.by_seed) or 0, percentile_interval(self.draws)
        low, high = min(low, self.mean - margin), max(high, self.mean + margin)
        return max(low, self.metric.low), min(high, self.metric.high)


# By domain or AVERAGE, and then by metric. A metric that is undefined there is left out.
Values = dict[str, dict[str, Measured]]


class Resampler:
    """Draws of a metric: a bootstrap over documents, plus Student's t over seeds.

    Documents, or whole groups, are resampled within each domain. Every model meets the same ones,
    so that differences are paired. Resampling a handful of seeds too (Sellam et al. 2021) would
    understate their spread, and call equal models different.
    """

    def __init__(self, ratings: Ratings, resamples: int, seed: int) -> None:
        self._ratings, self._resamples, self._seed = ratings, resamples, seed
        rng = np.random.default_rng(seed)
        has_groups = ratings.groups is not None and np.ptp(ratings.groups) > 0
        names = np.asarray(ratings.groups) if has_groups else np.arange(len(ratings))
        _, first, unit_of = np.unique(names, return_index=True, return_inverse=True)
        drawn = min(resamples, max(_MIN_RESAMPLES, _MAX_WEIGHTS // len(ratings)))
        counts = np.empty((drawn, len(first)), np.float32)
        self.domains = list(dict.fromkeys(ratings.domains.tolist()))
        for domain in self.domains:
            if size := int((inside := ratings.domains[first] == domain).sum()):
                for row in counts:
                    row[inside] = np.bincount(rng.integers(size, size=size), minlength=size)
        self._weights = counts[:, unit_of]
        # With very many documents a metric is normal, so random blends stand in for more resamples.
        self._blends = rng.normal(0, drawn**-0.5, (resamples, drawn)) if drawn < resamples else None
        # With few groups a bootstrap is too narrow, as a normal interval is beside Student's.
        freedom = max(len(first) - len(self.domains), 1)
        self._widening = np.sqrt(len(first) / rng.chisquare(freedom, resamples))

    def measure(self, answers: Answers, model: str, only: Iterable[str] = METRICS) -> Values:
        metrics = [METRICS[name] for name in only if METRICS[name].applies(self._ratings, answers)]
        parts = {d: self._parts(answers, self._ratings.domains == d, metrics) for d in self.domains}
        if len(parts) == 1:
            parts[AVERAGE] = parts[self.domains[0]]
        else:
            pooled = [metric for metric in metrics if not metric.of_classes]
            average = self._parts(answers, np.ones(len(self._ratings), bool), pooled)
            for metric in metrics:
                found = [part[metric] for part in parts.values() if metric in part]
                if metric.of_classes and found:
                    seeds, shifts = zip(*found, strict=True)
                    average[metric] = np.mean(seeds, 0), np.nan_to_num(shifts).mean(0)
            parts[AVERAGE] = {metric: average[metric] for metric in metrics if metric in average}
        return {
            scope: {m.name: self._joined(m, *both, model) for m, both in part.items()}
            for scope, part in parts.items()
        }

    def _parts(
        self, answers: Answers, rows: Array, metrics: Sequence[Metric]
    ) -> dict[Metric, tuple[Array, Array]]:
        """Each metric's value for each seed, and how each resample shifts their mean."""
        ratings, answers, weights = self._ratings[rows], answers[:, rows], self._weights[:, rows]
        whole = Sample(ratings, answers, np.ones((1, len(ratings))))
        resampled = {n: Sample(ratings, answers[:n], weights) for n in (_CLASS_SEEDS, _SCORE_SEEDS)}
        parts = {}
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            for metric in metrics:
                if np.isfinite(by_seed := metric.compute(whole)[0]).any():
                    seeds = _CLASS_SEEDS if metric.of_classes else _SCORE_SEEDS
                    shifts = np.nanmean(metric.compute(resampled[seeds]) - by_seed[:seeds], 1)
                    # A seed that gives every text one score has found no correlation.
                    parts[metric] = np.nan_to_num(by_seed), shifts
        return parts

    def _joined(self, metric: Metric, by_seed: Array, shifts: Array, model: str) -> Measured:
        if self._blends is not None:
            shifts = self._blends @ np.nan_to_num(shifts)
        draws = by_seed.mean() + shifts * self._widening
        if len(by_seed) > 1:
            rng = np.random.default_rng([self._seed, *model.encode()])
            error = by_seed.std(ddof=1) / len(by_seed) ** 0.5
            draws += error * rng.standard_t(len(by_seed) - 1, self._resamples)
        return Measured(metric, by_seed, draws)


def seed_margin(values: Array) -> float | None:
    """Half the width of Student's interval for the mean over seeds; None with one seed."""
    if len(values) < 2:
        return None
    return float(stdtrit(len(values) - 1, 1 - ALPHA / 2) * values.std(ddof=1) / len(values) ** 0.5)


def percentile_interval(draws: Array) -> tuple[float, float]:
    """Over the draws in which the metric is defined."""
    defined = draws[np.isfinite(draws)]
    low, high = np.quantile(defined, [ALPHA / 2, 1 - ALPHA / 2]) if defined.size else (0, 0)
    return float(low), float(high)


def p_value(differences: Array) -> float:
    """Two-sided. A difference within rounding of zero counts against both directions."""
    differences = differences[np.isfinite(differences)]
    rarer = min((differences <= 2e-5).sum(), (differences >= -2e-5).sum())
    return float(min(1, 2 * (rarer + 1) / (len(differences) + 1)))


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values, kind="stable")
    stepped = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    return list(np.maximum.accumulate(stepped).clip(max=1)[np.argsort(order)].tolist())
