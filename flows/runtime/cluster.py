"""A pool of Dask workers, with the same interface as the local pool.

Prefect's tasks stay in this process and wait on the workers, which therefore need to reach only
the scheduler, and not the Prefect server.
"""

import logging
import pickle
import time
import uuid
import warnings
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any

from rst_coherence.compute.remote import library_fingerprint, release_job, run_job
from rst_coherence.errors import UnavailableError

_CONNECT_SECONDS, _NO_WORKER_SECONDS = 10, 60


class ClusterPool:
    def __init__(self, job: Callable[[Any], Any], address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise UnavailableError(
                "compute.scheduler needs the dask extra: `pip install '.[dask]'` in a checkout."
            ) from None
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        self._address, self._token = address, uuid.uuid4().hex
        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
            self._client.wait_for_workers(1, _NO_WORKER_SECONDS)
            self._client.run(library_fingerprint)
        except (OSError, ValueError, ImportError) as error:
            raise self._unavailable(error) from None
        self.size: int = sum(self._client.nthreads().values())
        with warnings.catch_warnings(action="ignore"):
            # Large, but unlike scattered data it survives the loss of the workers that hold it.
            self._job = self._client.submit(bytes, pickle.dumps(job), key=f"job-{self._token}")

    def run(self, argument: Any) -> Any:
        from distributed import KilledWorker

        call = (run_job, self._token, library_fingerprint(), self._job, argument)
        try:
            future, last_worker = self._client.submit(*call, pure=False), time.monotonic()
            # Dask itself would wait for ever for a worker to come back.
            while time.monotonic() - last_worker < _NO_WORKER_SECONDS:
                with suppress(TimeoutError):
                    return future.result(timeout=_CONNECT_SECONDS)
                if self._client.nthreads():
                    last_worker = time.monotonic()
        except ModuleNotFoundError as error:
            raise UnavailableError(
                f"A Dask worker cannot import {error.name}. Install it there, or put a copy of "
                "the workspace's root folder on the worker's PYTHONPATH, and restart it."
            ) from None
        except (OSError, CancelledError, KilledWorker) as error:
            raise self._unavailable(error) from None
        raise self._unavailable("every worker has gone")

    def close(self) -> None:
        with suppress(Exception):  # the cluster may be what failed
            self._client.run(release_job, self._token, callback_timeout=_CONNECT_SECONDS)
        self._client.close(timeout=_CONNECT_SECONDS)

    def _unavailable(self, cause: object) -> UnavailableError:
        return UnavailableError(
            f"The Dask cluster at {self._address} cannot be used ({cause}). Start its scheduler "
            "and workers with rst-coherence installed, or set compute.scheduler to null. "
            "Finished work is kept."
        )
