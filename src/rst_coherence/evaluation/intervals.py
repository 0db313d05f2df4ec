"""The two 95% intervals, and tests between models."""

from collections.abc import Sequence

import numpy as np
from scipy.special import stdtrit

from rst_coherence.evaluation.metrics import METRICS, Array, confusions, overall

ALPHA = 0.05
AVERAGE = "average"
_CELLS_PER_BLOCK = 250_000

# {domain or "average": {metric: one value a seed, or a resample}}
Values = dict[str, dict[str, Array]]


def seed_margin(values: Array) -> float | None:
    """Half the width of Student's interval for the mean over seeds; None with one seed."""
    if len(values) < 2:
        return None
    return float(stdtrit(len(values) - 1, 1 - ALPHA / 2) * values.std(ddof=1) / len(values) ** 0.5)


def by_seed(labels: Array, domains: Array, predictions: Array) -> Values:
    values = {}
    for domain in dict.fromkeys(domains.tolist()):
        chosen = domains == domain
        counts = confusions(labels[chosen], predictions[:, chosen], np.ones((1, chosen.sum())))
        values[domain] = overall(counts[:, :, 0])
    return _with_average(values)


class MultiBootstrap:
    """Resamples seeds and documents together (Sellam et al. 2021), stratified by domain.

    Every model meets the same resampled documents, so that differences are paired. Its seeds are
    resampled independently, because one seed means different weights in different models.
    """

    def __init__(self, labels: Array, domains: Array, resamples: int, seed: int) -> None:
        self._labels, self._resamples, self._seed = labels, resamples, seed
        rng = np.random.default_rng(seed)
        self._strata = {name: domains == name for name in dict.fromkeys(domains.tolist())}
        self._weights = {
            name: _draw_counts(rng, int(chosen.sum()), resamples)
            for name, chosen in self._strata.items()
        }

    def resample(self, predictions: Array, model: str) -> Values:
        rng = np.random.default_rng([self._seed, *model.encode()])
        seeds = _draw_counts(rng, len(predictions), self._resamples).astype(float) / len(
            predictions
        )
        block = max(1, _CELLS_PER_BLOCK // len(predictions))
        values = {}
        for name, chosen in self._strata.items():
            labels, given = self._labels[chosen], predictions[:, chosen]
            means = {metric: np.empty(self._resamples) for metric in METRICS}
            for start in range(0, self._resamples, block):
                rows = slice(start, start + block)
                scores = overall(confusions(labels, given, self._weights[name][rows]))
                for metric in METRICS:
                    means[metric][rows] = (scores[metric] * seeds[rows]).sum(1)
            values[name] = means
        return _with_average(values)


def percentile_interval(resampled: Array) -> list[float]:
    return list(np.quantile(resampled, [ALPHA / 2, 1 - ALPHA / 2]).tolist())


def p_value(differences: Array) -> float:
    """Two-sided. A difference within rounding of zero counts against both directions."""
    rarer = min((differences <= 1e-4).sum(), (differences >= -1e-4).sum())
    return float(min(1, 2 * (rarer + 1) / (len(differences) + 1)))


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values, kind="stable")
    stepped = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    return list(np.maximum.accumulate(stepped).clip(max=1)[np.argsort(order)].tolist())


def _draw_counts(rng: np.random.Generator, size: int, resamples: int) -> Array:
    return rng.multinomial(size, np.full(size, 1 / size), resamples).astype(np.float32)


def _with_average(values: Values) -> Values:
    """The average is the unweighted mean of the domains, as in the paper."""
    return values | {AVERAGE: {m: np.mean([v[m] for v in values.values()], 0) for m in METRICS}}
