"""Spreading a stage's work over workers, as one Prefect task per batch."""

import threading
from collections.abc import Callable
from contextlib import ExitStack
from queue import Empty, SimpleQueue
from typing import Any

from prefect import task
from prefect.cache_policies import NO_CACHE
from prefect.states import Cancelled, Failed
from prefect.task_runners import ThreadPoolTaskRunner

from flows.runtime.cluster import ClusterPool
from flows.runtime.params import stage_settings
from flows.runtime.progress import Progress
from pipeline.fan_out import Work
from rst_coherence.compute.workers import ProcessPool, pool_size

_TASKS_PER_WORKER = 20  # the server records many small tasks slowly
_SECONDS_PER_REFRESH = 2


def fan_out(work: Work) -> None:
    if not work.units:
        return
    compute, chunks = stage_settings().compute, list(work.chunks())
    if work.threads:
        _run_batches(work, work.job, work.threads, work.interrupt)
        return
    pool: ClusterPool | ProcessPool
    if compute.scheduler:
        pool = ClusterPool(work.job, compute.scheduler)
    else:
        pool = ProcessPool(work.job, pool_size(compute.workers, len(chunks)))
    _run_batches(work, pool.run, pool.size, pool.close)


def _run_batches(
    work: Work, run: Callable[[Any], Any], lanes: int, close: Callable[[], None]
) -> None:
    batches = work.batches(lanes * _TASKS_PER_WORKER)
    outcomes: SimpleQueue[Exception | None] = SimpleQueue()
    stopped = threading.Event()

    # The task is not given its units, because Prefect walks and hashes its arguments.
    @task(name=work.noun, task_run_name="{name}", cache_policy=NO_CACHE)
    def run_batch(index: int, name: str) -> Any:
        try:
            for chunk in batches[index].chunks:
                if stopped.is_set():
                    return Cancelled()
                work.keep_all(chunk, run(chunk))
                progress.advance(len(chunk))
        except Exception as error:
            outcomes.put(error)
            return Cancelled() if stopped.is_set() else Failed(message=type(error).__name__)
        outcomes.put(None)
        return None

    with ExitStack() as stack:
        total = work.already_done + len(work.units)
        progress = stack.enter_context(Progress(work.noun, work.already_done, total))
        runner: ThreadPoolTaskRunner[Any] = stack.enter_context(ThreadPoolTaskRunner(lanes))
        # These run first on the way out: the runner waits for its threads, which wait for workers.
        stack.callback(close)
        stack.callback(stopped.set)
        futures = [
            runner.submit(run_batch, {"index": index, "name": batch.name})
            for index, batch in enumerate(batches)
        ]
        finished = 0
        while finished < len(batches):
            try:
                if error := outcomes.get(timeout=_SECONDS_PER_REFRESH):
                    raise error
                finished += 1
            except Empty:
                if all(future.wrapped_future.done() for future in futures) and outcomes.empty():
                    for future in futures:
                        future.result()  # Prefect itself failed to run a task
            progress.show()
