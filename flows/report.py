"""The report stage as a flow. It ends a run, so it also prints the results."""

from typing import Any

from prefect import flow
from prefect.artifacts import create_table_artifact
from rich import box
from rich.console import Console
from rich.table import Table

from flows.runtime.stage import run_stage
from pipeline import report as stage
from pipeline.paths import Paths
from rst_coherence.evaluation.study import read_study
from rst_coherence.report.summary import cautions, sources, summary_rows


@flow
def report() -> Any:
    """Write the report, its tables and its figures."""
    if failure := run_stage(stage.report):
        return failure
    results = Paths().results
    study = read_study(results / "statistics.json")
    header, *rows = summary_rows(study)
    notes = [sources(study), *cautions(study)]
    records = [dict(zip(header, row, strict=True)) for row in rows]
    create_table_artifact(records, "results", "\n\n".join(notes))

    console = Console(markup=False, highlight=False, emoji=False)
    console.width = max(console.width, 30 + 13 * len(header))
    table = Table(title="Accuracy in percent (± 95% over seeds)", box=box.SIMPLE_HEAD)
    for index, name in enumerate(header):
        table.add_column(name, justify="right" if index else "left")
    for row in rows:
        table.add_row(*row)
    console.print(table)
    print(*notes, f"Report: {(results / 'report.html').resolve()}", sep="\n")
    return None
