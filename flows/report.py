"""The report stage. It ends a run, so it also prints the results."""

from prefect import flow

from flows.runtime.stage import post_table, reported, show, stage_settings
from pipeline import report as stage
from pipeline.paths import Paths
from rst_coherence.evaluation.metrics import METRICS
from rst_coherence.evaluation.results import read_study
from rst_coherence.report.answer import answer
from rst_coherence.report.summary import cautions, print_rows, sources, summary_rows


@flow
@reported
def report() -> None:
    """Write the report, its tables and its figures."""
    show(stage.report(stage_settings(), Paths()))
    results = Paths().results
    study = read_study(results / "statistics.json")
    lines = summary_rows(study)
    made_by = " ".join(f"{name}: {value}." for name, value in sources(study).items())
    notes = [*answer(study), made_by, *cautions(study)]
    records = [dict(zip(lines[0], row, strict=True)) for row in lines[1:]]
    post_table(records, "results", "\n\n".join(notes), on_parent=True)
    print_rows(
        f"{METRICS[study.lead].heading}, with its 95% interval over seeds and documents", lines
    )
    print(*notes, f"Report: {(results / 'report.html').resolve()}", sep="\n")
