"""What `evaluate` found: for a terminal, as JSON, and as a page."""

from pathlib import Path
from typing import Any

from rst_coherence.errors import printable
from rst_coherence.evaluation.results import Comparison, RowResult
from rst_coherence.report.answer import answer
from rst_coherence.report.page import write_report
from rst_coherence.report.provenance import provenance
from rst_coherence.report.results import comparison_tables, probe_table, score_tables
from rst_coherence.report.summary import cautions, print_rows
from rst_coherence.report.table import Table
from rst_coherence.scoring.measuring import Measured

_ONLY_ON_THE_PAGE = ("kendall", "pearson")


def as_dictionary(measured: Measured) -> dict[str, Any]:
    content: dict[str, Any] = {"version": 1, "metrics": {}, "notes": measured.notes}
    if study := measured.study:
        agreement = study.inputs.corpus.agreement
        metrics = dict.fromkeys(
            m for row in (*study.rows.values(), *study.references.values()) for m in _cells(row)
        )
        content |= {
            "metrics": {name: _means(row, metrics) for name, row in study.rows.items()},
            "intervals": {
                name: {metric: cell.interval for metric, cell in _cells(row).items()}
                for name, row in study.rows.items()
            },
            "references": {name: _means(row, metrics) for name, row in study.references.items()},
            "comparisons": _tests(study.comparisons),
            "against_references": _tests(study.against_references),
            "systems": {name: means.model_dump() for name, means in study.systems.items()},
            "constant_groups": {name: int(r.constant_groups) for name, r in study.rows.items()},
            "scale": study.scale and study.scale.model_dump(),
            "notes": [*cautions(study), *measured.notes],
            "agreement": agreement and agreement.model_dump(),
            "leading_metric": study.lead,
            "texts": sum(study.domains.values()),
            "groups": study.groups,
        }
    for model, results in measured.probes.items():
        content.setdefault("probes", {})[model] = {k: v.model_dump() for k, v in results.items()}
    return content


def print_measured(measured: Measured) -> None:
    if study := measured.study:
        for table in score_tables(study):
            if table.name not in _ONLY_ON_THE_PAGE:
                _print_table(table)
        for table in comparison_tables(study):
            for _, effect, interval, _, corrected, verdict in table.rows:
                _say(f"{verdict.text} ({effect.text} {interval.text}, Holm p {corrected.text})")
        _say("", *answer(study), *cautions(study))
    if measured.probes:
        _print_table(table := probe_table(measured.probes))
        print(table.caption)
    for note in measured.notes:
        _say(f"Note: {note}")


def write_measured(folder: Path, measured: Measured) -> Path:
    tables = [probe_table(measured.probes)] if measured.probes else []
    if not measured.study:
        tables[0].write(folder / "tables")
        return folder / "tables"
    write_report(folder, measured.study, tables, provenance(measured.study), measured.notes)
    return folder / "report.html"


def _say(*lines: str) -> None:
    print(*map(printable, lines), sep="\n")


def _print_table(table: Table) -> None:
    print_rows(table.title, [table.header, *([cell.plain() for cell in row] for row in table.rows)])


def _tests(comparisons: list[Comparison]) -> list[dict[str, Any]]:
    return [
        test.model_dump(exclude={"group", "question", "is_about_trees"}) for test in comparisons
    ]


def _cells(row: RowResult) -> dict[str, Any]:
    return (row.cells or {}).get("average", {})


def _means(row: RowResult, metrics: dict[str, None]) -> dict[str, float | None]:
    """None where a metric is undefined, as a correlation is for a constant score."""
    return {metric: cell.mean if (cell := row.cell(metric)) else None for metric in metrics}
