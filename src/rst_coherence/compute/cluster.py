"""A pool of Dask workers. They need the library, and none of the submitter's files."""

import logging
import pickle
import threading
import uuid
import warnings
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import cache
from typing import Any

from rst_coherence.compute.workers import unpack_job
from rst_coherence.errors import UnavailableError
from rst_coherence.storage.cache import fingerprint
from rst_coherence.storage.code import reach
from rst_coherence.storage.template import LIBRARY_ROOT

_CONNECT_SECONDS = 10
_unpacked_jobs: dict[tuple[str, int], Any] = {}  # on a worker, by token and thread


class ClusterPool:
    """Like the local pool, but any number of threads may call `run`: Dask queues their work."""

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
            self._client.run(_library_fingerprint)
        except (OSError, ValueError, ImportError) as error:
            raise self._unavailable(error) from None
        with warnings.catch_warnings(action="ignore"):
            # Large, but unlike scattered data it survives the loss of the workers that hold it.
            self._job = self._client.submit(bytes, pickle.dumps(job), key=f"job-{self._token}")
        self._library = _library_fingerprint()

    def run(self, argument: Any) -> Any:
        from distributed import KilledWorker

        try:
            call = (_run_job, self._token, self._library, self._job, argument)
            return self._client.submit(*call, pure=False).result()
        except ModuleNotFoundError as error:
            raise UnavailableError(
                f"A Dask worker cannot import {error.name}. Install it there, or put a copy of "
                "the workspace's root folder on the worker's PYTHONPATH, and restart it."
            ) from None
        except (OSError, CancelledError, KilledWorker) as error:
            raise self._unavailable(error) from None

    def has_workers(self) -> bool:
        return bool(self._client.nthreads())

    def close(self) -> None:
        with suppress(Exception):  # the cluster may be what failed
            self._client.run(_release_job, self._token, callback_timeout=_CONNECT_SECONDS)
        self._client.close(timeout=_CONNECT_SECONDS)

    def _unavailable(self, cause: object) -> UnavailableError:
        return UnavailableError(
            f"The Dask cluster at {self._address} cannot be used ({cause}). Start its scheduler "
            "and workers with rst-coherence installed, or set compute.scheduler to null. "
            "Finished work is kept."
        )


@cache
def _library_fingerprint() -> str:
    """Of all that a job can run. The rest, such as the report, may differ on a worker."""
    paths = [LIBRARY_ROOT / "evaluation/runs.py"]
    for layer in ("features", "parsers", "models"):
        paths += (LIBRARY_ROOT / layer).rglob("*.py")
    parts = (path.relative_to(LIBRARY_ROOT.parent).with_suffix("").parts for path in paths)
    return fingerprint(reach(*map(".".join, parts)).hashes)


def _run_job(token: str, library: str, job: bytes, argument: Any) -> Any:
    """A job is unpacked once per thread, so that it keeps its model or container between calls."""
    if library != _library_fingerprint():
        raise UnavailableError(
            "A Dask worker has other rst_coherence code than this workspace. Give it a copy of "
            "the workspace's src folder on PYTHONPATH, and restart it."
        )
    key = token, threading.get_ident()
    if key not in _unpacked_jobs:
        _unpacked_jobs[key] = unpack_job(job)
    return _unpacked_jobs[key](argument)


def _release_job(token: str) -> None:
    for key in [key for key in _unpacked_jobs if key[0] == token]:
        if close := getattr(_unpacked_jobs.pop(key), "close", None):
            close()
