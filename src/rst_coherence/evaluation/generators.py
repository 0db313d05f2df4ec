"""Comparing systems by the scores of what they wrote, with no ratings.

The unit is a prompt, whose texts by one system are averaged. A mean needs no resampling, so these
are Student's intervals and tests.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy.optimize import brentq
from scipy.special import stdtr, stdtrit

from rst_coherence.corpus.scale import tidy_mean
from rst_coherence.evaluation.intervals import ALPHA, Evidence, standard_error
from rst_coherence.evaluation.ratings import Array
from rst_coherence.evaluation.significance import holm, sign_test

POWER = 0.8
MAX_PROMPTS = 1_000_000
_ROUNDING = 1e-11  # of a mean, as a share of the largest score

ByPrompt = Mapping[Hashable, float]


@dataclass(frozen=True)
class SystemTest:
    """`effect` is the first system's mean score less the second's, over `prompts`.

    If the two share fewer than two prompts the test is not `paired`, and `prompts` is the lesser
    of their counts. `more_prompts` is how many more would give an 80% chance of showing an effect
    of this size; None if it is already significant, or a million would not.
    """

    first: str
    second: str
    effect: float
    interval: tuple[float, float]
    p: float
    p_holm: float
    significant: bool
    paired: bool
    prompts: int
    more_prompts: int | None


@dataclass(frozen=True)
class _Estimate:
    value: float
    error: float  # 0 if every unit agrees
    freedom: float
    units: int

    def interval(self, reach: float) -> tuple[float, float]:
        """`reach` is how far off a unit could be, were it unlike those that all agree."""
        margin = float(stdtrit(self.freedom, 1 - ALPHA / 2)) * self.error
        margin = margin or Evidence(self.units, self.units - 1).unseen * reach
        return self.value - margin, self.value + margin

    @property
    def p(self) -> float:
        if not self.error:
            return sign_test(self.units) if self.value else 1
        return float(2 * stdtr(self.freedom, -abs(self.value) / self.error))


def by_prompt(scores: Iterable[tuple[Hashable, float]]) -> ByPrompt:
    found = defaultdict(list)
    for prompt, score in scores:
        found[prompt].append(score)
    return {prompt: tidy_mean(given) for prompt, given in found.items()}


def mean_intervals(systems: Mapping[str, ByPrompt]) -> dict[str, tuple[float, tuple[float, float]]]:
    reach = _reach(systems)
    means = {name: _mean(_values(scores)) for name, scores in systems.items()}
    return {name: (mean.value, mean.interval(reach)) for name, mean in means.items()}


def best_first(systems: Mapping[str, ByPrompt]) -> list[str]:
    """By their differences from the others, so that none gains by having had easier prompts."""
    leads = dict.fromkeys(systems, 0.0)
    for first, second in combinations(systems, 2):
        effect = _difference(systems[first], systems[second]).value
        leads[first] += effect
        leads[second] -= effect
    return sorted(systems, key=lambda name: -leads[name])


def compare_pairs(systems: Mapping[str, ByPrompt]) -> list[SystemTest]:
    """Every two, in the order given. Each system needs two prompts."""
    pairs, reach = list(combinations(systems, 2)), _reach(systems)
    found = [_difference(systems[first], systems[second]) for first, second in pairs]
    corrected = holm([estimate.p for estimate in found])
    return [
        SystemTest(
            first=first,
            second=second,
            effect=estimate.value,
            interval=estimate.interval(reach),
            p=estimate.p,
            p_holm=p_holm,
            significant=p_holm < ALPHA,
            paired=len(_shared(systems[first], systems[second])) > 1,
            prompts=estimate.units,
            more_prompts=None if p_holm < ALPHA else _more(estimate, ALPHA / len(pairs)),
        )
        for (first, second), estimate, p_holm in zip(pairs, found, corrected, strict=True)
    ]


def _difference(first: ByPrompt, second: ByPrompt) -> _Estimate:
    if len(shared := _shared(first, second)) > 1:
        both = np.array([(first[prompt], second[prompt]) for prompt in shared])
        return _mean(both[:, 0] - both[:, 1], np.abs(both).max())
    # Welch's test.
    one, other = _mean(_values(first)), _mean(_values(second))
    error, units = math.hypot(one.error, other.error), min(one.units, other.units)
    if not error:
        return _Estimate(one.value - other.value, 0, units - 1, units)
    freedom = 1 / sum((mean.error / error) ** 4 / mean.freedom for mean in (one, other))
    return _Estimate(one.value - other.value, error, freedom, units)


def _mean(values: Array, size: float = 0) -> _Estimate:
    """`size` is that of the numbers which the values were worked out from."""
    size = float(size or np.abs(values).max() or 1)
    scaled = values / size  # so that squares neither overflow nor vanish
    estimate = _Estimate(
        tidy_mean(values.tolist()), standard_error(scaled) * size, len(values) - 1, len(values)
    )
    if np.abs(scaled).max() < _ROUNDING:
        return replace(estimate, value=0, error=0)
    return replace(estimate, error=0) if np.ptp(scaled) < _ROUNDING else estimate


def _more(estimate: _Estimate, level: float) -> int | None:
    """The further units with which a test at this level would have the power wanted."""
    if not estimate.value:
        return None
    if not estimate.error:
        return max(math.ceil(math.log2(2 / level)) - estimate.units, 1)

    def shortfall(growth: float) -> float:
        needed = stdtrit(estimate.freedom * growth, [1 - level / 2, POWER]).sum()
        return float(needed - abs(estimate.value) / estimate.error * growth**0.5)

    most = max(MAX_PROMPTS / estimate.units, 2)
    if shortfall(most) > 0:
        return None
    growth = brentq(shortfall, 1, most) if shortfall(1) > 0 else 1
    return max(math.ceil(estimate.units * (growth - 1)), 1)


def _shared(first: ByPrompt, second: ByPrompt) -> list[Hashable]:
    return [prompt for prompt in first if prompt in second]


def _values(scores: ByPrompt) -> Array:
    return np.fromiter(scores.values(), float)


def _reach(systems: Mapping[str, ByPrompt]) -> float:
    return float(np.ptp(np.concatenate([_values(scores) for scores in systems.values()])))
