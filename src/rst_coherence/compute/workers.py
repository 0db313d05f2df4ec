"""A pool of one-thread worker processes, in which the loss of one harms no other."""

# Why not loky? Measured with 3.7: one dead worker fails every other worker's task; workers outlive
# a killed parent; a killed parent leaves warnings of leaked semaphores; and a worker that grows by
# 300 MB, as on loading an encoder, is replaced. A pool for each worker would mend only the first.

import gc
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from queue import LifoQueue
from typing import Any

from rst_coherence.compute.limits import available_memory, usable_cores
from rst_coherence.errors import UnavailableError, WorkerLostError

_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS")
_BYTES_PER_WORKER = 2**30


def default_workers() -> int:
    """One per core that this process may use, while memory allows."""
    return min(usable_cores(), max(1, available_memory() // _BYTES_PER_WORKER))


class ProcessPool:
    """`run(argument)` returns `job(argument)` from a free worker; call it from `size` threads.

    The job is sent to each worker once, so it may hold a corpus or a loaded model.
    """

    def __init__(self, job: Callable[[Any], Any], size: int) -> None:
        self._job = pickle.dumps(job)
        self._processes: list[Any] = []
        self._closed = False
        self._lock = threading.Lock()
        self._free: LifoQueue[Connection | None] = LifoQueue()  # None is a worker not yet started
        for _ in range(size):
            self._free.put(None)

    def run(self, argument: Any) -> Any:
        connection = self._free.get()
        try:
            connection = connection or self._start()
            connection.send(argument)
            result, error = connection.recv()
        except (EOFError, ConnectionError):
            connection = None
            raise WorkerLostError(
                "A worker process died. If memory ran out, lower compute.workers."
            ) from None
        finally:
            self._free.put(connection)
        if error:
            raise error
        return result

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for process in self._processes:
                process.kill()
                process.join()

    def _start(self) -> Any:
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        # Not a daemon, since those may not start processes, and a user's model might.
        process = context.Process(target=_serve, args=(theirs,))
        with self._lock, theirs, _ctrl_c_held_back():
            if self._closed:
                raise UnavailableError("The work was stopped.")
            process.start()
            self._processes.append(process)
        ours.send_bytes(self._job)
        return ours


@contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """A new process inherits this, and so prints no traceback if Ctrl-C comes as it starts."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # starting it would lift the block
    earlier = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, earlier)


def _serve(connection: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the owner ends its workers itself
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    collect_seldom()
    with suppress(EOFError, ConnectionError):
        packed_job, job = connection.recv_bytes(), None
        while True:
            packed_argument = connection.recv_bytes()
            try:
                if job is None:
                    job = unpack_job(packed_job)
                    packed_job = b""
                reply = pickle.dumps((job(pickle.loads(packed_argument)), None))
            except Exception as error:
                reply = pickle.dumps((None, _portable(error)))
            connection.send_bytes(reply)


def unpack_job(packed_job: bytes) -> Any:
    """It will use one thread, which keeps sums in one order on every run and every worker."""
    from threadpoolctl import threadpool_limits

    os.environ.update(dict.fromkeys(_THREAD_LIMITS, "1"))  # for libraries that are not yet loaded
    job = pickle.loads(packed_job)
    threadpool_limits(1)
    return job


def _portable(error: Exception) -> Exception:
    """The error with its traceback as a note. A user's own class of error may not unpickle."""
    try:
        pickle.loads(pickle.dumps(error))
    except Exception:
        error = RuntimeError(f"{type(error).__name__}: {error}")
    error.add_note(traceback.format_exc())
    return error


def collect_seldom() -> None:
    """Imports and corpora make millions of lasting objects, which the collector keeps walking."""
    gc.freeze()
    gc.set_threshold(200_000, 20, 20)
    gc.enable()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
