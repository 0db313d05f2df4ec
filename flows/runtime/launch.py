"""Starting a flow from the command line, so that it is marked Crashed if its process is killed."""

import os
import sys
import time
from pathlib import Path
from typing import Any
from uuid import UUID, uuid4

from prefect import Flow, Task, get_client
from prefect.flow_engine import run_flow
from prefect.settings import PREFECT_UI_URL
from prefect.utilities.callables import get_call_parameters

from flows.runtime.connection import connected
from flows.runtime.crashes import mark_abandoned_runs
from flows.runtime.leases import lease
from flows.runtime.parent import PARENT_VARIABLE, parent_run, start_parent_run
from flows.runtime.stage import stage_settings
from rst_coherence.compute.processes import dvc_process, stop_with
from rst_coherence.workspace.inputs import keep_inputs_out_of_git


def run_stage(flow: Flow[..., Any], *arguments: str) -> None:
    dvc, parent = dvc_process(), parent_run()
    stop_with(dvc, dvc.parent() if dvc and PARENT_VARIABLE in os.environ else None)
    keep_inputs_out_of_git(stage_settings(), Path())  # preflight may have been passed over
    name, parent_task = os.environ.get("DVC_STAGE") or flow.name, None
    with connected(has_answered=bool(parent)) as client:
        if not parent and (parent := start_parent_run()):
            _announce(parent)
        if parent:
            task: Any = Task(flow.fn, name=name)
            parent_task = client.create_task_run(task, parent, uuid4().hex, name=name).id
        launch(flow, get_call_parameters(flow.fn, arguments, {}), name, parent_task)


def launch(
    flow: Flow[..., Any],
    parameters: dict[str, Any],
    name: str | None = None,
    parent_task: UUID | None = None,
    lease_name: str | None = None,
    announce: bool = False,
) -> None:
    with lease(lease_name) as note:
        client = get_client(sync_client=True)
        run = client.create_flow_run(flow, name, parameters, parent_task_run_id=parent_task)
        note.write_text(str(run.id))
        if announce:
            _announce(run.id)
        state: Any = run_flow(flow, run, parameters, return_type="state")
    if state.data and isinstance(error := state.result(raise_on_failure=False), Exception):
        raise error
    if not state.is_completed():
        sys.exit(1)


def serve_ui() -> None:
    with connected():
        print(f"Prefect UI: {PREFECT_UI_URL.value().rstrip('/')}/runs (Ctrl-C to stop)", flush=True)
        while True:
            time.sleep(1)
            mark_abandoned_runs()


def _announce(run: UUID) -> None:
    print(f"Watch it at {PREFECT_UI_URL.value().rstrip('/')}/runs/flow-run/{run}", flush=True)
