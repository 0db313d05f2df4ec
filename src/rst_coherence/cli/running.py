"""Commands that start the workspace's flows."""

import os
import runpy
import sys
from typing import Annotated

import typer

from rst_coherence.cli.study import require_workspace


def run(
    stages: Annotated[list[str] | None, typer.Argument(help="Stop after these stages.")] = None,
) -> None:
    """Run `dvc repro` in this environment, as the study flow."""
    _start_flows("run", *stages or [])


def serve(
    cron: Annotated[str, typer.Option(help='A schedule in UTC, such as "0 2 * * *".')] = "",
) -> None:
    """Serve the study as a Prefect deployment, to start from the UI or on a schedule."""
    _start_flows("serve", cron)


def ui() -> None:
    """Serve the Prefect UI on past and present runs."""
    _start_flows("ui")


def _start_flows(*arguments: str) -> None:
    """As `python -m flows` does, but in this process, so that signals need no passing on."""
    os.chdir(root := require_workspace())
    sys.path.insert(0, str(root))
    sys.argv[1:] = arguments
    runpy.run_module("flows", run_name="__main__")
