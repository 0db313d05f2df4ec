"""Running jobs in the pipeline's own one-thread workers, and timing them."""

import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import psutil

from rst_coherence.compute.workers import ProcessPool


def peak_memory_mb() -> float:
    """Of this process."""
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset / 2**20
    if sys.platform == "linux":  # getrusage would count the parent's memory before the exec
        return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 2**10
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def _with_memory(job: Callable[[Any], Any], argument: Any) -> tuple[Any, float]:
    return job(argument), peak_memory_mb()


def in_a_worker(job: Callable[[Any], Any], argument: Any) -> tuple[Any, float]:
    """The job's result, and the worker's peak memory."""
    with closing(ProcessPool(partial(_with_memory, job), 1)) as pool:
        result, memory = pool.run(argument)
    return result, memory


def time_workers(
    job: Callable[[Any], Any], rounds: Sequence[tuple[int, Sequence[Any]]]
) -> tuple[list[float], float]:
    """Seconds for each round of (workers, arguments), and the largest worker's peak memory."""
    seconds, memory = [], 0.0
    with closing(ProcessPool(partial(_with_memory, job), max(n for n, _ in rounds))) as pool:
        for workers, arguments in rounds:
            with ThreadPoolExecutor(workers) as threads:
                started = time.perf_counter()
                memory = max(memory, *(peak for _, peak in threads.map(pool.run, arguments)))
                seconds.append(time.perf_counter() - started)
    return seconds, memory
