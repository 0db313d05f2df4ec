"""Retraining the built-in parser, and scoring a backend, on a GUM checkout."""

import shutil
from collections.abc import Callable
from contextlib import closing
from itertools import accumulate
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
from rst_coherence.parsers.interface import Opening, Request, backend_of, find_parser_code
from rst_coherence.parsers.settings import ParserSettings, Size
from rst_coherence.parsers.treebank.adapting import FROZEN_EPOCHS, train_accurate
from rst_coherence.parsers.treebank.examples import encode_documents
from rst_coherence.parsers.treebank.gum import SPOKEN_GENRES, read_split
from rst_coherence.parsers.treebank.parseval import by_relation, calibration, parseval
from rst_coherence.parsers.treebank.splitter import boundary_f1
from rst_coherence.parsers.treebank.training import train_network
from rst_coherence.storage.cache import fingerprint
from rst_coherence.storage.code import code_fingerprint
from rst_coherence.storage.template import workspace_root
from rst_coherence.trees.tree import Tree

_NETWORKS, _EPOCHS = 3, {"fast": 12, "accurate": 1}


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
    genres, requests, golds = [], [], []
    for document in written:
        texts = [(document.text, document.tree)] if whole else document.passages()
        for number, (text, gold) in enumerate(texts, 1):
            genres.append(document.genre)
            requests.append(Request(text, document.name if whole else f"{document.name}-{number}"))
            golds.append(gold)
    opening = Opening(code=find_parser_code(settings, workspace_root() or Path()), device=device)
    parser = (
        BuiltinParser(weights, settings.sentences, device)
        if weights
        else backend_of(settings).open(settings, opening)
    )
    with closing(parser):
        if not gold_edus:
            trees = [tree if isinstance(tree, Tree) else None for tree in parser.parse(requests)]
        elif isinstance(parser, BuiltinParser):
            starts = ([0, *accumulate(len(edu.text) for edu in gold.edus[:-1])] for gold in golds)
            trees = [parser.parse_text(r.text, at) for r, at in zip(requests, starts, strict=True)]
        else:
            raise InputError("Only the built-in parser can be given EDUs.")
    pairs = list(zip(golds, trees, strict=True))

    def of_genre(genre: str) -> dict[str, float]:
        scores = parseval(pair for pair, its in zip(pairs, genres, strict=True) if its == genre)
        return {name: scores[name] for name in ("segmentation", "span", "full")}

    return {
        "texts": len(pairs),
        "failed": trees.count(None),
        "sentences": boundary_f1(written, settings.sentences),
        **parseval(pairs),
        "by_genre": {genre: of_genre(genre) for genre in sorted(set(genres))},
        "by_relation": by_relation(pairs),
        "calibration": calibration(pairs),
    }
