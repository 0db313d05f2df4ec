"""A stage's slow units of work, described without saying where they run."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from rst_coherence.features.windows import even_parts


@dataclass(frozen=True)
class Work:
    """Units still to do. `job(chunk)` gives one result per unit; `keep` stores each at once.

    The job is a picklable library object, since it runs in another process or on a Dask worker.
    """

    noun: str  # what the units are, for progress: "documents"
    job: Callable[[Sequence[Any]], Sequence[Any]]
    units: Sequence[Any]
    keep: Callable[[Any, Any], None]
    already_done: int = 0
    chunk_size: int = 1
    device: str = "cpu"
    most_workers: int | None = None

    def chunks(self) -> list[Sequence[Any]]:
        size = self.chunk_size
        return [self.units[start : start + size] for start in range(0, len(self.units), size)]

    def batches(self, at_most: int) -> Iterator[tuple[str, Sequence[Sequence[Any]]]]:
        """About equal runs of chunks, with names such as "documents 1–38"."""
        chunks, first = self.chunks(), self.already_done + 1
        for batch in even_parts(chunks, math.ceil(len(chunks) / at_most)):
            last = first + sum(map(len, batch)) - 1
            if first < last:
                yield f"{self.noun} {first:,}–{last:,}", batch
            else:
                yield f"{self.noun.removesuffix('s')} {first:,}", batch
            first = last + 1

    def keep_all(self, chunk: Sequence[Any], results: Sequence[Any]) -> None:
        for unit, result in zip(chunk, results, strict=True):
            self.keep(unit, result)
