"""A locked note for each process that is using Prefect, naming its flow run.

The system unlocks it however the process ends, which is how an idle server knows to stop, and how
a killed run is found and marked Crashed.
"""

import json
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from uuid import UUID, uuid4

from filelock import FileLock, Timeout

from flows.runtime.home import HOME

START_LOCK = HOME / "start.lock"
LEASES = HOME / "leases"
_NO_RUN = str(UUID(int=0))


@contextmanager
def lease(note: Path | None = None) -> Iterator[Path]:
    LEASES.mkdir(parents=True, exist_ok=True)
    note = note or LEASES / f"{uuid4().hex}.run"
    with FileLock(note.with_suffix(".lock")):
        note.write_text(_NO_RUN)  # takes its space now, before there is a run to lose
        yield note
        note.unlink()  # after an error it stays, so that the run's state is checked
    note.with_suffix(".lock").unlink(missing_ok=True)


def record_run(note: Path, run: UUID) -> None:
    with note.open("r+") as stream:
        stream.write(str(run))


def recorded_run(note: Path) -> UUID | None:
    text = note.read_text()
    return UUID(text) if len(text) == len(_NO_RUN) and text != _NO_RUN else None


def leases() -> tuple[set[Path], set[Path]]:
    """Those that are held, and those that were abandoned."""
    held, abandoned = set(), set()
    for note in LEASES.glob("*.run"):
        try:
            with FileLock(note.with_suffix(".lock"), timeout=0):
                abandoned.add(note)
        except Timeout:
            held.add(note)
    return held, abandoned


def request(api: str, path: str, body: Any = None) -> Any:
    """A plain call to the workspace's own server, with no proxy and without importing Prefect."""
    data = None if body is None else json.dumps(body).encode()
    call = urllib.request.Request(f"{api}/{path}", data, {"Content-Type": "application/json"})
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(call, timeout=10) as response:
        return json.load(response)
