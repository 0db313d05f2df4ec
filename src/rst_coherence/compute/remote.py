"""What runs on a Dask worker. It needs the library, and none of the submitter's files."""

import os
import pickle
import threading
from functools import cache
from typing import Any

from threadpoolctl import threadpool_limits

from rst_coherence.errors import UnavailableError
from rst_coherence.storage.cache import fingerprint
from rst_coherence.storage.code import reach
from rst_coherence.storage.template import LIBRARY_ROOT

_jobs: dict[tuple[str, int], Any] = {}


@cache
def library_fingerprint() -> str:
    """Of all that a job can run. The rest, such as the report, may differ on a worker."""
    paths = [LIBRARY_ROOT / "evaluation/runs.py"]
    for layer in ("features", "parsers", "models"):
        paths += (LIBRARY_ROOT / layer).rglob("*.py")
    parts = (path.relative_to(LIBRARY_ROOT.parent).with_suffix("").parts for path in paths)
    return fingerprint(reach(*map(".".join, parts)).hashes)


def run_job(token: str, library: str, job: bytes, argument: Any) -> Any:
    """A job is unpacked once per thread, so that it keeps its model or container between calls."""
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
