"""`rst-coherence score`."""

import json
import os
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
    Texts,
    TrustCode,
    chosen_device,
    chosen_reading,
    expand,
)
from rst_coherence.errors import InputError
from rst_coherence.storage.files import write_text
from rst_coherence.storage.template import workspace_root

if TYPE_CHECKING:
    from rst_coherence.scoring.score import Score

_TEXTS_PER_BATCH = 200


def score(
    files: Texts = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON Lines.")] = False,
    model: Annotated[
        str | None, typer.Option(help="general, or an exported model's folder.")
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Also write a page that says why.")
    ] = False,
    out: Annotated[
        Path | None, typer.Option(help="The page for --explain.", show_default="explanation.html")
    ] = None,
    text_column: Annotated[str | None, typer.Option(help="A table's column of texts.")] = None,
    id_column: Annotated[str | None, typer.Option(help="A table's column of ids.")] = None,
    paragraphs: ParagraphOption = None,
    markup: MarkupOption = None,
    device: DeviceOption = None,
    trust_code: TrustCode = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Rate texts, or a table of them."""
    from rst_coherence.cli.named_texts import named_texts
    from rst_coherence.parsers.interface import Failure
    from rst_coherence.scoring.scorer import open_rater

    paths, page = expand(files), out or Path("explanation.html")
    if explain:
        _require_writable(page, paths)
    elif out:
        print(
            "Warning: --out names the page for --explain, so nothing is written.", file=sys.stderr
        )
    rater = open_rater(model or _usual_model(), trust_code, chosen_device(device))
    texts = list(named_texts(paths, encoding, text_column, id_column, rater))
    if rater.note:
        print(f"Note: {rater.note}", file=sys.stderr)
    convention = chosen_reading(paragraphs, markup)
    explained, failed = [], False
    for start in range(0, len(texts), _TEXTS_PER_BATCH):
        batch = texts[start : start + _TEXTS_PER_BATCH]
        ratings = rater.rate([text for _, text in batch], convention)
        for (name, text), rating in zip(batch, ratings, strict=True):
            shown = name if name.isprintable() else repr(name)
            if isinstance(rating, Failure):
                print(f"Error: {shown}: {rating.detail or rating.reason}", file=sys.stderr)
                failed = True
                continue
            print(_as_json(name, rating) if as_json else _as_line(shown, rating), flush=True)
            for warning in () if as_json else rating.warnings:
                print(f"Warning: {shown}: {warning}", file=sys.stderr)
            if explain:
                explained.append((name, text, rating))
    if explained:
        from rst_coherence.scoring.explain import explanation_page

        write_text(page, explanation_page(rater, explained, convention))
        print(f"Explanation: {page}", file=sys.stderr)
    raise typer.Exit(failed)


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


def _as_json(name: str, rating: "Score") -> str:
    given = {key: value for key, value in asdict(rating).items() if value is not None}
    return json.dumps({"id": name, **given})


def _as_line(name: str, rating: "Score") -> str:
    from rst_coherence.corpus.document import LABEL_NAMES
    from rst_coherence.scoring.gauge import in_words

    shares = " ".join(f"{share:.2f}" for share in rating.probabilities)
    return f"{name}\t{rating.label} {LABEL_NAMES[rating.label - 1]}\t{shares}\t{in_words(rating)}"
