"""Commands that measure speed, and that train and score parsers."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from rst_coherence.cli.study import Assignments
from rst_coherence.cli.texts import current_settings
from rst_coherence.errors import InputError

Gum = Annotated[Path, typer.Argument(metavar="GUM", help="A checkout of amir-zeldes/gum.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def bench(
    as_json: AsJson = False,
    only: Annotated[str | None, typer.Option(help="training, parsing or statistics.")] = None,
    documents: Annotated[int, typer.Option(min=16, help="How many documents to parse.")] = 320,
) -> None:
    """Measure training, parsing and statistics."""
    from rst_coherence.bench import parsing, statistics, training

    parts = {
        "training": training.bench_training,
        "parsing": lambda: parsing.bench_parsing(documents),
        "statistics": statistics.bench_statistics,
    }
    if only not in (None, *parts):
        raise InputError(f"--only is one of {', '.join(parts)}.")
    _print({name: run() for name, run in parts.items() if only in (None, name)}, as_json)


def train_parser(
    gum: Gum,
    out: Annotated[Path, typer.Option(help="The weights file.")] = Path("weights.safetensors"),
    epochs: Annotated[int, typer.Option(min=1, help="For each network.")] = 12,
) -> None:
    """Retrain the built-in parser on GUM."""
    from rst_coherence.parsers.treebank.commands import retrain

    retrain(gum, out, epochs)


def evaluate_parser(
    gum: Gum,
    split: Annotated[str, typer.Option(help="GUM's split.")] = "dev",
    whole: Annotated[bool, typer.Option("--whole", help="Whole documents, not passages.")] = False,
    weights: Annotated[Path | None, typer.Option(help="Other built-in weights.")] = None,
    assignments: Assignments = None,
    as_json: AsJson = False,
) -> None:
    """Score the chosen parser against gold trees."""
    from rst_coherence.parsers.treebank.commands import evaluate

    settings = current_settings(None, assignments).parser
    _print(evaluate(gum, split, whole, settings, weights), as_json)


def _print(figures: dict[str, Any], as_json: bool, indent: str = "") -> None:
    if as_json:
        print(json.dumps(figures, indent=2))
        return
    for name, value in figures.items():
        if isinstance(value, dict):
            print(f"{indent}{name}")
            _print(value, False, indent + "  ")
        else:
            print(
                f"{indent + name:<44}{f'{value:,.2f}' if isinstance(value, float) else value:>10}"
            )
