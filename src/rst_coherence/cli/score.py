"""`rst-coherence score`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from rst_coherence.cli.inputs import Encoding, Texts, expand
from rst_coherence.cli.study import workspace_root
from rst_coherence.errors import InputError
from rst_coherence.storage.files import write_text

_TEXTS_PER_BATCH = 200


def score(
    files: Texts = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON Lines.")] = False,
    model: Annotated[Path | None, typer.Option(help="An exported model's folder.")] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Also write a page that says why.")
    ] = False,
    out: Annotated[Path, typer.Option(help="The page for --explain.")] = Path("explanation.html"),
    text_column: Annotated[str | None, typer.Option(help="A table's column of texts.")] = None,
    id_column: Annotated[str | None, typer.Option(help="A table's column of ids.")] = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Rate texts, or a table of them."""
    from rst_coherence.cli.named_texts import named_texts
    from rst_coherence.corpus.document import LABEL_NAMES
    from rst_coherence.parsers.interface import Failure
    from rst_coherence.scoring.card import CONSTRUCTED
    from rst_coherence.scoring.explain import explanation_page
    from rst_coherence.scoring.rater import Rater

    paths = expand(files)
    if explain and out.resolve() in {path.resolve() for path in paths}:
        raise InputError(f"{out} is an input, and would be overwritten; choose another --out.")
    rater = Rater(model or (workspace_root() or Path()) / "model")
    manifest = rater.manifest
    texts = list(named_texts(paths, encoding, text_column, id_column, manifest))
    if manifest.corpus["constructed_labels"]:
        print(f"Note: {CONSTRUCTED}", file=sys.stderr)
    explained, failed = [], False
    for start in range(0, len(texts), _TEXTS_PER_BATCH):
        names, batch = zip(*texts[start : start + _TEXTS_PER_BATCH], strict=True)
        documents = []
        for name, document in zip(names, rater.prepare(batch), strict=True):
            if isinstance(document, Failure):
                print(f"Error: {name}: {document.detail or document.reason}", file=sys.stderr)
                failed = True
            else:
                documents.append((name, document))
        for (name, document), rating in zip(
            documents, rater.rate([d for _, d in documents]), strict=True
        ):
            shares = " ".join(f"{share:.2f}" for share in rating.probabilities)
            shown = name if name.isprintable() else repr(name)
            line = f"{shown}\t{rating.label} {LABEL_NAMES[rating.label - 1]}\t{shares}"
            print(json.dumps({"id": name, **vars(rating)}) if as_json else line, flush=True)
            explained += [(name, document, rating)] * explain
    if explained:
        print("Scoring again without each passage in turn...", file=sys.stderr)
        write_text(out, explanation_page(rater, explained))
        print(f"Explanation: {out}", file=sys.stderr)
    raise typer.Exit(failed)
