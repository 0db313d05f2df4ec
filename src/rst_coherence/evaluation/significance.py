"""Whether two figures differ by more than chance."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq
from scipy.special import stdtrit

from rst_coherence.evaluation.intervals import (
    NO_WIDTH,
    Measured,
    percentile_interval,
    standard_error,
)

_FEW_DRAWS = 4  # with fewer than this across zero, counting them cannot tell how small p is
_ROUNDING = 2e-7  # what single precision can add to a metric, as a share of its span
_LEAST_P = 1e-16


@dataclass(frozen=True)
class Difference:
    """The first figure less the second, with its 95% interval and two-sided p."""

    effect: float
    interval: tuple[float, float]
    p: float


def difference(first: Measured, second: Measured) -> Difference:
    effect, draws = first.mean - second.mean, first.draws - second.draws
    evidence, span = first.evidence, first.span
    (low, high), tie = percentile_interval(draws), _ROUNDING * span
    if high - low <= NO_WIDTH * span:  # every resample agrees, so there is only the sign test
        low = effect - evidence.unseen * max(span + effect, 0)
        high = effect + evidence.unseen * max(span - effect, 0)
        p = 1 if abs(effect) <= NO_WIDTH * span else sign_test(evidence.units)
        return Difference(effect, (low, high), p)
    draws = draws[np.isfinite(draws)]
    across = min((draws <= tie).sum(), (draws >= -tie).sum())
    p = min(1, 2 * (across + 1) / (len(draws) + 1))
    if across < _FEW_DRAWS:
        p = min(p, _tail(first, second))
    widest = first.metric.high - first.metric.low
    return Difference(effect, (max(low, -widest), min(high, widest)), float(p))


def sign_test(units: int) -> float:
    """The two-sided p when every unit falls on the same side."""
    return max(2 * 0.5**units, _LEAST_P)


def _tail(first: Measured, second: Measured) -> float:
    """Student's t over documents and each model's seeds, joined as by Banerjee (1960)."""
    evidence, effect = first.evidence, abs(first.mean - second.mean)
    if not effect:
        return 1
    spread = np.nanstd((first.shifts - second.shifts) / effect)
    errors, freedoms = [spread * (evidence.units / evidence.freedom) ** 0.5], [evidence.freedom]
    for seeds in (first.by_seed, second.by_seed):
        if len(seeds) > 1:
            errors.append(standard_error(seeds / effect))
            freedoms.append(len(seeds) - 1)

    def overshoot(log_p: float) -> float:
        """How far the margin at this level passes the effect, which is the unit here."""
        return float(np.linalg.norm(errors * stdtrit(freedoms, np.exp(log_p) / 2))) - 1

    if overshoot(np.log(_LEAST_P)) <= 0:
        return _LEAST_P
    return float(np.exp(brentq(overshoot, np.log(_LEAST_P), 0)))


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values, kind="stable")
    stepped = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    return list(np.maximum.accumulate(stepped).clip(max=1)[np.argsort(order)].tolist())
