"""`rst-coherence score`."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from rst_coherence.cli import options
from rst_coherence.cli.inputs import chosen_device
from rst_coherence.errors import InputError
from rst_coherence.storage.files import write_text
from rst_coherence.storage.template import workspace_root
from rst_coherence.text.reading import Reading

_PAGE = Path("explanation.html")


def score(
    files: options.Texts = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON Lines.")] = False,
    model: Annotated[str | None, typer.Option(help=options.MODELS)] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Also write a page that says why.")
    ] = False,
    out: Annotated[
        Path | None,
        typer.Option(
            help="A .csv, .tsv, .jsonl or .parquet for the scores, or the page to explain."
        ),
    ] = None,
    lines: Annotated[bool, typer.Option("--lines", help="Each line is a text.")] = False,
    text_column: options.TextColumn = None,
    id_column: options.IdColumn = None,
    paragraphs: options.Paragraphs = None,
    markup: options.Markup = None,
    device: options.Device = None,
    trust_code: options.TrustCode = False,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Rate texts, documents, or tables of texts."""
    from rst_coherence.cli.named_texts import Choices, TextSource, find_files
    from rst_coherence.cli.score_run import ScoreRun
    from rst_coherence.cli.score_table import OUT_SUFFIXES, ScoreTable
    from rst_coherence.scoring.scorer import open_cached_rater

    table = ScoreTable(out) if out and out.suffix.lower() in OUT_SUFFIXES else None
    if out and not (table or explain):
        raise InputError(
            f"--out {out}: name a file that ends in {' or '.join(OUT_SUFFIXES)}, or add --explain "
            "for a page."
        )
    page = out if out and not table else _PAGE
    outputs = ([page] if explain else []) + ([table.path] if table else [])
    paths = find_files(files, outputs, encoding)
    for output in outputs:
        _require_writable(output, paths)
    rater = open_cached_rater(model or _usual_model(), trust_code, chosen_device(device))
    source = TextSource(paths, files or [], Choices(encoding, lines, text_column, id_column), rater)
    if rater.note:
        print(f"Note: {rater.note}", file=sys.stderr)
    reading = Reading(paragraphs, markup)
    run = ScoreRun(source, rater, reading, as_json, table, kept=[] if explain else None)
    run.run()
    if run.kept:
        from rst_coherence.scoring.explain import explanation_page

        write_text(page, explanation_page(rater, run.kept, reading))
        print(f"Explanation: {page}", file=sys.stderr)
    raise typer.Exit(run.failed > 0)


def _usual_model() -> str | Path:
    """The model here if it learned from people's ratings, and otherwise the shipped scorer."""
    from rst_coherence.scoring.scorer import GENERAL

    folder, reason = (workspace_root() or Path()) / "model", ""
    if (folder / "model.json").is_file():
        from rst_coherence.scoring.bundle import read_bundle

        corpus = read_bundle(folder)[0].corpus
        if not corpus.constructed_labels:
            print(f"Note: using the model in {folder}, trained on {corpus.name}.", file=sys.stderr)
            return folder
        reason = " The model here learned constructed labels; `--model model` uses it."
    print(f"Note: using the shipped scorer, general.{reason}", file=sys.stderr)
    return GENERAL


def _require_writable(page: Path, inputs: list[Path]) -> None:
    if page.resolve() in {path.resolve() for path in inputs}:
        raise InputError(f"{page} is an input, and would be overwritten; choose another --out.")
    folder = next(parent for parent in page.absolute().parents if parent.exists())
    if page.is_dir() or not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(
            f"--out {page} cannot be written. Name a file in a folder you can write to."
        )
