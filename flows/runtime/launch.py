"""Starting a stage's flow from the command line, under its DVC command's run if there is one."""

import gc
import os
import sys
from contextlib import nullcontext
from importlib import import_module
from pathlib import Path
from typing import Any

from flows.runtime.connection import choose_server, ui_address, wait_for_server
from flows.runtime.head_start import give_head_start
from flows.runtime.leases import lease, record_run, recorded_run
from flows.runtime.params import stage_settings
from flows.runtime.parent import Parent, join_parent
from rst_coherence.compute.workers import collect_seldom
from rst_coherence.errors import UnavailableError


def launch(module: str, *arguments: str) -> None:
    settings = stage_settings()  # a mistyped key should not wait for a server
    give_head_start(settings, module, *arguments)
    name = os.environ.get("DVC_STAGE") or module
    with lease() as note:
        api = choose_server()
        parent = join_parent()
        with parent.running(name) if parent else nullcontext():
            flow = getattr(import_module(f"flows.{module}"), module)  # while the server starts
            wait_for_server(api)
            if not _run(flow, name, arguments, parent, note, api):
                sys.exit(1)
    gc.freeze()  # or Python would spend a second collecting on its way out


def _run(
    flow: Any, name: str, arguments: tuple[str, ...], parent: Parent | None, note: Path, api: str
) -> bool:
    import httpx
    from prefect import Task
    from prefect.flow_engine import run_flow
    from prefect.utilities.callables import get_call_parameters

    from flows.runtime.client import prefect_client

    collect_seldom()
    parameters = get_call_parameters(flow.fn, arguments, {})
    try:
        with prefect_client() as client:
            parent_task = None
            if parent:
                if not (parent_run := recorded_run(parent.note)):
                    parent_run = parent.create_run(client, stage_settings().corpus.path)
                    print(f"Watch it at {ui_address(api)}/runs/flow-run/{parent_run}", flush=True)
                task: Any = Task(flow.fn, name=name)
                parent_task = client.create_task_run(task, parent_run, name, name=name).id
            run = client.create_flow_run(flow, name, parameters, parent_task_run_id=parent_task)
            record_run(note, run.id)
            state: Any = run_flow(flow, run, parameters, return_type="state")
    except httpx.HTTPError as error:
        raise UnavailableError(
            f"The Prefect server at {api} failed ({error}). Check it and the disk's free space, "
            "and run again: finished work is kept."
        ) from None
    outcome = state.result(raise_on_failure=False)
    if state.data and isinstance(outcome, Exception):
        raise outcome
    return bool(state.is_completed())
