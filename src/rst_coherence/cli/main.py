"""`rst-coherence`."""

import atexit
import gc
import io
import sys
from importlib import import_module
from typing import Annotated

import typer

from rst_coherence.cli import check_model, evaluate, measure, running, score, study, texts
from rst_coherence.cli.own_copy import switch_to_own_copy
from rst_coherence.compute.exits import exit_cleanly
from rst_coherence.compute.workers import collect_seldom
from rst_coherence.version import __version__

# Plain help: drawing it with rich would double the time that it takes.
app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(__version__)
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Rate how coherent texts are, and measure models of coherence against ratings."""


for _command in (
    *(study.init, study.use, study.doctor, study.check, study.cache),
    *(running.run, running.serve, running.ui),
    *(study.upgrade, texts.corpus, texts.fix, texts.parse, texts.convert, score.score),
    *(evaluate.evaluate, evaluate.compare, check_model.check_model),
    *(measure.bench, measure.train_parser, measure.evaluate_parser),
    *(measure.train_splitter, measure.train_scorer, measure.evaluate_scorer),
):
    app.command()(_command)


def main() -> None:
    collect_seldom()
    atexit.register(gc.freeze)  # the last sweep of PyTorch's objects would only delay the exit
    if switch_to_own_copy(sys.argv[1:]):
        import_module(__name__).main()
        return
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    with exit_cleanly():
        app()
