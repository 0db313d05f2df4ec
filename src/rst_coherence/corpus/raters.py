"""How well several raters agree: the ceiling that models are read against."""

from collections.abc import Sequence

import numpy as np

from rst_coherence.storage.section import Section


class Agreement(Section):
    """Over the texts with two ratings or more. None stands where the ratings never vary."""

    texts: int
    raters_per_text: float
    alpha: float | None  # Krippendorff's, for interval data
    one_against_rest: float | None  # Spearman, of each rating with the mean of its text's others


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
    )
