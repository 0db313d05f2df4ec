"""Starting a flow from the command line, under a parent run if there is one."""

import gc
import os
import signal
import sys
import time
from collections.abc import Callable
from importlib import import_module
from typing import Any
from uuid import UUID

from flows.runtime.connection import connect, ui_address
from flows.runtime.head_start import give_head_start
from flows.runtime.leases import lease
from rst_coherence.compute.workers import collect_seldom
from rst_coherence.errors import UnavailableError
from rst_coherence.settings.load import load_settings

PARENT_VARIABLE = "RST_COHERENCE_PARENT_RUN"


def launch(name: str, *arguments: str) -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)
    collect_seldom()
    if name != "ui":
        settings = load_settings()  # a mistyped key should not wait for a server
        give_head_start(settings, name, *arguments)
    with lease() as record:
        api = connect()
        if name == "ui":
            print(f"Prefect UI: {ui_address(api)}/runs (Ctrl-C to stop)", flush=True)
            while True:
                time.sleep(3600)
        flow = getattr(import_module(f"flows.{name}"), name)
        if not _run(flow, arguments, record, api):
            sys.exit(1)
    gc.freeze()  # or Python would spend a second collecting on its way out


def _run(flow: Any, arguments: tuple[str, ...], record: Callable[[UUID], None], api: str) -> bool:
    import httpx
    from prefect import Task, get_client
    from prefect.exceptions import TerminationSignal
    from prefect.flow_engine import run_flow
    from prefect.utilities.callables import get_call_parameters

    name = os.environ.get("DVC_STAGE") or flow.name
    parameters = get_call_parameters(flow.fn, arguments, {})
    try:
        with get_client(sync_client=True) as client:
            parent_task = None
            if parent := os.environ.get(PARENT_VARIABLE):
                task: Any = Task(flow.fn, name=name)
                parent_task = client.create_task_run(task, UUID(parent), name, name=name).id
            run = client.create_flow_run(flow, name, parameters, parent_task_run_id=parent_task)
        record(run.id)
        state: Any = run_flow(flow, run, parameters, return_type="state")
    except httpx.HTTPError as error:
        raise UnavailableError(
            f"The Prefect server at {api} failed ({error}). Check it and the disk's free space, "
            "and run again: finished work is kept."
        ) from None
    except TerminationSignal:
        raise KeyboardInterrupt from None
    outcome = state.result(raise_on_failure=False)
    if state.data and isinstance(outcome, Exception):
        raise outcome
    return bool(state.is_completed())
