"""Cutting what is too long for a network into windows that it can read."""

import math
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple, TypeVar

Item = TypeVar("Item")


class Window(NamedTuple):
    """It reads units `start:end`, and answers for `first:last`. The rest is context."""

    start: int
    first: int
    last: int
    end: int

    @property
    def own(self) -> slice:
        """Where the units that it answers for lie among those that it reads."""
        return slice(self.first - self.start, self.last - self.start)


def overlapping(
    lengths: Sequence[int], limit: int, before: int = 0, after: int = 0
) -> Iterator[Window]:
    """Windows of whole units, such as sentences, which between them answer for each unit once.

    Each reads at least `before` ahead of its own units and `after` behind them, as far as the text
    and `limit` allow. Only a unit that is too long by itself makes a window pass the limit.
    """
    totals, count, first = [0, *accumulate(lengths)], len(lengths), 0

    def size(start: int, end: int) -> int:
        return totals[end] - totals[start]

    while first < count:
        start = first
        while start and size(start, first) < before and size(start - 1, first + 1) <= limit:
            start -= 1
        end = first + 1
        while end < count and size(start, end + 1) <= limit:
            end += 1
        last = end
        while end < count and last > first + 1 and size(last, end) < after:
            last -= 1
        yield Window(start, first, last, end)
        first = last


def even_parts(items: Sequence[Item], limit: int) -> list[Sequence[Item]]:
    """The fewest parts within `limit`, the longer ones first. No items give one empty part."""
    count = max(1, math.ceil(len(items) / limit))
    size, longer = divmod(len(items), count)
    edges = [number * size + min(number, longer) for number in range(count + 1)]
    return [items[start:end] for start, end in pairwise(edges)]


def even_at_breaks(lengths: Sequence[int], limit: int, is_break: Sequence[bool]) -> list[slice]:
    """About even runs of units. One begins where `is_break`, unless that is far from even."""
    totals, edges = [0, *accumulate(lengths)], [0]
    while (left := totals[-1] - totals[edges[-1]]) > limit:
        start = edges[-1]
        even = totals[start] + left / math.ceil(left / limit)
        costs = {}
        for cut in range(start + 1, len(lengths)):
            if totals[cut] - totals[start] > limit:
                break
            costs[cut] = abs(totals[cut] - even) + (0 if is_break[cut] else limit / 3)
        edges.append(min(costs, key=costs.__getitem__))
    return [slice(start, end) for start, end in pairwise([*edges, len(lengths)])]
