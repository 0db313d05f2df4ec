"""Ratings on any scale, and the three classes that some models need."""

import bisect
import math
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, combinations
from statistics import fmean, pstdev
from typing import Literal

from rst_coherence.corpus.entries import Entry, parse_label, parse_number
from rst_coherence.corpus.rows import fold
from rst_coherence.storage.section import Section


class Scale(Section):
    """How the classes came about. `cuts` are the highest ratings of classes 1 and 2."""

    kind: Literal["classes", "bins", "terciles"] = "classes"
    cuts: tuple[float, float] | None = None
    low: float = 1
    high: float = 3


def parse_rating(cell: str, classes: Sequence[str] | None) -> float | None:
    """A number; or a class's place in `classes`, or among low, medium and high, from 1."""
    if classes:
        names = [fold(name) for name in classes]
        return names.index(fold(cell)) + 1 if fold(cell) in names else None
    number = parse_number(cell)
    return parse_label(cell) if number is None else number


def bad_rating(cell: str, classes: Sequence[str] | None, setting: str) -> str:
    shown = f"the rating {cell.strip()[:30]!r}"
    if classes:
        return f"{shown} is not one of {', '.join(classes)}."
    return f"{shown} is not a number, or low, medium or high. List other classes with {setting}."


def terciles(ratings: Sequence[float]) -> tuple[float, float]:
    """The cuts that come nearest to three equal classes. Two values become classes 1 and 3."""
    counts = sorted(Counter(ratings).items())
    values = [value for value, _ in counts]
    if len(values) < 3:
        return values[0], (values[0] + values[-1]) / 2
    below = [total / len(ratings) for total in accumulate(count for _, count in counts)][:-1]
    near = {
        at
        for share in (1 / 3, 2 / 3)
        for at in range(bisect.bisect(below, share) - 2, bisect.bisect(below, share) + 2)
        if 0 <= at < len(below)
    }
    first, second = min(
        combinations(sorted(near), 2),
        key=lambda pair: (below[pair[0]] - 1 / 3) ** 2 + (below[pair[1]] - 2 / 3) ** 2,
    )
    return values[first], values[second]


def tidy_mean(ratings: Sequence[float]) -> float:
    """Rounded, so that equal means tie whatever they were summed from, on a scale of any size."""
    leading_zeros = -math.floor(math.log10(max(map(abs, ratings)) or 1)) - 1
    return round(fmean(ratings), 12 + max(leading_zeros, 0))


def assign_classes(entries: Sequence[Entry], bins: tuple[float, float] | None) -> Scale:
    """Gives each entry its score and label, from its ratings."""
    means = [tidy_mean(entry.ratings) for entry in entries]
    if not bins and all(e.ratings in ([1], [2], [3]) for e in entries):
        for entry, mean in zip(entries, means, strict=True):
            entry.label = int(mean)
        return Scale()
    training = [mean for mean, e in zip(means, entries, strict=True) if e.split == "train"]
    cuts = bins or terciles(training or means)
    for entry, mean in zip(entries, means, strict=True):
        entry.score, entry.label = mean, 1 + bisect.bisect_left(cuts, mean)
    return Scale(kind="bins" if bins else "terciles", cuts=cuts, low=min(means), high=max(means))


def match_scale(entries: Sequence[Entry], model: Sequence[Entry]) -> None:
    """Gives another corpus's training ratings the mean and spread of `model`'s."""

    def moments(corpus: Sequence[Entry]) -> tuple[float, float]:
        training = [entry for entry in corpus if entry.split == "train"] or corpus
        values = [entry.rating for entry in training]
        return fmean(values), pstdev(values) or 1

    (mean, spread), (new_mean, new_spread) = moments(entries), moments(model)
    for entry in entries:
        entry.score = new_mean + (entry.rating - mean) * new_spread / spread
