"""`rst-coherence evaluate`."""

import json
import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from rst_coherence.cli.inputs import DeviceOption, Encoding, TrustCode, chosen_device
from rst_coherence.errors import InputError


def _repeatable(name: str, metavar: str, help: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(
        name, metavar=metavar, help=f"{help} Repeatable."
    )
    return option


def evaluate(
    table: Annotated[Path, typer.Argument(help="Rated texts, or pairs of `better` and `worse`.")],
    models: Annotated[
        list[str] | None, _repeatable("--model", "MODEL", "general, or an exported model's folder.")
    ] = None,
    predictions: Annotated[
        list[str] | None, _repeatable("--predictions", "COLUMN", "Another system's scores.")
    ] = None,
    ratings: Annotated[
        list[str] | None, _repeatable("--rating-column", "COLUMN", "The ratings, or one rater's.")
    ] = None,
    classes: Annotated[
        list[str] | None, _repeatable("--class", "NAME", "A rating in words, from worst to best.")
    ] = None,
    group_column: Annotated[str | None, typer.Option(help="The source that texts share.")] = None,
    system_column: Annotated[str | None, typer.Option(help="What wrote each text.")] = None,
    text_column: Annotated[str | None, typer.Option(help="The texts.")] = None,
    id_column: Annotated[str | None, typer.Option(help="The texts' ids.")] = None,
    rows_are_raters: Annotated[
        bool, typer.Option("--rows-are-raters", help="Average the rows of each text.")
    ] = False,
    probes: Annotated[
        bool, typer.Option("--probes", help="Also test each model on damaged texts.")
    ] = False,
    probe_texts: Annotated[int, typer.Option(min=2, help="How many texts to damage.")] = 100,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write a page and tables here.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    device: DeviceOption = None,
    trust_code: TrustCode = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Measure scorers against people's ratings."""
    from rst_coherence.evaluation.rated_table import TableChoices, read_rated
    from rst_coherence.report.measured import as_dictionary, print_measured, write_measured
    from rst_coherence.scoring.measuring import measure
    from rst_coherence.scoring.scorer import open_rater

    if out and out.exists() and not out.is_dir():
        raise InputError(f"--out {out} is a file; name a folder.")
    if not models and (probes or not predictions):
        print("Note: measuring the shipped scorer, general.", file=sys.stderr)
        models = ["general"]
    named = {"id": id_column, "text": text_column, "group": group_column, "system": system_column}
    columns = {role: name for role, name in named.items() if name}
    choices = TableChoices(
        columns, ratings or (), predictions or (), classes or (), rows_are_raters, encoding
    )
    rated = read_rated(table, choices)
    if rated.kind == "unrated" and (predictions or not probes):
        raise InputError(
            f"{table} has no column score, rating or label. Name its ratings with --rating-column, "
            "or test models on its texts alone with --probes."
        )
    for warning in rated.warnings:
        print(f"Warning: {warning}", file=sys.stderr)
    measured = measure(
        rated,
        models or (),
        predictions or (),
        probe_texts if probes else 0,
        partial(open_rater, trust_code=trust_code, device=chosen_device(device)),
    )
    if as_json:
        print(json.dumps(as_dictionary(measured), indent=2, allow_nan=False))
    else:
        print_measured(measured)
    if out:
        print(f"Written: {write_measured(out, measured)}", file=sys.stderr)
