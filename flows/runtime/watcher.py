"""Waits for DVC to end, then ends its parent run.

`python -m flows.runtime.watcher NAME PID FOLDER ARGUMENT...`, where the last three are DVC's.
"""

import gc
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path
from uuid import UUID

import psutil
from filelock import FileLock

from flows.runtime.leases import lease, leases, recorded_run
from flows.runtime.parent import Parent
from flows.runtime.verdict import Verdict, judge
from rst_coherence.compute.processes import has_ended

_POLL_SECONDS = 0.1


def watch(parent: Parent, pid: int, folder: Path, arguments: list[str]) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # DVC gets it too, and that has to be recorded
    with lease(parent.note):
        last_seen = time.time()
        with suppress(psutil.NoSuchProcess):
            dvc = psutil.Process(pid)
            while not has_ended(dvc):
                last_seen = time.time()
                time.sleep(_POLL_SECONDS)
        with FileLock(parent.stage_lock):  # a stage may still be clearing up
            if run := recorded_run(parent.note):
                gc.disable()  # only imports are left
                _end_run(run, judge(parent.outcomes(), pid, folder, arguments, last_seen))
        parent.journal.unlink(missing_ok=True)
        parent.stage_lock.unlink(missing_ok=True)


def _end_run(run: UUID, verdict: Verdict) -> None:
    from prefect import states

    from flows.runtime.client import prefect_client
    from flows.runtime.crashes import mark_crashed

    with prefect_client() as client:
        mark_crashed(client, leases()[1])  # first, so that no stage outlasts its parent
        state = getattr(states, verdict.state)(message=verdict.message)
        client.set_flow_run_state(run, state, force=True)


if __name__ == "__main__":
    watch(Parent(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3]), sys.argv[4:])
    gc.freeze()  # or Python would collect on its way out
