"""What `evaluate` found: for a terminal, as JSON, and as a page."""

from pathlib import Path
from typing import Any

from rst_coherence.evaluation.metrics import METRICS
from rst_coherence.evaluation.results import Comparison, VariantResult
from rst_coherence.report.answer import answer
from rst_coherence.report.findings import Findings, Plot, print_table, say
from rst_coherence.report.page import write_report
from rst_coherence.report.provenance import provenance
from rst_coherence.report.results import comparison_tables, probe_table, score_tables
from rst_coherence.report.summary import cautions
from rst_coherence.report.wording import best_first
from rst_coherence.scoring.measuring import Measured

_ONLY_ON_THE_PAGE = ("kendall", "pearson")


def as_dictionary(measured: Measured) -> dict[str, Any]:
    content: dict[str, Any] = {"version": 1, "metrics": {}, "notes": measured.notes}
    content |= {"warnings": measured.warnings, "signatures": measured.signatures}
    if study := measured.study:
        agreement = study.inputs.corpus.agreement
        metrics = dict.fromkeys(
            m
            for result in (*study.variants.values(), *study.references.values())
            for m in _cells(result)
        )
        content |= {
            "metrics": {name: _means(result, metrics) for name, result in study.variants.items()},
            "intervals": {
                name: {metric: cell.interval for metric, cell in _cells(result).items()}
                for name, result in study.variants.items()
            },
            "references": {
                name: _means(result, metrics) for name, result in study.references.items()
            },
            "comparisons": _tests(study.comparisons),
            "against_references": _tests(study.against_references),
            "systems": {name: means.model_dump() for name, means in study.systems.items()},
            "constant_groups": {name: int(r.constant_groups) for name, r in study.variants.items()},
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
                print_table(table)
        for table in comparison_tables(study):
            for _, effect, interval, _, corrected, verdict in table.rows:
                say(f"{verdict.text} ({effect.text} {interval.text}, Holm p {corrected.text})")
        say("", *answer(study), *cautions(study))
    if measured.probes:
        print_table(table := probe_table(measured.probes))
        print(table.caption)
    for note in measured.notes:
        say(f"Note: {note}")
    for signature in measured.signatures.values():
        say(f"Signature: {signature}")


def findings(measured: Measured) -> Findings:
    probes = [probe_table(measured.probes)] if measured.probes else []
    if not (study := measured.study):
        return Findings([], measured.notes, None, probes)
    lead = METRICS[study.lead]
    results = [result for _, result in best_first(study, lead)] + [*study.references.values()]
    points = [(r.title, cell.mean, cell.interval) for r in results if (cell := r.cell(lead.name))]
    return Findings(
        answer=answer(study),
        cautions=[*cautions(study), *measured.notes],
        plot=Plot(f"{lead.heading}, with its 95% interval", points) if points else None,
        tables=[t for t in score_tables(study) if t.name not in _ONLY_ON_THE_PAGE] + probes,
    )


def write_measured(folder: Path, measured: Measured) -> Path:
    tables = [probe_table(measured.probes)] if measured.probes else []
    if not measured.study:
        tables[0].write(folder / "tables")
        return folder / "tables"
    made_by = provenance(measured.study)
    if measured.signatures:
        made_by["Signatures"] = measured.signatures
    write_report(folder, measured.study, tables, made_by, measured.notes)
    return folder / "report.html"


def _tests(comparisons: list[Comparison]) -> list[dict[str, Any]]:
    return [
        test.model_dump(exclude={"group", "question", "is_about_trees"}) for test in comparisons
    ]


def _cells(result: VariantResult) -> dict[str, Any]:
    return (result.cells or {}).get("average", {})


def _means(result: VariantResult, metrics: dict[str, None]) -> dict[str, float | None]:
    """None where a metric is undefined, as a correlation is for a constant score."""
    return {metric: cell.mean if (cell := result.cell(metric)) else None for metric in metrics}
