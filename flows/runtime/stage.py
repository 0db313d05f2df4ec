"""Running a stage function inside a flow, and showing how it went."""

import re
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from prefect.artifacts import create_markdown_artifact, create_table_artifact
from prefect.runtime import flow_run
from prefect.states import Failed, State

from pipeline.paths import Paths
from rst_coherence.compute.exits import EXPECTED_ERRORS, explain
from rst_coherence.settings.load import load_settings

_QUOTED = re.compile(r"""(?<=\s)(['"]).*\1|(?s:\(its columns: .*\))""")


def without_cells(message: str) -> str:
    """A quoted cell may hold corpus text, which must not reach the server."""
    return _QUOTED.sub("(...)", message)


def artifact_key(kind: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", f"{flow_run.name}-{kind}".lower())


def run_stage(stage: Callable[..., Mapping[str, Any]], *arguments: Any) -> State[Any] | None:
    """Calls `stage(settings, paths, *arguments)`, which returns a few figures and any warnings."""
    try:
        figures = dict(stage(load_settings(), Paths(), *arguments))
    except EXPECTED_ERRORS as error:
        print(f"Error: {explain(error)}", file=sys.stderr)
        message = without_cells(explain(error))
        with suppress(Exception):  # the cause may also have stopped the server
            _post_lines("failure", message.split("\n"))
        return Failed(message=message)
    if warnings := figures.pop("warnings", None):
        print(*(f"Warning: {warning}" for warning in warnings), sep="\n", file=sys.stderr)
        _post_lines("warnings", warnings)
    for name, group in list(figures.items()):
        if isinstance(group, Mapping):
            figures |= {f"{name}: {key}": value for key, value in figures.pop(name).items()}
    shown = {name: f"{v:.1f}" if isinstance(v, float) else str(v) for name, v in figures.items()}
    if shown:
        print(", ".join(f"{name} {value}" for name, value in shown.items()))
        rows = [{"figure": name, "value": value} for name, value in shown.items()]
        create_table_artifact(rows, artifact_key("result"))
    return None


def _post_lines(kind: str, lines: list[str]) -> None:
    # Indented, so that Markdown shows users' names as they are.
    create_markdown_artifact("\n".join(f"    {line}" for line in lines), artifact_key(kind))
