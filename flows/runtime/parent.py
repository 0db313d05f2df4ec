"""One Prefect run for each `dvc repro` or `dvc exp run`, with its stages as subflows.

DVC has no hook at a run's start or end. So the first stage creates the run, and starts a watcher
(watcher.py) that ends it once DVC has gone. They share a lease, named for DVC's process.
"""

import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self
from uuid import UUID

import psutil
from filelock import FileLock

from flows.runtime.home import HOME, start_detached
from flows.runtime.leases import LEASES, record_run, recorded_run
from rst_coherence.compute.processes import dvc_arguments, dvc_process
from rst_coherence.errors import UnavailableError

if TYPE_CHECKING:
    from prefect.client.orchestration import SyncPrefectClient

Outcome = Literal["unfinished", "failed", "completed"]
_WATCHER_LOG = HOME / "watcher.log"


@dataclass(frozen=True)
class Parent:
    name: str

    @classmethod
    def of(cls, dvc: psutil.Process) -> Self:
        # Ids are used again. The time counts from boot, since the clock may be set during a run.
        hundredths = round(100 * (dvc.create_time() - psutil.boot_time()))
        return cls(f"dvc-{dvc.pid}-{hundredths}")

    @property
    def note(self) -> Path:
        return LEASES / f"{self.name}.run"

    @property
    def stage_lock(self) -> Path:
        """Held by whichever stage is under way."""
        return self.note.with_suffix(".stage")

    @property
    def journal(self) -> Path:
        return self.note.with_suffix(".journal")

    def outcomes(self) -> dict[str, str]:
        """The latest for each stage."""
        lines = self.journal.read_text("utf-8").splitlines()
        return {stage: outcome for outcome, _, stage in (line.partition(" ") for line in lines)}

    @contextmanager
    def running(self, stage: str) -> Iterator[None]:
        """Notes how the stage ends. If it is interrupted or killed, it stays unfinished."""
        with FileLock(self.stage_lock):
            self._write(stage, "unfinished")
            try:
                yield
            except (Exception, SystemExit):
                with suppress(OSError):  # a full disk may be the cause
                    self._write(stage, "failed")
                raise
            self._write(stage, "completed")

    def create_run(self, client: "SyncPrefectClient", corpus: str) -> UUID:
        from prefect import Flow
        from prefect.states import Running

        def study() -> None:
            """Run every stage that is out of date."""

        parts = (
            f"{datetime.now():%Y-%m-%d %H:%M}",
            Path(corpus).stem,
            _commit(),
            os.environ.get("DVC_EXP_NAME"),
        )
        run = client.create_flow_run(Flow(study), " · ".join(filter(None, parts)), state=Running())
        record_run(self.note, run.id)
        return run.id

    def _write(self, stage: str, outcome: Outcome) -> None:
        with self.journal.open("a", encoding="utf-8") as stream:
            stream.write(f"{outcome} {stage}\n")


def join_parent() -> Parent | None:
    """The parent of this stage, with its watcher started. None outside a DVC command."""
    dvc = dvc_process()
    if dvc is None or (arguments := dvc_arguments(dvc)) is None:
        return None
    parent = Parent.of(dvc)
    if not parent.note.exists():
        watcher = start_detached(
            "flows.runtime.watcher", _WATCHER_LOG, parent.name, str(dvc.pid), dvc.cwd(), *arguments
        )
        while not parent.note.exists():
            if watcher.poll() is not None:
                raise UnavailableError(f"The run's watcher did not start. See {_WATCHER_LOG}.")
            time.sleep(0.02)
    return parent


def parent_run() -> UUID | None:
    """The id of this stage's parent run, if it has one."""
    with suppress(OSError, psutil.Error):
        if dvc := dvc_process():
            return recorded_run(Parent.of(dvc).note)
    return None


def _commit() -> str:
    with suppress(OSError):
        command = ["git", "rev-parse", "--short", os.environ.get("DVC_EXP_BASELINE_REV", "HEAD")]
        done = subprocess.run(command, capture_output=True, text=True)
        return "" if done.returncode else done.stdout.strip()
    return ""
