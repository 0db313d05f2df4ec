"""`rst-coherence evaluate` and `compare`. Their options are the Python functions' arguments."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

import rst_coherence
from rst_coherence.cli import options
from rst_coherence.cli.inputs import chosen_device
from rst_coherence.errors import printable

GroupColumn = Annotated[str | None, typer.Option(help="The prompt or source that texts share.")]
SystemColumn = Annotated[str | None, typer.Option(help="What wrote each text.")]
OutFolder = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Write a page and tables here.")
]


def _repeatable(name: str, metavar: str, help: str) -> Any:
    return typer.Option(name, metavar=metavar, help=f"{help} Repeatable.")


def evaluate(
    context: typer.Context,
    table: Annotated[Path, typer.Argument(help="Rated texts, or pairs of `better` and `worse`.")],
    model: Annotated[list[str] | None, _repeatable("--model", "MODEL", options.MODELS)] = None,
    predictions: Annotated[
        list[str] | None, _repeatable("--predictions", "COLUMN", "Another system's scores.")
    ] = None,
    rating_column: Annotated[
        list[str] | None, _repeatable("--rating-column", "COLUMN", "The ratings, or one rater's.")
    ] = None,
    classes: Annotated[
        list[str] | None, _repeatable("--class", "NAME", "A rating in words, from worst to best.")
    ] = None,
    group_column: GroupColumn = None,
    system_column: SystemColumn = None,
    text_column: options.TextColumn = None,
    id_column: options.IdColumn = None,
    rows_are_raters: Annotated[
        bool, typer.Option("--rows-are-raters", help="Average the rows of each text.")
    ] = False,
    probes: Annotated[
        bool, typer.Option("--probes", help="Also test each model on damaged texts.")
    ] = False,
    probe_texts: Annotated[int, typer.Option(min=2, help="How many texts to damage.")] = 100,
    paragraphs: options.Paragraphs = None,
    markup: options.Markup = None,
    out: OutFolder = None,
    as_json: options.AsJson = False,
    device: options.Device = None,
    trust_code: options.TrustCode = False,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Measure scorers against people's ratings."""
    if not model and (probes or not predictions):
        print("Note: measuring the shipped scorer, general.", file=sys.stderr)
    _show(rst_coherence.evaluate(**_arguments(context)), as_json, out)


def compare(
    context: typer.Context,
    tables: Annotated[
        list[Path],
        typer.Argument(
            metavar="TABLE...", help="One with a column of systems, or one for each system."
        ),
    ],
    model: Annotated[
        list[str] | None,
        typer.Option("--model", metavar="MODEL", help=options.MODELS, show_default="general"),
    ] = None,
    predictions: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="Scores to use instead; higher is more coherent."),
    ] = None,
    system_column: SystemColumn = None,
    group_column: GroupColumn = None,
    text_column: options.TextColumn = None,
    id_column: options.IdColumn = None,
    lines: Annotated[
        bool, typer.Option("--lines", help="Each file has a text on each line, in the same order.")
    ] = False,
    paragraphs: options.Paragraphs = None,
    markup: options.Markup = None,
    out: OutFolder = None,
    as_json: options.AsJson = False,
    device: options.Device = None,
    trust_code: options.TrustCode = False,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Say which system writes most coherently, with no ratings."""
    result = rst_coherence.compare(**_arguments(context))
    for error in result.errors:
        print(f"Error: {printable(error)}", file=sys.stderr)
    _show(result, as_json, out)
    raise typer.Exit(bool(result.errors))


def _arguments(context: typer.Context) -> dict[str, Any]:
    """The command's options, but for those about its output."""
    from rst_coherence.report.findings import require_folder

    given = {key: value for key, value in context.params.items() if key not in ("out", "as_json")}
    if out := context.params["out"]:
        require_folder(out)  # before any text is scored
    return given | {"device": chosen_device(given["device"])}


def _show(
    result: "rst_coherence.Evaluation | rst_coherence.SystemComparison",
    as_json: bool,
    out: Path | None,
) -> None:
    if as_json:
        print(json.dumps(result.to_dict(), indent=2, allow_nan=False))
    else:
        result.print()
    if out:
        print(f"Written: {result.write(out)}", file=sys.stderr)
