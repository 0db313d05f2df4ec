"""A locked file for each process that is using Prefect, naming its flow run.

The system unlocks it however the process ends, which is how an idle server knows to stop, and how
a killed run is found and marked Crashed.
"""

import json
import os
import urllib.request
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

HOME = Path(".rst-coherence/prefect").resolve()
START_LOCK = FileLock(HOME / "start.lock")
_LEASES = HOME / "leases"
_UNFINISHED = {"state": {"type": {"any_": ["PENDING", "RUNNING"]}}}
_CRASHED = {"state": {"type": "CRASHED", "message": "Its process was killed."}, "force": True}


@contextmanager
def lease() -> Iterator[Callable[[uuid.UUID], None]]:
    """Yields a function that notes the flow run's id."""
    _LEASES.mkdir(parents=True, exist_ok=True)
    note = _LEASES / f"{uuid.uuid4().hex}.run"

    def record(run: uuid.UUID) -> None:
        with note.open("r+") as stream:
            stream.write(str(run))

    with FileLock(note.with_suffix(".lock")):
        note.write_text(str(uuid.UUID(int=0)))  # takes its space now, before there is a run to lose
        yield record
        note.unlink()  # after an error it stays, so that the run's state is checked
    note.with_suffix(".lock").unlink(missing_ok=True)


def leases() -> tuple[set[Path], set[Path]]:
    """Those that are held, and those that were abandoned."""
    held, abandoned = set(), set()
    for note in _LEASES.glob("*.run"):
        try:
            with FileLock(note.with_suffix(".lock"), timeout=0):
                abandoned.add(note)
        except Timeout:
            held.add(note)
    return held, abandoned


def mark_crashed(api: str, notes: set[Path]) -> None:
    for note in notes:
        with suppress(OSError):  # the note stays, for another try
            if run := note.read_text():
                chosen = {"id": {"any_": [run]}}
                for kind, query in (
                    ("task_runs", {"flow_runs": chosen, "task_runs": _UNFINISHED}),
                    ("flow_runs", {"flow_runs": chosen | _UNFINISHED}),
                ):
                    for found in request(api, f"{kind}/filter", query):
                        request(api, f"{kind}/{found['id']}/set_state", _CRASHED)
            note.unlink()
            note.with_suffix(".lock").unlink()


def request(api: str, path: str, body: Any = None) -> Any:
    """A plain call to Prefect's API, for use before Prefect is imported."""
    headers = {"Content-Type": "application/json"}
    if key := os.environ.get("PREFECT_API_KEY"):
        headers["Authorization"] = f"Bearer {key}"
    data = None if body is None else json.dumps(body).encode()
    call = urllib.request.Request(f"{api.rstrip('/')}/{path}", data, headers)
    with urllib.request.build_opener().open(call, timeout=10) as response:
        return json.load(response)
