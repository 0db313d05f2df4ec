"""What runs on a Dask worker. It needs the library, and none of the submitter's files."""

import os
import pickle
import threading
from functools import cache
from typing import Any

from threadpoolctl import threadpool_limits

from rst_coherence.errors import UnavailableError
from rst_coherence.storage.cache import LIBRARY_ROOT, code_fingerprint

_jobs: dict[tuple[str, int], Any] = {}
# Code that never runs on a worker may differ there.
_NOT_ON_WORKERS = ("template", "report", "statistics", "cli", "workspace", "bench", "__pycache__")


@cache
def library_fingerprint() -> str:
    folders = (path.name for path in LIBRARY_ROOT.iterdir() if path.is_dir())
    return code_fingerprint(*(name for name in folders if name not in _NOT_ON_WORKERS))


def run_job(token: str, library: str, job: bytes, argument: Any) -> Any:
    """A job is unpacked once a thread, so that it keeps its model or container between calls."""
    if library != library_fingerprint():
        raise UnavailableError(
            "A Dask worker has other rst_coherence code than this workspace. Give it a copy of "
            "the workspace's src folder on PYTHONPATH, and restart it."
        )
    key = token, threading.get_ident()
    if key not in _jobs:
        os.environ["OMP_NUM_THREADS"] = "1"
        _jobs[key] = pickle.loads(job)
        threadpool_limits(1)  # as in the local pool, so that results are the same
    return _jobs[key](argument)


def release_job(token: str) -> None:
    for key in [key for key in _jobs if key[0] == token]:
        if close := getattr(_jobs.pop(key), "close", None):
            close()
