"""A stage's slow units of work, described without saying where they run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any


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

    def keep_all(self, chunk: Sequence[Any], results: Sequence[Any]) -> None:
        for unit, result in zip(chunk, results, strict=True):
            self.keep(unit, result)
