"""A stage's work in batches for its tasks, on local or Dask workers.

The tasks stay in this process and wait on the workers, which so need no access to Prefect.
"""

import logging
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any

from prefect import State
from prefect.states import Cancelled, Completed, Failed
from prefect.task_runners import ThreadPoolTaskRunner

from flows.runtime.progress import progress_of
from flows.runtime.stage import log, stage_settings, warn
from pipeline.work import Work
from rst_coherence.compute.cluster import ClusterPool
from rst_coherence.compute.workers import ProcessPool, default_workers
from rst_coherence.errors import WorkerLostError

_TASKS_PER_WORKER, _MOST_TASKS = 20, 1000  # the server records many small tasks slowly


class Batch:
    """Its name, such as "documents 1–38", is its task's."""

    def __init__(self, name: str, chunks: Sequence[Any], do: Callable[[Any], State | None]) -> None:
        self._name, self._left, self._do = name, list(chunks), do

    def __str__(self) -> str:
        return self._name

    def run(self) -> State:
        """Run again, it goes on from where it stopped."""
        while self._left:
            if setback := self._do(self._left[0]):
                return setback
            del self._left[0]
        return Completed()


def task_runner() -> Any:
    """A cluster is given every batch at once, so that it can grow and new workers find work."""
    return ThreadPoolTaskRunner(_MOST_TASKS if stage_settings().compute.scheduler else _workers())


def lost_its_worker(task: object, task_run: object, state: State) -> bool:
    return isinstance(state.data, WorkerLostError)


@contextmanager
def batches_of(work: Work | None) -> Iterator[list[Batch]]:
    """The workers last as long as the block."""
    if not (work and work.units):
        yield []
        return
    scheduler = stage_settings().compute.scheduler
    pool, stopped, errors = _pool_for(work, scheduler), threading.Event(), list[Exception]()

    def do(chunk: Sequence[Any]) -> State | None:
        try:
            work.keep_all(chunk, pool.run(chunk))
        except Exception as error:
            if stopped.is_set():
                return Cancelled()
            if isinstance(error, WorkerLostError):
                print(f"Warning: {error}", file=sys.stderr)
                log(str(error), logging.WARNING)
                raise
            errors.append(error)  # its message may quote the corpus, so Prefect is not given it
            return Failed(message=type(error).__name__)
        advance(len(chunk))
        return None

    count = _MOST_TASKS if scheduler else min(_MOST_TASKS, _TASKS_PER_WORKER * _workers())
    has_workers = pool.has_workers if isinstance(pool, ClusterPool) else lambda: True
    with progress_of(work, has_workers) as advance, closing(pool):
        try:
            yield [Batch(name, chunks, do) for name, chunks in work.batches(count)]
        except Exception as error:
            raise (errors[0] if errors else error) from None
        finally:
            stopped.set()


def _pool_for(work: Work, scheduler: str | None) -> ClusterPool | ProcessPool:
    if work.device != "cpu":  # one process keeps a GPU busy, and several would each try to fill it
        if scheduler:
            warn(f"compute.scheduler is not used: this work is for this machine's {work.device}.")
        return ProcessPool(work.job, 1)
    if scheduler:
        return ClusterPool(work.job, scheduler)
    return ProcessPool(work.job, min(_workers(), work.most_workers or _MOST_TASKS))


def _workers() -> int:
    return stage_settings().compute.workers or default_workers()
