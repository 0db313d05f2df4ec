"""`rst_coherence.compare`."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rst_coherence.api.arguments import Name, TableLike, named_columns, one_or_many, require_folder
from rst_coherence.compute.devices import Device
from rst_coherence.errors import InputError
from rst_coherence.evaluation.generators import SystemTest
from rst_coherence.evaluation.outputs import named_by_file, read_lines, read_outputs
from rst_coherence.evaluation.source import Source
from rst_coherence.report import compared as wording
from rst_coherence.scoring.comparing import Compared, SystemResult, compare_outputs
from rst_coherence.scoring.scorer import GENERAL
from rst_coherence.scoring.tallies import ScoringChoices, TableScorer
from rst_coherence.text.reading import Markup, Paragraphs, Reading

if TYPE_CHECKING:
    from pandas import DataFrame


class SystemComparison:
    """`systems` come best first, and `errors` name the texts that were left out.

    It draws itself in a notebook.
    """

    def __init__(self, compared: Compared) -> None:
        self._compared = compared
        self.systems: dict[str, SystemResult] = compared.systems
        self.comparisons: list[SystemTest] = compared.comparisons
        self.conclusion: str = wording.conclusion(compared)
        self.cautions: list[str] = list(wording.cautions(compared))
        self.errors: list[str] = compared.errors

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {
            "version": 1,
            "scorer": self._compared.scorer,
            "signature": self._compared.signature,
            "paired_by": self._compared.paired_by,
            "systems": {name: asdict(system) for name, system in self.systems.items()},
            "comparisons": [asdict(test) for test in self.comparisons],
            "conclusion": self.conclusion,
            "cautions": self.cautions,
            "errors": self.errors,
        }

    def to_frame(self) -> "DataFrame":
        """A row for each system."""
        from pandas import DataFrame

        return DataFrame(wording.system_records(self._compared))

    def write(self, folder: Name) -> Path:
        """What `--out` writes. Returns the page."""
        return wording.write_compared(require_folder(folder), self._compared)

    def print(self) -> None:
        wording.print_compared(self._compared)

    def __repr__(self) -> str:
        return f"<SystemComparison: {self.conclusion!r}>"

    def _repr_html_(self) -> str:
        return wording.findings(self._compared, with_texts=False).to_html()


def compare(
    tables: "TableLike | Sequence[TableLike] | Mapping[str, TableLike]",
    *,
    model: Name | Sequence[Name] | None = None,
    predictions: str | Sequence[str] | None = None,
    system_column: str | None = None,
    group_column: str | None = None,
    text_column: str | None = None,
    id_column: str | None = None,
    lines: bool = False,
    paragraphs: Paragraphs | None = None,
    markup: Markup | None = None,
    device: Device = "cpu",
    trust_code: bool = False,
    encoding: str = "utf-8",
) -> SystemComparison:
    """Say which system writes most coherently. The arguments are the command's options.

    `tables` is one with a column of systems, a list of files, or a dictionary by system.
    """
    scoring = ScoringChoices(Reading(paragraphs, markup), device, trust_code)
    models, columns = one_or_many(model), one_or_many(predictions)
    if len(models) + len(columns) > 1:
        raise InputError("Systems are compared by one scorer: give one --model or --predictions.")
    named = named_columns(id=id_column, text=text_column, group=group_column, system=system_column)
    if lines and (named or columns):
        raise InputError("--lines reads files that have no columns, so none can be named.")
    sources = _sources(tables, encoding)
    if columns:
        outputs = read_outputs(sources, named, columns[0])
        return SystemComparison(compare_outputs(outputs, columns[0], None))
    outputs = read_lines(sources) if lines else read_outputs(sources, named, None)
    name = models[0] if models else GENERAL
    return SystemComparison(compare_outputs(outputs, name, TableScorer(name, scoring)))


def _sources(tables: object, encoding: str) -> dict[str, Source]:
    if isinstance(tables, Mapping | list | tuple) and not tables:
        raise InputError("There are no tables to compare.")
    if isinstance(tables, Mapping):
        return {
            str(name): Source.of(table, encoding, f"the data frame {name}")
            for name, table in tables.items()
        }
    if not isinstance(tables, list | tuple):
        return named_by_file([Source.of(tables, encoding)])
    return named_by_file(
        [Source.of(table, encoding, f"data frame {n}") for n, table in enumerate(tables, 1)]
    )
