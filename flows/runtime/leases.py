"""A locked note for each process that is using Prefect, naming its flow run.

The system unlocks it however the process ends, which is how an idle server knows to stop, and how
a killed run is found and marked Crashed.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import UUID, uuid4

from filelock import FileLock, Timeout

from flows.runtime.home import HOME

LEASES = HOME / "leases"


@contextmanager
def lease(name: str | None = None) -> Iterator[Path]:
    note = LEASES / f"{name or uuid4().hex}.run"
    with FileLock(note.with_suffix(".lock")):
        note.touch()
        yield note
        note.unlink()  # after an error it stays, so that the run's state is checked
    note.with_suffix(".lock").unlink(missing_ok=True)


def recorded_run(note: Path) -> UUID | None:
    with suppress(OSError, ValueError):
        return UUID(note.read_text())
    return None


def is_locked(lock: Path) -> bool:
    with suppress(Timeout), FileLock(lock, timeout=0):
        return False
    return True


def leases(held: bool) -> list[Path]:
    """Those that are held, or else those that were abandoned."""
    return [note for note in LEASES.glob("*.run") if is_locked(note.with_suffix(".lock")) == held]
