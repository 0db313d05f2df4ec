"""`rst_coherence.evaluate`."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rst_coherence.api.arguments import Name, TableLike, named_columns, one_or_many, require_folder
from rst_coherence.compute.devices import Device
from rst_coherence.errors import InputError
from rst_coherence.evaluation.rated_table import TableChoices, read_rated
from rst_coherence.evaluation.results import Comparison
from rst_coherence.report import measured as wording
from rst_coherence.scoring.measuring import Measured, measure
from rst_coherence.scoring.scorer import GENERAL
from rst_coherence.scoring.tallies import ScoringChoices
from rst_coherence.text.reading import Markup, Paragraphs, Reading

if TYPE_CHECKING:
    from pandas import DataFrame


class Evaluation:
    """`metrics` and `intervals` are by scorer, then by metric. It draws itself in a notebook."""

    def __init__(self, measured: Measured) -> None:
        self._measured, content = measured, wording.as_dictionary(measured)
        self.metrics: dict[str, dict[str, float | None]] = content["metrics"]
        self.intervals: dict[str, dict[str, tuple[float, float]]] = content.get("intervals", {})
        self.comparisons: list[Comparison] = measured.study.comparisons if measured.study else []
        self.notes: list[str] = content["notes"]

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return wording.as_dictionary(self._measured)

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
            for scorer, results in self._measured.probes.items()
            for probe, result in results.items()
        ]
        return DataFrame(rows, columns=["scorer", "metric", "value", "low", "high"])

    def write(self, folder: Name) -> Path:
        """What `--out` writes. Returns the page."""
        return wording.write_measured(require_folder(folder), self._measured)

    def print(self) -> None:
        wording.print_measured(self._measured)

    def __repr__(self) -> str:
        return f"<Evaluation of {list(self.metrics or self._measured.probes)}>"

    def _repr_html_(self) -> str:
        return wording.findings(self._measured).to_html()


def evaluate(
    table: TableLike,
    *,
    model: Name | Iterable[Name] | None = None,
    predictions: str | Iterable[str] | None = None,
    rating_column: str | Iterable[str] | None = None,
    classes: Iterable[str] | None = None,
    group_column: str | None = None,
    system_column: str | None = None,
    text_column: str | None = None,
    id_column: str | None = None,
    rows_are_raters: bool = False,
    probes: bool = False,
    probe_texts: int = 100,
    paragraphs: Paragraphs | None = None,
    markup: Markup | None = None,
    device: Device = "cpu",
    trust_code: bool = False,
    encoding: str = "utf-8",
) -> Evaluation:
    """Measure scorers against people's ratings. The arguments are the command's options."""
    scoring = ScoringChoices(Reading(paragraphs, markup), device, trust_code)
    models, columns = one_or_many(model), one_or_many(predictions)
    if not models and (probes or not columns):
        models = [GENERAL]
    choices = TableChoices(
        named_columns(id=id_column, text=text_column, group=group_column, system=system_column),
        ratings=one_or_many(rating_column),
        predictions=columns,
        classes=one_or_many(classes),
        rows_are_raters=rows_are_raters,
        encoding=encoding,
    )
    if len(choices.classes) not in (0, *range(2, 11)):
        raise InputError("Give from 2 to 10 classes, from worst to best.")
    rated = read_rated(table, choices)
    if rated.kind == "unrated" and (columns or not probes):
        raise InputError(
            f"{rated.about.name} has no column score, rating or label. Name its ratings with "
            "--rating-column, or test models on its texts alone with --probes. To compare systems "
            "without ratings, use compare."
        )
    return Evaluation(measure(rated, models, columns, probe_texts if probes else 0, scoring))
