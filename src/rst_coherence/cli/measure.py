"""Commands that measure speed, and that train and score parsers."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from rst_coherence.cli import options
from rst_coherence.cli.inputs import chosen_device
from rst_coherence.cli.texts import current_settings
from rst_coherence.compute.devices import Device, resolve_device

Bench = Literal["training", "stacked", "parsing", "encoding", "scoring", "statistics"]
Gum = Annotated[Path, typer.Argument(metavar="GUM", help="A checkout of amir-zeldes/gum.")]
ProseFolder = Annotated[Path, typer.Argument(help="A folder of edited prose.")]
LabelledFiles = Annotated[
    list[Path], typer.Argument(metavar="FILE...", help="Labelled texts, or tables of rated ones.")
]


def bench(
    as_json: options.AsJson = False,
    only: Annotated[Bench | None, typer.Option(help="Just this part.")] = None,
    documents: Annotated[int, typer.Option(min=16, help="How many documents to parse.")] = 320,
    size: options.Size = "fast",
    device: Annotated[Device, typer.Option(help="For stacked.")] = "auto",
) -> None:
    """Measure the speed of training, parsing, encoding, scoring and statistics."""
    from rst_coherence.bench import encoding, parsing, scoring, stacked, statistics, training

    parts = {
        "training": training.bench_training,
        "stacked": lambda: stacked.bench_stacked(resolve_device(device)),
        "scoring": scoring.bench_scoring,
        "parsing": lambda: parsing.bench_parsing(documents, size),
        "encoding": encoding.bench_encoding,
        "statistics": statistics.bench_statistics,
    }
    _print({name: run() for name, run in parts.items() if only in (None, name)}, as_json)


def train_parser(
    gum: Gum,
    out: Annotated[Path, typer.Option(help="The weights file.")] = Path("weights.safetensors"),
    epochs: Annotated[
        int | None, typer.Option(min=1, show_default="12 for fast, 1 for accurate")
    ] = None,
    size: options.Size = "fast",
) -> None:
    """Retrain the built-in parser on GUM. Run it again to resume."""
    from rst_coherence.parsers.treebank.commands import retrain

    retrain(gum, out, epochs, size)


def train_splitter(
    gum: Gum, out: Annotated[Path, typer.Option(help="The model's file.")] = Path("sentences.json")
) -> None:
    """Retrain the sentence splitter on GUM."""
    from rst_coherence.parsers.treebank import splitter
    from rst_coherence.parsers.treebank.gum import read_split

    splitter.train_splitter(read_split(gum, "train"), out)


def train_scorer(
    prose: ProseFolder,
    tables: LabelledFiles,
    out: Annotated[Path, typer.Option(help="The weights file.")] = Path("general.safetensors"),
    steps: Annotated[
        int | None, typer.Option(min=1, help="Of eight texts each.", show_default="one pass")
    ] = None,
) -> None:
    """Rebuild the shipped scorer. Run it again to resume."""
    from rst_coherence.scoring.building.rebuild import rebuild

    rebuild(prose, tables, out, steps)


def evaluate_scorer(
    prose: ProseFolder,
    tables: LabelledFiles,
    model: Annotated[str, typer.Option(help="A shipped scorer, or a rebuilt one.")] = "general",
    device: options.Device = None,
    as_json: options.AsJson = False,
) -> None:
    """Give the figures of the scorer's model card, on the texts that it did not learn from."""
    from rst_coherence.scoring.building.figures import card_figures

    _print(card_figures(model, prose, tables, chosen_device(device)), as_json)


def evaluate_parser(
    gum: Gum,
    split: Annotated[str, typer.Option(help="GUM's split.")] = "dev",
    whole: Annotated[bool, typer.Option("--whole", help="Whole documents, not passages.")] = False,
    weights: Annotated[Path | None, typer.Option(help="Other built-in weights.")] = None,
    gold_edus: Annotated[
        bool, typer.Option("--gold-edus", help="Give the parser the EDUs.")
    ] = False,
    size: Annotated[options.ParserSize | None, typer.Option(help="Which built-in parser.")] = None,
    device: options.Device = None,
    assignments: options.Assignments = None,
    as_json: options.AsJson = False,
) -> None:
    """Score the chosen parser against gold trees."""
    from rst_coherence.parsers.treebank.commands import evaluate

    settings = current_settings(None, assignments).parser
    if size:
        settings = settings.model_copy(update={"size": size})
    found = resolve_device(chosen_device(device))
    _print(evaluate(gum, split, whole, settings, weights, gold_edus, found), as_json)


def _print(figures: dict[str, Any], as_json: bool, indent: str = "") -> None:
    if as_json:
        print(json.dumps(figures, indent=2))
        return
    for name, value in figures.items():
        if isinstance(value, dict):
            print(f"{indent}{name}")
            _print(value, False, indent + "  ")
        else:
            figure = f"{value:,.2f}" if isinstance(value, float) else value
            print(f"{indent + name:<44}{figure:>10}")
