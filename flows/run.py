"""`dvc repro` in this environment, with the exit codes and signals of an ordinary command."""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from flows.runtime.leases import leases
from flows.runtime.parent import Parent
from rst_coherence.compute.exits import was_terminated

_WATCHER_SECONDS = 60


def run(*arguments: str) -> None:
    # Stages say `python`, which must be this environment's.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    command = [sys.executable, "-m", "dvc", "repro", *arguments]
    dvc = psutil.Popen(command, env=os.environ | {"PATH": path})
    parent = Parent.of(dvc)
    try:
        if dvc.wait():
            sys.exit(1)
    except KeyboardInterrupt:
        if was_terminated():  # Ctrl-C reaches the others by itself
            _terminate_with_stage(dvc)
        dvc.wait()
        raise
    finally:
        # A container or a batch job may end with this command, so the run's state is set first.
        deadline = time.monotonic() + _WATCHER_SECONDS
        while parent.note in leases()[0] and time.monotonic() < deadline:
            time.sleep(0.1)


def _terminate_with_stage(dvc: psutil.Process) -> None:
    with suppress(psutil.NoSuchProcess):
        for process in [dvc, *dvc.children()]:
            process.terminate()
