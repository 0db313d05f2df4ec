"""`dvc repro` as a flow, whose children are the stages that it runs."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from prefect import flow
from prefect.runtime import flow_run
from prefect.states import Failed

from flows.runtime.connection import ui_address
from flows.runtime.launch import PARENT_VARIABLE


@flow(name="study")
def run(*arguments: str) -> Any:
    """Run every stage that is out of date."""
    ui = ui_address(os.environ["PREFECT_API_URL"])
    print(f"Watch it at {ui}/runs/flow-run/{flow_run.id}", flush=True)
    # Stages say `python`, which must be this environment's.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    environment = os.environ | {PARENT_VARIABLE: str(flow_run.id), "PATH": path}
    with subprocess.Popen(
        [sys.executable, "-m", "dvc", "repro", *arguments], env=environment
    ) as dvc:
        try:
            dvc.wait()
        except KeyboardInterrupt:
            dvc.wait()  # the stage got it too, and is clearing up
            raise
    return Failed(message="A stage failed.") if dvc.returncode else None
