"""Showing how a stage went, in the terminal and in Prefect. Nothing posted may quote the corpus."""

import logging
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache, wraps
from typing import Any

import httpx
from prefect import State, get_run_logger
from prefect.artifacts import TableArtifact, create_markdown_artifact
from prefect.logging.loggers import flow_run_logger
from prefect.runtime import flow_run
from prefect.states import Failed

from flows.runtime.parent import parent_run
from rst_coherence.compute.exits import EXPECTED_ERRORS, explain, handle_signals
from rst_coherence.settings.load import load_settings

stage_settings = cache(load_settings)
_QUOTED = re.compile(r"""(?<=\s)(['"]).*\1|(?s:\(its columns: .*\))""")


def reported(stage: Callable[..., None]) -> Callable[..., Any]:
    """An expected error is printed whole, and fails the flow without the cells that it quotes."""

    @wraps(stage)
    def run(*arguments: Any, **keywords: Any) -> State | None:
        handle_signals()  # Prefect's handler would let a second SIGTERM break off the clearing up
        log("Started.")
        try:
            stage(*arguments, **keywords)
        except EXPECTED_ERRORS as error:
            print(f"Error: {explain(error)}", file=sys.stderr)
            message = without_cells(explain(error))
            _post_lines("failure", message.split("\n"), logging.ERROR)
            return Failed(message=message)
        return None

    return run


def without_cells(message: str) -> str:
    return _QUOTED.sub("(...)", message)


def show(outcome: Mapping[str, Any]) -> None:
    """A stage's few figures, which may be in groups, and any `warnings`."""
    shown: dict[str, str] = {}
    for name, value in outcome.items():
        if name == "warnings":
            warn(*value)
        elif isinstance(value, Mapping):
            shown |= {f"{name}: {key}": str(count) for key, count in value.items()}
        else:
            shown[name] = f"{value:.1f}" if isinstance(value, float) else str(value)
    line = ", ".join(f"{name} {value}" for name, value in shown.items())
    log(f"Done. {line}")
    if shown:
        print(line)
        post_table([{"figure": k, "value": v} for k, v in shown.items()], artifact_key("result"))


def warn(*warnings: str) -> None:
    if warnings:
        print(*(f"Warning: {warning}" for warning in warnings), sep="\n", file=sys.stderr)
        _post_lines("warnings", warnings, logging.WARNING)


def log(text: str, level: int = logging.INFO) -> None:
    """To the Logs tab of this run, and of the study's."""
    get_run_logger().log(level, text)
    if parent := parent_run():
        flow_run_logger(flow_run_id=parent).log(level, f"{flow_run.name}: {text}")


def post_table(
    table: list[dict[str, Any]], key: str, description: str | None = None, on_parent: bool = False
) -> None:
    run = parent_run() if on_parent else None
    with suppress(httpx.HTTPError):
        TableArtifact(table=table, key=key, description=description, flow_run_id=run).create()


def artifact_key(kind: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", f"{flow_run.name}-{kind}".lower())


def _post_lines(kind: str, lines: Sequence[str], level: int) -> None:
    log("\n".join(lines), level)
    with suppress(httpx.HTTPError):
        # Indented, so that Markdown shows users' names as they are.
        create_markdown_artifact("\n".join(f"    {line}" for line in lines), artifact_key(kind))
