"""Units done and time left, in the terminal and in the Prefect UI."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import copy_context
from datetime import timedelta
from functools import partial
from typing import Any

from prefect.artifacts import create_progress_artifact, update_progress_artifact
from rich.console import Console
from rich.progress import BarColumn, Progress, Task, TextColumn

from flows.runtime.stage import artifact_key, log
from pipeline.work import Work

_SECONDS_PER_UPDATE, _SECONDS_PER_LOG_LINE = 2, 20
_RELOAD = ". Reload the page to update this. The Logs tab updates by itself."


@contextmanager
def progress_of(work: Work, has_workers: Callable[[], bool]) -> Iterator[Callable[[int], None]]:
    """Yields a function that counts units as done. A thread of its own talks to the server."""
    console, ended = Console(stderr=True, highlight=False), threading.Event()
    columns = BarColumn(), TextColumn("{task.description}")
    bars = Progress(*columns, console=console, disable=not console.is_terminal)
    bar = bars.add_task("", total=work.already_done + len(work.units), completed=work.already_done)
    (task,) = bars.tasks

    def report() -> None:
        artifact: Any = None
        logged, is_last = time.monotonic(), False
        while not is_last:
            is_last, text = ended.wait(_SECONDS_PER_UPDATE), _describe(task, work)
            with suppress(Exception):  # no fault of the server's may fail the work
                if not (is_last or has_workers()):
                    text += ", waiting for a Dask worker"
                bars.update(bar, description=text)
                if is_last or time.monotonic() - logged > _SECONDS_PER_LOG_LINE:
                    logged = time.monotonic()
                    log(text)
                    if not (is_last or console.is_terminal):
                        console.print(text)
                note = "" if is_last else _RELOAD
                artifact = artifact or create_progress_artifact(0, artifact_key("progress"))
                update_progress_artifact(artifact, task.percentage, text + note)

    reporter = threading.Thread(target=copy_context().run, args=(report,), daemon=True)
    reporter.start()
    bars.start()
    try:
        yield partial(bars.advance, bar)
    finally:
        ended.set()
        reporter.join(2 * _SECONDS_PER_UPDATE)
        bars.live.stop()


def _describe(task: Task, work: Work) -> str:
    text = f"{task.completed:,} of {task.total:,} {work.noun} done"
    if task.remaining and (done_now := task.completed - work.already_done):
        seconds = (task.elapsed or 0) / done_now * task.remaining
        text += f", {timedelta(seconds=round(seconds))} left"
    return text + (f" ({work.already_done:,} from the cache)" if work.already_done else "")
