"""The scale that raters used, how well they agree, and how well any scorer could."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rst_coherence.storage.section import Section

_FINEST_STEPS = 10  # in one point
_TYPED = 0.004  # how far 3.33 is from three and a third


class RatersScale(Section):
    """`step` is None for ratings that keep to no grid."""

    low: float
    high: float
    step: float | None

    @classmethod
    def of(cls, ratings: ArrayLike) -> "RatersScale":
        """Whole points if every rating is whole, or else the coarsest fraction that fits."""
        values = np.unique(np.asarray(ratings, float))
        low, high = values[0], values[-1]
        for steps in range(1, _FINEST_STEPS + 1):
            nearest = np.rint(values * steps) / steps
            if np.abs(nearest - values).max() <= _TYPED * min(high - low, 1):
                return cls(low=nearest[0], high=nearest[-1], step=1 / steps)
        return cls(low=low, high=high, step=None)

    def nearest(self, values: NDArray[np.floating]) -> NDArray[np.float64]:
        """The scale's nearest points. A value halfway between two takes the even one."""
        inside = values.astype(float).clip(self.low, self.high)
        return inside if self.step is None else np.rint(inside / self.step) * self.step


class Agreement(Section):
    """Over the texts with two ratings or more. None stands where the ratings never vary."""

    texts: int
    raters_per_text: float
    alpha: float | None  # Krippendorff's, for interval data
    one_against_rest: float | None  # Spearman, of each rating with the mean of its text's others
    ceiling: float | None = None  # the correlation of a perfect scorer with the raters' mean
    scale: RatersScale | None = None


def agreement(ratings: Sequence[Sequence[float]]) -> Agreement | None:
    several = [given for given in ratings if len(given) > 1]
    if len(several) < 2:
        return None
    from scipy.stats import spearmanr

    counts = np.array([len(given) for given in several])
    values, text_of = np.concatenate(several), np.repeat(np.arange(len(several)), counts)
    totals = np.bincount(text_of, values)
    squares = np.bincount(text_of, (values - (totals / counts)[text_of]) ** 2)
    observed = (counts * squares / (counts - 1)).sum() / len(values)
    rest = ((totals[text_of] - values) / (counts[text_of] - 1)).round(9)
    varies = bool(np.ptp(values) and np.ptp(rest))
    return Agreement(
        texts=len(several),
        raters_per_text=float(counts.mean()),
        alpha=1 - observed / values.var(ddof=1) if varies else None,
        one_against_rest=spearmanr(values, rest).statistic if varies else None,
        ceiling=_ceiling([given for given in ratings if given]),
        scale=RatersScale.of(np.concatenate(ratings)),
    )


def _ceiling(ratings: Sequence[Sequence[float]]) -> float | None:
    """The square root of the share of the means' variance that is not the raters' noise."""
    counts = np.array([len(given) for given in ratings])
    means = np.array([np.mean(given) for given in ratings])
    if not np.ptp(means.round(9)):
        return None
    residuals = np.concatenate(ratings) - np.repeat(means, counts)
    freedom = (counts - 1).sum()
    if not np.ptp(counts):  # one rater's harshness to every text is not noise
        by_rater = residuals.reshape(len(ratings), -1)
        residuals, freedom = by_rater - by_rater.mean(0), freedom - (counts[0] - 1)
    noise = (residuals**2).sum() / freedom * (1 / counts).mean()
    return float(max(1 - noise / means.var(ddof=1), 0) ** 0.5)
