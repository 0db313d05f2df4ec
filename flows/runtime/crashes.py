"""Marking the runs of killed processes Crashed. Prefect would show them as Running for ever."""

import time
from contextlib import suppress
from typing import Any
from uuid import UUID

import httpx
from prefect import State, get_client
from prefect.client.schemas.filters import FlowRunFilter, TaskRunFilter
from prefect.states import Crashed

from flows.runtime.leases import leases, recorded_run

_UNFINISHED = {"state": {"type": {"any_": ["PENDING", "RUNNING", "SCHEDULED"]}}}
_RECORDING_SECONDS = 2  # the server records a dead run's last task events this late
_MESSAGE = "Its process was stopped."


def mark_abandoned_runs() -> None:
    abandoned = {note: recorded_run(note) for note in leases(held=False)}
    if any(abandoned.values()):
        time.sleep(_RECORDING_SECONDS)
    for note, run in abandoned.items():
        with suppress(OSError, httpx.HTTPError):  # the note stays, for another try
            if run:
                _mark_tasks(run)
                _mark_flows({"id": {"any_": [run]}})
            note.with_suffix(".lock").unlink(missing_ok=True)
            note.unlink()


def end_stages(parent: UUID | str | None) -> dict[str, State]:
    """Once DVC has gone: each stage's state, with any that it left unfinished marked Crashed."""
    mark_abandoned_runs()
    beneath = {"parent_flow_run_id": {"any_": [parent]}}
    _mark_flows(beneath)
    _mark_tasks(parent)  # that of a stage which was stopped before it had a flow run
    stages = get_client(sync_client=True).read_flow_runs(flow_run_filter=FlowRunFilter(**beneath))
    # Of a stage with several flows, one that did not complete counts.
    stages.sort(key=lambda stage: stage.state_name != "Completed")
    return {stage.name: stage.state for stage in stages if stage.state}


def _mark_flows(which: dict[str, Any]) -> None:
    client, chosen = get_client(sync_client=True), FlowRunFilter.model_validate(which | _UNFINISHED)
    for run in client.read_flow_runs(flow_run_filter=chosen):
        client.set_flow_run_state(run.id, Crashed(message=_MESSAGE), force=True)


def _mark_tasks(run: UUID | str | None) -> None:
    client = get_client(sync_client=True)
    chosen = TaskRunFilter.model_validate({"flow_run_id": {"any_": [run]}} | _UNFINISHED)
    while tasks := client.read_task_runs(task_run_filter=chosen):  # they come a page at a time
        for task in tasks:
            client.set_task_run_state(task.id, Crashed(message=_MESSAGE), force=True)
