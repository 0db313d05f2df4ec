"""Units done and time left, in the terminal and in the Prefect UI."""

import threading
import time
from datetime import timedelta
from typing import Any, Self

from prefect.artifacts import create_progress_artifact, update_progress_artifact
from prefect.logging import get_run_logger
from rich.console import Console
from rich.progress import BarColumn, TextColumn
from rich.progress import Progress as Bars

from flows.runtime.stage import artifact_key

_SECONDS_PER_LOG_LINE = 20
_RELOAD = "Reload the page to update this. The Logs tab updates by itself."


class Progress:
    """Any thread may `advance`; the flow's own thread calls `show`."""

    def __init__(self, noun: str, done: int, total: int) -> None:
        self._noun, self._done, self._cached, self._total = noun, done, done, total
        self._started = self._logged = time.monotonic()
        self._lock, self._shown = threading.Lock(), ""
        self._console = Console(stderr=True, highlight=False)
        columns = BarColumn(), TextColumn("{task.description}")
        self._bars = Bars(*columns, console=self._console, disable=not self._console.is_terminal)
        self._bar = self._bars.add_task(self._text(), total=total, completed=done)
        self._artifact: Any = create_progress_artifact(
            100 * done / total, artifact_key("progress"), self._description()
        )

    def __enter__(self) -> Self:
        if self._console.is_terminal:
            self._bars.live.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._bars.live.stop()

    def advance(self, units: int) -> None:
        with self._lock:
            self._done += units

    def show(self) -> None:
        text, now = self._text(), time.monotonic()
        if text == self._shown:
            return
        self._shown = text
        self._bars.update(self._bar, completed=self._done, description=text)
        update_progress_artifact(
            self._artifact, 100 * self._done / self._total, self._description()
        )
        is_due = now - self._logged > _SECONDS_PER_LOG_LINE
        if is_due or self._done == self._total:
            self._logged = now
            get_run_logger().info(text)
        if is_due and not self._console.is_terminal:
            self._console.print(text)

    def _description(self) -> str:
        return self._text() if self._done == self._total else f"{self._text()}. {_RELOAD}"

    def _text(self) -> str:
        text = f"{self._done:,} of {self._total:,} {self._noun} done"
        if self._cached < self._done < self._total:
            rate = (time.monotonic() - self._started) / (self._done - self._cached)
            text += f", {timedelta(seconds=round(rate * (self._total - self._done)))} left"
        return text + (f" ({self._cached:,} from the cache)" if self._cached else "")
