"""Retraining the built-in parser, and scoring a backend, on a GUM checkout."""

import shutil
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from rich.progress import Progress

from rst_coherence.errors import InputError
from rst_coherence.features.pretrained import MINILM_REVISION
from rst_coherence.parsers.builtin.backend import BuiltinParser
from rst_coherence.parsers.builtin.context import ContextEncoder
from rst_coherence.parsers.builtin.features import TokenEncoder
from rst_coherence.parsers.builtin.weights import save_networks
from rst_coherence.parsers.interface import (
    Failure,
    Opening,
    Parser,
    Request,
    backend_of,
    find_parser_code,
)
from rst_coherence.parsers.settings import ParserSettings, Size
from rst_coherence.parsers.treebank.adapting import FROZEN_EPOCHS, train_accurate
from rst_coherence.parsers.treebank.examples import encode_documents
from rst_coherence.parsers.treebank.gum import SPOKEN_GENRES, GoldDocument, read_split
from rst_coherence.parsers.treebank.parseval import by_relation, calibration, parseval
from rst_coherence.parsers.treebank.splitter import boundary_scores
from rst_coherence.parsers.treebank.training import train_network
from rst_coherence.storage.cache import fingerprint
from rst_coherence.storage.code import code_fingerprint
from rst_coherence.storage.template import workspace_root
from rst_coherence.text.structure import sentence_spans
from rst_coherence.trees.tree import Tree

_NETWORKS, _EPOCHS = 3, {"fast": 12, "accurate": 1}


@dataclass(frozen=True)
class _Case:
    genre: str
    request: Request
    gold: Tree


def retrain(gum: Path, out: Path, epochs: int | None = None, size: Size = "fast") -> None:
    """Run again after an interruption, it resumes."""
    gold, epochs = read_split(gum, "train"), epochs or _EPOCHS[size]
    key = fingerprint(code_fingerprint(__name__), size, epochs, [d.text for d in gold])
    checkpoints = out.with_name(f"{out.name}.{key[:8]}.checkpoints")
    with Progress() as progress:

        def new_bar(name: str, total: int) -> Callable[[int], None]:
            bar = progress.add_task(name, total=total)
            return lambda done: progress.update(bar, completed=done)

        if size == "fast":
            bars = [new_bar(f"Network {seed + 1}", epochs) for seed in range(_NETWORKS)]
            documents = encode_documents(gold, TokenEncoder(MINILM_REVISION))
            networks = [
                train_network(documents, seed, epochs, checkpoints / str(seed), bar)
                for seed, bar in enumerate(bars)
            ]
            save_networks(out, networks)
        else:
            torch.manual_seed(0)
            bar = new_bar("Training", FROZEN_EPOCHS + epochs)
            trainee = train_accurate(gold, ContextEncoder(), epochs, checkpoints / "all", bar)
            save_networks(out, list(trainee.averages), trainee.encoder)
    shutil.rmtree(checkpoints)


def evaluate(
    gum: Path,
    split: str,
    whole: bool,
    settings: ParserSettings,
    weights: Path | None,
    gold_edus: bool = False,
    device: str = "cpu",
) -> dict[str, Any]:
    """On the written genres. The `files` backend is asked for GUM's names."""
    written = [d for d in read_split(gum, split) if d.genre not in SPOKEN_GENRES]
    cases = _cases(written, whole)
    opening = Opening(code=find_parser_code(settings, workspace_root() or Path()), device=device)
    parser = (
        BuiltinParser(weights, settings.sentences, device)
        if weights
        else backend_of(settings).open(settings, opening)
    )
    with closing(parser):
        results = (
            _over_gold_edus(parser, cases)
            if gold_edus
            else parser.parse([c.request for c in cases])
        )
    trees = [None if isinstance(result, Failure) else result for result in results]
    pairs = list(zip((case.gold for case in cases), trees, strict=True))

    def sentence_starts(text: str) -> set[int]:
        return {start for spans in sentence_spans(text, settings.sentences) for start, _ in spans}

    def of_genre(genre: str) -> dict[str, float]:
        scores = parseval(p for p, case in zip(pairs, cases, strict=True) if case.genre == genre)
        return {name: scores[name] for name in ("segmentation", "span", "full")}

    return {
        "texts": len(cases),
        "failed": trees.count(None),
        "sentences": boundary_scores(written, sentence_starts)["f1"],
        **parseval(pairs),
        "by_genre": {genre: of_genre(genre) for genre in sorted({case.genre for case in cases})},
        "by_relation": by_relation(pairs),
        "calibration": calibration(pairs),
    }


def _cases(documents: Sequence[GoldDocument], whole: bool) -> list[_Case]:
    if whole:
        return [_Case(d.genre, Request(d.text, d.name), d.tree) for d in documents]
    return [
        _Case(document.genre, Request(text, f"{document.name}-{number}"), tree)
        for document in documents
        for number, (text, tree) in enumerate(document.passages(), 1)
    ]


def _over_gold_edus(parser: Parser, cases: Sequence[_Case]) -> list[Tree | Failure]:
    if not isinstance(parser, BuiltinParser):
        raise InputError("Only the built-in parser can be given EDUs.")
    results: list[Tree | Failure] = []
    for case in cases:
        offsets = [0]
        for edu in case.gold.edus[:-1]:
            offsets.append(offsets[-1] + len(edu.text))
        results.append(parser.parse_text(case.request.text, offsets))
    return results
