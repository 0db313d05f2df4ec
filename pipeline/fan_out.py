"""How a stage hands over its slow units of work, without knowing where they run."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Batch:
    name: str  # "documents 1–38"
    chunks: Sequence[Sequence[Any]]


@dataclass(frozen=True)
class Work:
    """Units still to do. `job(chunk)` gives one result per unit; `keep` stores each at once.

    The job is a picklable library object, since it may run in another process or on a Dask
    worker. With `threads`, it runs on that many threads of this process instead.
    """

    noun: str  # what the units are, for progress: "documents"
    job: Callable[[Sequence[Any]], Sequence[Any]]
    units: Sequence[Any]
    keep: Callable[[Any, Any], None]
    already_done: int = 0
    chunk_size: int = 1
    threads: int | None = None
    interrupt: Callable[[], None] = lambda: None  # makes those threads return

    def chunks(self) -> Iterator[Sequence[Any]]:
        for start in range(0, len(self.units), self.chunk_size):
            yield self.units[start : start + self.chunk_size]

    def batches(self, at_most: int) -> list[Batch]:
        """The chunks in runs of about equal length, numbered on from the units already done."""
        chunks, batches, first = list(self.chunks()), [], self.already_done + 1
        count = min(len(chunks), at_most)
        for index in range(count):
            chosen = chunks[index * len(chunks) // count : (index + 1) * len(chunks) // count]
            last = first + sum(map(len, chosen)) - 1
            name = f"{self.noun} {first:,}–{last:,}"
            if first == last:
                name = f"{self.noun.removesuffix('s')} {first:,}"
            batches.append(Batch(name, chosen))
            first = last + 1
        return batches

    def keep_all(self, chunk: Sequence[Any], results: Sequence[Any]) -> None:
        for unit, result in zip(chunk, results, strict=True):
            self.keep(unit, result)


FanOut = Callable[[Work], None]
