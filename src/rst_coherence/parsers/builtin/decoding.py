"""From scores for splitting a span to a whole tree."""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import NDArray

Split = tuple[int, int, int]
# Scores an array of (start, split, end), 3 x splits.
ScoreSplits = Callable[[NDArray[np.int64]], NDArray[np.float32]]

EXACT_EDUS = 16  # decoding is cubic, so longer spans are first split greedily
_BALANCED_EDUS = 200  # past this, only the middle half may split, which bounds the depth


def decode(count: int, score: ScoreSplits) -> dict[Split, float]:
    """Each node, with how likely its span is. A greedy split's doubt reaches only its two sides."""
    splits: dict[Split, float] = {}
    pending = [(0, count, 1.0)]
    while pending:
        start, end, chance = pending.pop()
        size = end - start
        if size > EXACT_EDUS:
            margin = size // 4 if size > _BALANCED_EDUS else 1
            points = np.arange(start + margin, end - margin + 1)
            scores = score(np.stack(np.broadcast_arrays(start, points, end)))
            point, share = int(points[scores.argmax()]), 1 / np.exp(scores - scores.max()).sum()
            splits[start, point, end] = chance
            pending += [(start, point, float(share)), (point, end, float(share))]
        elif size > 1:
            chart = np.full((size + 1,) * 3, -np.inf)
            chart[tuple(_all_splits(size))] = score(_all_splits(size) + start)
            chances = span_probabilities(chart)
            for i, k, j in best_tree(chances):
                is_top = j - i == size
                splits[i + start, k + start, j + start] = chance if is_top else float(chances[i, j])
    return splits


@cache
def _all_splits(size: int) -> NDArray[np.int64]:
    start, split, end = np.ogrid[: size + 1, : size + 1, : size + 1]
    return np.stack(np.nonzero((start < split) & (split < end)))


def span_probabilities(chart: NDArray[np.float64]) -> NDArray[np.float64]:
    """How likely each span (start x end) is, if each split is drawn from its scores' softmax."""
    size = len(chart) - 1
    spans = np.zeros((size + 1, size + 1))
    spans[0, size] = 1
    for width in range(size, 1, -1):
        start, split, end = _diagonal(size, width)
        scores = chart[start, split, end]
        odds = np.exp(scores - scores.max(1, keepdims=True))
        shares = spans[start, end] * odds / odds.sum(1, keepdims=True)
        spans[start, split] += shares
        spans[split, end] += shares
    return spans


def best_tree(gains: NDArray[np.float64]) -> list[Split]:
    """The tree whose spans have the greatest total gain (CKY)."""
    size = len(gains) - 1
    totals, choices = np.zeros_like(gains), np.zeros(gains.shape, int)
    for width in range(2, size + 1):
        start, split, end = _diagonal(size, width)
        options = totals[start, split] + totals[split, end]
        totals[start, end] = gains[start, end] + options.max(1, keepdims=True)
        choices[start, end] = start + 1 + options.argmax(1, keepdims=True)
    splits, pending = [], [(0, size)]
    while pending:
        first, last = pending.pop()
        if last - first > 1:
            point = int(choices[first, last])
            splits.append((first, point, last))
            pending += [(first, point), (point, last)]
    return splits


@cache
def _diagonal(size: int, width: int) -> tuple[NDArray[np.int64], ...]:
    """Every span of this width (a column), and its split points (one row per span)."""
    start = np.arange(size - width + 1)[:, None]
    return start, start + np.arange(1, width), start + width
