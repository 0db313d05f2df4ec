"""Running a stage function inside a flow, and showing how it went."""

import re
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from prefect.artifacts import TableArtifact, create_markdown_artifact
from prefect.runtime import flow_run
from prefect.states import Failed, State

from flows.runtime.params import stage_settings
from flows.runtime.parent import parent_run
from pipeline.paths import Paths
from rst_coherence.compute.exits import EXPECTED_ERRORS, explain, handle_sigterm

_QUOTED = re.compile(r"""(?<=\s)(['"]).*\1|(?s:\(its columns: .*\))""")


def without_cells(message: str) -> str:
    """A quoted cell may hold corpus text, which must not reach the server."""
    return _QUOTED.sub("(...)", message)


def artifact_key(kind: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", f"{flow_run.name}-{kind}".lower())


def run_stage(stage: Callable[..., Mapping[str, Any]], *arguments: Any) -> State[Any] | None:
    """Calls `stage(settings, paths, *arguments)`, which returns a few figures and any warnings."""
    handle_sigterm()  # Prefect's handler would let a second SIGTERM break off the clearing up
    try:
        figures = dict(stage(stage_settings(), Paths(), *arguments))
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
        post_table(rows, artifact_key("result"), None)
    return None


def post_table(
    records: Sequence[Mapping[str, Any]], key: str, description: str | None, on_parent: bool = False
) -> None:
    """Shows a table on this stage's run, or on its parent if it has one.

    A key may hold only a-z, digits and dashes. Nothing posted may quote the corpus.
    """
    table, run = [dict(record) for record in records], parent_run() if on_parent else None
    TableArtifact(table=table, key=key, description=description, flow_run_id=run).create()


def _post_lines(kind: str, lines: list[str]) -> None:
    # Indented, so that Markdown shows users' names as they are.
    create_markdown_artifact("\n".join(f"    {line}" for line in lines), artifact_key(kind))
