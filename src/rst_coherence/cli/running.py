"""Commands that start the workspace's flows."""

import signal
import subprocess
import sys
from typing import Annotated

import typer

from rst_coherence.cli.study import require_workspace


def run(
    stages: Annotated[list[str] | None, typer.Argument(help="Stop after these stages.")] = None,
) -> None:
    """Run `dvc repro` in this environment."""
    _start_flows("run", *stages or [])


def ui() -> None:
    """Serve the Prefect UI on past and present runs."""
    _start_flows("ui")


def _start_flows(*arguments: str) -> None:
    command = [sys.executable, "-m", "flows", *arguments]
    with subprocess.Popen(command, cwd=require_workspace()) as process:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # the child gets Ctrl-C too, and says so
        signal.signal(signal.SIGTERM, lambda *_: process.terminate())
    code = process.returncode
    raise typer.Exit(code if code >= 0 else 128 - code)  # a signal, numbered as a shell does
