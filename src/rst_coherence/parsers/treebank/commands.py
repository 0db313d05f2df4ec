"""Retraining the built-in parser, and scoring a backend, on a GUM checkout."""

from contextlib import closing
from pathlib import Path
from typing import Any

from rich.progress import Progress

from rst_coherence.features.pretrained import MINILM_REVISION
from rst_coherence.parsers.builtin.backend import BuiltinParser
from rst_coherence.parsers.builtin.features import TokenEncoder
from rst_coherence.parsers.builtin.weights import save_networks
from rst_coherence.parsers.interface import Failure, Opening, Request, backend_of, find_parser_code
from rst_coherence.parsers.settings import ParserSettings
from rst_coherence.parsers.treebank.examples import encode_documents
from rst_coherence.parsers.treebank.gum import SPOKEN_GENRES, read_split
from rst_coherence.parsers.treebank.parseval import parseval
from rst_coherence.parsers.treebank.splitter import boundary_scores
from rst_coherence.parsers.treebank.training import train_network
from rst_coherence.storage.template import workspace_root
from rst_coherence.text.structure import sentence_spans

_NETWORKS = 3


def retrain(gum: Path, out: Path, epochs: int) -> None:
    gold = read_split(gum, "train")
    with Progress() as progress:
        bar = progress.add_task("Encoding GUM", total=_NETWORKS * epochs)
        documents = encode_documents(gold, TokenEncoder(MINILM_REVISION))
        progress.update(bar, description="Training")
        networks = [
            train_network(documents, seed, epochs, lambda: progress.advance(bar))
            for seed in range(_NETWORKS)
        ]
    save_networks(out, networks)


def evaluate(
    gum: Path, split: str, whole: bool, settings: ParserSettings, weights: Path | None
) -> dict[str, Any]:
    """From raw text, on the written genres. The `files` backend is asked for GUM's names."""
    cases, written = [], [d for d in read_split(gum, split) if d.genre not in SPOKEN_GENRES]
    for document in written:
        if whole:
            cases.append((Request(document.text, document.name), document.tree))
        else:
            passages = enumerate(document.passages(), 1)
            cases += [(Request(text, f"{document.name}-{n}"), tree) for n, (text, tree) in passages]
    opening = Opening(code=find_parser_code(settings, workspace_root() or Path()))
    parser = (
        BuiltinParser(weights, settings.sentences)
        if weights
        else backend_of(settings).open(settings, opening)
    )
    with closing(parser):
        results = parser.parse([request for request, _ in cases])
    trees = [None if isinstance(result, Failure) else result for result in results]
    scores = parseval(zip((gold for _, gold in cases), trees, strict=True))

    def sentence_starts(text: str) -> set[int]:
        return {start for spans in sentence_spans(text, settings.sentences) for start, _ in spans}

    sentences = boundary_scores(written, sentence_starts)["f1"]
    return {"texts": len(cases), "failed": trees.count(None), "sentences": sentences, **scores}
