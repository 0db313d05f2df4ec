"""The run of the study flow that a stage belongs beneath.

`rst-coherence run` passes its id down. DVC itself has no hook at a command's start or end, so under
a plain `dvc repro` the first stage starts a follower, whose lease is named for DVC's process.
"""

import os
import subprocess
import time
from datetime import datetime
from pathlib import Path
from uuid import UUID

import psutil

from flows.runtime.home import HOME, start_detached
from flows.runtime.leases import LEASES, recorded_run
from rst_coherence.compute.processes import dvc_process
from rst_coherence.errors import UnavailableError
from rst_coherence.settings.load import load_settings

PARENT_VARIABLE = "RST_COHERENCE_PARENT_RUN"
_LOG = HOME / "follower.log"


def parent_run() -> UUID | None:
    if given := os.environ.get(PARENT_VARIABLE):
        return UUID(given)
    dvc = dvc_process()
    return recorded_run(LEASES / f"{lease_name(dvc)}.run") if dvc else None


def start_parent_run() -> UUID | None:
    """None outside DVC's commands: the end of a program that calls DVC is not the run's end."""
    dvc = dvc_process()
    words = {Path(word).stem for word in dvc.cmdline()} if dvc else set()
    if not dvc or "dvc" not in words or words.isdisjoint({"repro", "exp", "experiments"}):
        return None
    follower = start_detached(_LOG, "flows", "follow", str(dvc.pid), run_name())
    while not (run := parent_run()):
        if follower.poll() is not None:
            raise UnavailableError(f"The study's run could not be started. See {_LOG}.")
        time.sleep(0.05)
    return run


def lease_name(dvc: psutil.Process) -> str:
    # Ids are used again. The time counts from boot, since the clock may be set during a run.
    return f"dvc-{dvc.pid}-{round(100 * (dvc.create_time() - psutil.boot_time()))}"


def run_name() -> str:
    command = ["git", "rev-parse", "--short", os.environ.get("DVC_EXP_BASELINE_REV", "HEAD")]
    parts = (
        f"{datetime.now():%Y-%m-%d %H:%M:%S}",
        Path(load_settings().corpus.path).stem,
        subprocess.run(command, capture_output=True, text=True).stdout.strip(),
        os.environ.get("DVC_EXP_NAME"),
    )
    return " · ".join(filter(None, parts))
