"""`rst-coherence evaluate` and `rst-coherence compare`."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rst_coherence.cli.inputs import (
    DeviceOption,
    Encoding,
    MarkupOption,
    ParagraphOption,
    TrustCode,
    chosen_device,
)
from rst_coherence.errors import printable
from rst_coherence.text.reading import Reading

if TYPE_CHECKING:
    from rst_coherence.api.comparing import SystemComparison
    from rst_coherence.api.evaluating import Evaluation

_MODELS = "general, general-1, an exported model's folder, or llm:NAME."
GroupColumn = Annotated[str | None, typer.Option(help="The prompt or source that texts share.")]
SystemColumn = Annotated[str | None, typer.Option(help="What wrote each text.")]
TextColumn = Annotated[str | None, typer.Option(help="The texts.")]
IdColumn = Annotated[str | None, typer.Option(help="The texts' ids.")]
OutFolder = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Write a page and tables here.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def _repeatable(name: str, metavar: str, help: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(
        name, metavar=metavar, help=f"{help} Repeatable."
    )
    return option


def evaluate(
    table: Annotated[Path, typer.Argument(help="Rated texts, or pairs of `better` and `worse`.")],
    models: Annotated[list[str] | None, _repeatable("--model", "MODEL", _MODELS)] = None,
    predictions: Annotated[
        list[str] | None, _repeatable("--predictions", "COLUMN", "Another system's scores.")
    ] = None,
    ratings: Annotated[
        list[str] | None, _repeatable("--rating-column", "COLUMN", "The ratings, or one rater's.")
    ] = None,
    classes: Annotated[
        list[str] | None, _repeatable("--class", "NAME", "A rating in words, from worst to best.")
    ] = None,
    group_column: GroupColumn = None,
    system_column: SystemColumn = None,
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    rows_are_raters: Annotated[
        bool, typer.Option("--rows-are-raters", help="Average the rows of each text.")
    ] = False,
    probes: Annotated[
        bool, typer.Option("--probes", help="Also test each model on damaged texts.")
    ] = False,
    probe_texts: Annotated[int, typer.Option(min=2, help="How many texts to damage.")] = 100,
    paragraphs: ParagraphOption = None,
    markup: MarkupOption = None,
    out: OutFolder = None,
    as_json: AsJson = False,
    device: DeviceOption = None,
    trust_code: TrustCode = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Measure scorers against people's ratings."""
    from rst_coherence.api import evaluating
    from rst_coherence.api.arguments import require_folder

    if out:
        require_folder(out)
    if not models and (probes or not predictions):
        print("Note: measuring the shipped scorer, general.", file=sys.stderr)
    result = evaluating.evaluate(
        table,
        model=models,
        predictions=predictions,
        rating_column=ratings,
        classes=classes,
        group_column=group_column,
        system_column=system_column,
        text_column=text_column,
        id_column=id_column,
        rows_are_raters=rows_are_raters,
        probes=probes,
        probe_texts=probe_texts,
        **asdict(Reading(paragraphs, markup)),
        device=chosen_device(device),
        trust_code=trust_code,
        encoding=encoding,
    )
    _show(result, as_json, out)


def compare(
    tables: Annotated[
        list[Path],
        typer.Argument(
            metavar="TABLE...", help="One with a column of systems, or one for each system."
        ),
    ],
    models: Annotated[
        list[str] | None,
        typer.Option("--model", metavar="MODEL", help=_MODELS, show_default="general"),
    ] = None,
    predictions: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="Scores to use instead; higher is more coherent."),
    ] = None,
    system_column: SystemColumn = None,
    group_column: GroupColumn = None,
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    lines: Annotated[
        bool, typer.Option("--lines", help="Each file has a text on each line, in the same order.")
    ] = False,
    paragraphs: ParagraphOption = None,
    markup: MarkupOption = None,
    out: OutFolder = None,
    as_json: AsJson = False,
    device: DeviceOption = None,
    trust_code: TrustCode = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Say which system writes most coherently, with no ratings."""
    from rst_coherence.api import comparing
    from rst_coherence.api.arguments import require_folder

    if out:
        require_folder(out)
    result = comparing.compare(
        tables,
        model=models,
        predictions=predictions,
        system_column=system_column,
        group_column=group_column,
        text_column=text_column,
        id_column=id_column,
        lines=lines,
        **asdict(Reading(paragraphs, markup)),
        device=chosen_device(device),
        trust_code=trust_code,
        encoding=encoding,
    )
    for error in result.errors:
        print(f"Error: {printable(error)}", file=sys.stderr)
    _show(result, as_json, out)
    raise typer.Exit(bool(result.errors))


def _show(result: "Evaluation | SystemComparison", as_json: bool, out: Path | None) -> None:
    if as_json:
        print(json.dumps(result.to_dict(), indent=2, allow_nan=False))
    else:
        result.print()
    if out:
        print(f"Written: {result.write(out)}", file=sys.stderr)
