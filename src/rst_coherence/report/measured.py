"""What `evaluate` found: for a terminal, a notebook, as JSON, and as a page."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from rst_coherence.evaluation.probes import ProbeResult
from rst_coherence.evaluation.results import Comparison, Study
from rst_coherence.evaluation.source import Name
from rst_coherence.report.answer import answer
from rst_coherence.report.chart import standings
from rst_coherence.report.findings import Findings, require_folder, say
from rst_coherence.report.page import write_report
from rst_coherence.report.provenance import provenance
from rst_coherence.report.results import comparison_tables, probe_table, score_tables
from rst_coherence.report.summary import cautions, print_rows
from rst_coherence.report.table import Table

if TYPE_CHECKING:
    from pandas import DataFrame


class Evaluation:
    """`metrics` and `intervals` are by scorer, then by metric. It draws itself in a notebook."""

    def __init__(
        self,
        study: Study | None,
        probes: dict[str, dict[str, ProbeResult]],
        warnings: dict[str, dict[str, int]],
        signatures: dict[str, str],
        notes: list[str],
    ) -> None:
        """`study` is None for unrated texts. The dictionaries are by model."""
        self._study, self._probes, self._notes = study, probes, notes
        self._warnings, self._signatures = warnings, signatures
        self._probe_tables = [probe_table(probes)] if probes else []
        self.notes = [*cautions(study), *notes] if study else notes
        self.comparisons = study.comparisons if study else []
        figures = _figures(study) if study else {}
        self.metrics: dict[str, dict[str, float | None]] = figures.get("metrics", {})
        self.intervals: dict[str, dict[str, tuple[float, float]]] = figures.get("intervals", {})

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        content: dict[str, Any] = {"version": 1, "metrics": {}, "notes": self.notes}
        content |= {"warnings": self._warnings, "signatures": self._signatures}
        content |= _figures(self._study) if self._study else {}
        for model, found in self._probes.items():
            content.setdefault("probes", {})[model] = {k: v.model_dump() for k, v in found.items()}
        return content

    def to_frame(self) -> "DataFrame":
        """A row for each scorer and metric. A probe's value is how often the original won."""
        from pandas import DataFrame

        rows = [
            (scorer, metric, value, *self.intervals[scorer].get(metric, (None, None)))
            for scorer, values in self.metrics.items()
            for metric, value in values.items()
        ]
        rows += [
            (scorer, f"probe_{probe}", result.preferred, *result.interval)
            for scorer, results in self._probes.items()
            for probe, result in results.items()
        ]
        return DataFrame(rows, columns=["scorer", "metric", "value", "low", "high"])

    def write(self, folder: Name) -> Path:
        """What `--out` writes. Returns the page, or with no ratings the folder of tables."""
        folder = require_folder(folder)
        if not self._study:
            self._probe_tables[0].write(folder / "tables")
            return folder / "tables"
        made_by = provenance(self._study)
        if self._signatures:
            made_by["Signatures"] = self._signatures
        write_report(folder, self._study, self._probe_tables, made_by, self._notes)
        return folder / "report.html"

    def print(self) -> None:
        if study := self._study:
            for table in _main_tables(study):
                print_rows(table.title, table.lines())
            for table in comparison_tables(study):
                for _, effect, interval, _, corrected, verdict in table.lines()[1:]:
                    say(f"{verdict} ({effect} {interval}, Holm p {corrected})")
            say("", *answer(study), *cautions(study))
        for table in self._probe_tables:
            print_rows(table.title, table.lines())
            say(table.caption)
        for note in self._notes:
            say(f"Note: {note}")
        for signature in self._signatures.values():
            say(f"Signature: {signature}")

    def __repr__(self) -> str:
        return f"<Evaluation of {list(self.metrics or self._probes)}>"

    def _repr_html_(self) -> str:
        if not (study := self._study):
            return Findings([], self.notes, self._probe_tables).to_html()
        chart, tables = standings(study), _main_tables(study) + self._probe_tables
        points = [(bar.title, bar.estimate.mean, bar.estimate.interval) for bar in chart.bars]
        axis = f"{chart.metric.heading}, with its 95% interval"
        return Findings(answer(study), self.notes, tables, axis, points).to_html()


def _main_tables(study: Study) -> list[Table]:
    return [table for table in score_tables(study) if table.name not in ("kendall", "pearson")]


def _figures(study: Study) -> dict[str, Any]:
    variants, references = (
        {name: (result.cells or {}).get("average", {}) for name, result in results.items()}
        for results in (study.variants, study.references)
    )
    metrics = [metric for cells in (*variants.values(), *references.values()) for metric in cells]

    def means(cells: dict[str, Any]) -> dict[str, float | None]:
        """None where a metric is undefined, as a correlation is for a constant score."""
        return {metric: cells[metric].mean if metric in cells else None for metric in metrics}

    def tests(found: list[Comparison]) -> list[dict[str, Any]]:
        return [test.model_dump(exclude={"group", "question", "is_about_trees"}) for test in found]

    agreement = study.inputs.corpus.agreement
    return {
        "metrics": {name: means(cells) for name, cells in variants.items()},
        "intervals": {
            name: {metric: cell.interval for metric, cell in cells.items()}
            for name, cells in variants.items()
        },
        "references": {name: means(cells) for name, cells in references.items()},
        "comparisons": tests(study.comparisons),
        "against_references": tests(study.against_references),
        "systems": {name: system.model_dump() for name, system in study.systems.items()},
        "constant_groups": {name: int(r.constant_groups) for name, r in study.variants.items()},
        "scale": study.scale and study.scale.model_dump(),
        "agreement": agreement and agreement.model_dump(),
        "leading_metric": study.lead,
        "texts": sum(study.domains.values()),
        "groups": study.groups,
    }
