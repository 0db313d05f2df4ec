"""The two 95% intervals of a metric."""

import warnings
from collections.abc import Iterable, Sequence
from copy import deepcopy
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from rst_coherence.evaluation.answers import Answers
from rst_coherence.evaluation.metrics import METRICS, Metric
from rst_coherence.evaluation.ratings import Array, Ratings, varies_within
from rst_coherence.evaluation.sample import Sample

ALPHA = 0.05
AVERAGE = "average"
NO_WIDTH = 1e-5  # of an interval, as a share of its metric's span
_MAX_WEIGHTS, _MIN_RESAMPLES = 20_000_000, 200
# This many seeds show how a model's mean moves with the documents. Using fewer than all of them
# can only widen an interval.
_CLASS_SEEDS, _SCORE_SEEDS = 100, 8


@dataclass(frozen=True)
class Evidence:
    """How many documents, or whole groups, a figure rests on, and their degrees of freedom."""

    units: int
    freedom: int

    @property
    def unseen(self) -> float:
        """The share of units that could differ, though all of these agree (Clopper and Pearson)."""
        return float(1 - (ALPHA / 2) ** (1 / self.units))


@dataclass(frozen=True)
class Measured:
    """A metric for each seed, and draws of what other seeds and documents might have given."""

    metric: Metric
    by_seed: Array
    shifts: Array  # how each resample of the documents moves the mean
    draws: Array
    evidence: Evidence
    span: float  # of the metric's possible values, or of the ratings if it has no bound

    @property
    def mean(self) -> float:
        return float(self.by_seed.mean())

    @property
    def interval(self) -> tuple[float, float]:
        mean, margin = self.mean, seed_margin(self.by_seed) or 0
        low, high = percentile_interval(self.draws)
        low, high = min(low, mean - margin), max(high, mean + margin)
        if high - low <= NO_WIDTH * self.span:  # every resample agrees, which is not certainty
            low = mean - self.evidence.unseen * (mean - self.metric.low)
            high = mean + self.evidence.unseen * min(self.metric.high - mean, self.span)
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
        self._has_groups = ratings.groups is not None and np.ptp(ratings.groups) > 0
        names = np.asarray(ratings.groups) if self._has_groups else np.arange(len(ratings))
        _, first, self._unit_of = np.unique(names, return_index=True, return_inverse=True)
        drawn = min(resamples, max(_MIN_RESAMPLES, _MAX_WEIGHTS // len(ratings)))
        counts = np.empty((drawn, len(first)), np.float32)
        self.domains = list(dict.fromkeys(ratings.domains.tolist()))
        for domain in self.domains:
            if size := int((inside := ratings.domains[first] == domain).sum()):
                for resample in counts:
                    resample[inside] = np.bincount(rng.integers(size, size=size), minlength=size)
        self._weights = counts[:, self._unit_of]
        # With very many documents a metric is normal, so random blends stand in for more resamples.
        self._blends = rng.normal(0, drawn**-0.5, (resamples, drawn)) if drawn < resamples else None
        self._rng = rng

    def measure(self, answers: Answers, model: str, only: Iterable[str] = METRICS) -> Values:
        metrics = [METRICS[name] for name in only if METRICS[name].applies(self._ratings, answers)]
        scopes = {domain: self._ratings.domains == domain for domain in self.domains}
        parts = {domain: self._parts(answers, inside, metrics) for domain, inside in scopes.items()}
        scopes[AVERAGE] = np.ones(len(self._ratings), bool)
        if len(parts) == 1:
            parts[AVERAGE] = parts[self.domains[0]]
        else:
            pooled = [metric for metric in metrics if not metric.of_classes]
            average = self._parts(answers, scopes[AVERAGE], pooled)
            for metric in metrics:
                found = [part[metric] for part in parts.values() if metric in part]
                if metric.of_classes and found:
                    seeds, shifts = zip(*found, strict=True)
                    average[metric] = np.mean(seeds, 0), np.nan_to_num(shifts).mean(0)
            parts[AVERAGE] = {metric: average[metric] for metric in metrics if metric in average}
        values: Values = {}
        for scope, part in parts.items():
            evidence = {within: self._evidence(scopes[scope], within) for within in (False, True)}
            values[scope] = {
                metric.name: self._joined(metric, *both, evidence[metric.within_groups], model)
                for metric, both in part.items()
            }
        return values

    def _parts(
        self, answers: Answers, inside: Array, metrics: Sequence[Metric]
    ) -> dict[Metric, tuple[Array, Array]]:
        """Each metric's value for each seed, and how each resample shifts their mean."""
        ratings, answers = self._ratings[inside], answers[:, inside]
        whole, weights = Sample.whole(ratings, answers), self._weights[:, inside]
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

    def _evidence(self, inside: Array, within_groups: bool) -> Evidence:
        varies = varies_within(self._ratings.scores[inside], self._unit_of[inside])
        units = int(varies.sum()) if within_groups and self._has_groups else len(varies)
        domains = len(np.unique(self._ratings.domains[inside]))
        return Evidence(max(units, 1), max(units - domains, 1))

    def _joined(
        self, metric: Metric, by_seed: Array, shifts: Array, evidence: Evidence, model: str
    ) -> Measured:
        if self._blends is not None:
            shifts = self._blends @ np.nan_to_num(shifts)
        # With few groups a bootstrap is too narrow, as a normal interval is beside Student's.
        # A copy of the generator gives every model the same widening.
        squares = deepcopy(self._rng).chisquare(evidence.freedom, self._resamples)
        draws = by_seed.mean() + shifts * np.sqrt(evidence.units / squares)
        if len(by_seed) > 1:
            rng = np.random.default_rng([self._seed, *model.encode()])
            draws += standard_error(by_seed) * rng.standard_t(len(by_seed) - 1, self._resamples)
        span = metric.high - metric.low
        if np.isinf(span):
            span = float(np.ptp(self._ratings.scores))
        return Measured(metric, by_seed, shifts, draws, evidence, span)


def standard_error(values: Array) -> float:
    return float(values.std(ddof=1) / len(values) ** 0.5)


def seed_margin(values: Array) -> float | None:
    """Half the width of Student's interval for the mean over seeds; None with one seed."""
    if len(values) < 2:
        return None
    return float(stdtrit(len(values) - 1, 1 - ALPHA / 2) * standard_error(values))


def percentile_interval(draws: Array) -> tuple[float, float]:
    """Over the draws in which the metric is defined."""
    defined = draws[np.isfinite(draws)]
    low, high = np.quantile(defined, [ALPHA / 2, 1 - ALPHA / 2]) if defined.size else (0, 0)
    return float(low), float(high)
