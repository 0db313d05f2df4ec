"""Marking the runs of killed processes Crashed. Prefect would show them as Running for ever."""

from contextlib import suppress
from pathlib import Path
from uuid import UUID

import httpx
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.filters import FlowRunFilter, TaskRunFilter
from prefect.states import Crashed

from flows.runtime.leases import recorded_run

_UNFINISHED = {"state": {"type": {"any_": ["PENDING", "RUNNING"]}}}
_MESSAGE = "Its process was killed."


def mark_crashed(client: SyncPrefectClient, abandoned_notes: set[Path]) -> None:
    for note in abandoned_notes:
        with suppress(OSError, httpx.HTTPError):  # the note stays, for another try
            if run := recorded_run(note):
                _mark(client, run)
            for file in note.parent.glob(f"{note.stem}.*"):
                file.unlink()


def _mark(client: SyncPrefectClient, run: UUID) -> None:
    chosen = {"id": {"any_": [run]}}
    for task in client.read_task_runs(
        flow_run_filter=FlowRunFilter.model_validate(chosen),
        task_run_filter=TaskRunFilter.model_validate(_UNFINISHED),
    ):
        client.set_task_run_state(task.id, Crashed(message=_MESSAGE), force=True)
    if client.read_flow_runs(flow_run_filter=FlowRunFilter.model_validate(chosen | _UNFINISHED)):
        client.set_flow_run_state(run, Crashed(message=_MESSAGE), force=True)
