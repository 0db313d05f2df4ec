"""Spearman's, Kendall's (tau-b) and Pearson's correlations, for many resamples at once.

A document with weight 3 counts as three copies. A correlation with a constant is NaN.
"""

import math
from typing import Any

import numpy as np

from rst_coherence.compute.kernels import compiler
from rst_coherence.evaluation.ratings import Array

# The last two are the pairs that people ranked, and the net number that the scores rank alike.
PARTS = ("spearman", "kendall", "pearson", "ranked_pairs", "net_pairs")
_compiled = compiler(__name__)


def correlations(scores: Array, ratings: Array, segments: Array, weights: Array) -> Array:
    """PARTS x resamples x segments, where `segments` numbers each document's, from 0."""
    order = np.lexsort((scores, segments))
    ends = np.bincount(segments).cumsum()
    levels = np.unique(ratings, return_inverse=True)[1]
    pairs, levels = np.unique(segments * len(ratings) + levels, return_inverse=True)
    levels -= np.searchsorted(pairs, segments * len(ratings))  # from 0 in each segment
    x, y = scores.astype(float)[order], ratings.astype(float)[order]
    found = np.full((len(PARTS), len(weights), len(ends)), np.nan)
    _correlate(
        x, y, levels[order], ends, np.ascontiguousarray(weights[:, order], np.float32), found
    )
    return found


def between(scores: Array, ratings: Array) -> Array:
    """PARTS x resamples, of means that are resamples x systems. NaN marks an absent system."""
    x, y = _rounded(scores).ravel(), _rounded(ratings).ravel()
    resample_of = np.repeat(np.arange(len(scores)), scores.shape[1])
    return correlations(np.nan_to_num(x), np.nan_to_num(y), resample_of, ~np.isnan(y)[None])[:, 0]


def _rounded(means: Array) -> Array:
    """To 12 digits at any size, so that means that differ only by rounding are tied."""
    fractions, exponents = np.frexp(means)
    return np.asarray(np.ldexp(fractions.round(12), exponents))


@_compiled
def _correlate(x: Any, y: Any, levels: Any, ends: Any, weights: Any, found: Any) -> None:
    at_level, ranks, seen_tree = np.zeros(len(x)), np.zeros(len(x)), np.zeros(len(x) + 1)
    for resample in range(len(weights)):
        w, start = weights[resample], 0
        for segment, end in enumerate(ends):
            count, total = 0, 0.0
            for i in range(start, end):
                count = max(count, levels[i] + 1)
                at_level[levels[i]] += w[i]
                total += w[i]
            below, y_pairs, y_ranks = 0.0, 0.0, 0.0
            for level in range(count):
                ranks[level] = below + (at_level[level] - total) / 2
                y_pairs += below * at_level[level]
                y_ranks += at_level[level] * ranks[level] ** 2
                below += at_level[level]
            seen = net = x_pairs = x_ranks = both_ranks = 0.0
            first = start
            while first < end:  # a run of equal scores at a time
                last, tied = first, 0.0
                while last < end and x[last] == x[first]:
                    tied, last = tied + w[last], last + 1
                rank = seen + (tied - total) / 2
                for i in range(first, last):
                    if w[i]:
                        lower, not_higher = (
                            _up_to(seen_tree, levels[i]),
                            _up_to(seen_tree, levels[i] + 1),
                        )
                        net += w[i] * (lower - (seen - not_higher))
                        both_ranks += w[i] * rank * ranks[levels[i]]
                for i in range(first, last):
                    _add(seen_tree, levels[i] + 1, count, w[i])
                x_pairs, x_ranks = x_pairs + seen * tied, x_ranks + tied * rank**2
                seen, first = seen + tied, last
            if x_pairs and y_pairs:
                found[0, resample, segment] = both_ranks / (x_ranks * y_ranks) ** 0.5
                found[1, resample, segment] = net / (x_pairs * y_pairs) ** 0.5
                found[2, resample, segment] = _pearson(x[start:end], y[start:end], w[start:end])
            found[3, resample, segment], found[4, resample, segment] = y_pairs, net
            for level in range(count):
                at_level[level] = seen_tree[level + 1] = 0
            start = end


@_compiled
def _pearson(x: Any, y: Any, w: Any) -> float:
    (x_unit, x_origin), (y_unit, y_origin) = _frame(x, w), _frame(y, w)
    total = x_sum = y_sum = xx = yy = xy = 0.0
    for i in range(len(w)):
        if w[i]:
            dx, dy = x[i] * x_unit - x_origin, y[i] * y_unit - y_origin
            total, x_sum, y_sum = total + w[i], x_sum + w[i] * dx, y_sum + w[i] * dy
            xx, yy, xy = xx + w[i] * dx * dx, yy + w[i] * dy * dy, xy + w[i] * dx * dy
    spreads = (xx - x_sum**2 / total) * (yy - y_sum**2 / total)
    return float((xy - x_sum * y_sum / total) / spreads**0.5)


@_compiled
def _frame(values: Any, w: Any) -> tuple[float, float]:
    """A unit and an origin in which the values' squares neither overflow nor vanish."""
    largest = any_value = 0.0
    for i in range(len(w)):
        if w[i]:
            largest, any_value = max(largest, abs(values[i])), values[i]
    unit = math.ldexp(1.0, -max(math.frexp(largest)[1], -1000))  # a power of two loses no digit
    return unit, any_value * unit


# A Fenwick tree, which holds how much weight has been seen at each level of rating.
@_compiled
def _up_to(tree: Any, position: int) -> float:
    total = 0.0
    while position:
        total += tree[position]
        position &= position - 1
    return total


@_compiled
def _add(tree: Any, position: int, size: int, weight: float) -> None:
    while weight and position <= size:
        tree[position] += weight
        position += position & -position
