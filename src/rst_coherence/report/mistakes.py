"""The documents that each model got wrong, for the report to browse."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from rst_coherence.corpus.document import Document
from rst_coherence.evaluation.answers import own_source
from rst_coherence.evaluation.predictions import PREDICTIONS
from rst_coherence.evaluation.protocol import Fold, evaluated_rows, sources
from rst_coherence.evaluation.ratings import Ratings
from rst_coherence.evaluation.runs import RUN_COLUMNS
from rst_coherence.trees.outline import tree_html
from rst_coherence.trees.tree import Edu

_MAX_BYTES, _MAX_DOCUMENTS, _MAX_DRAWN_EDUS = 7_000_000, 1500, 300


@dataclass(frozen=True)
class Mistakes:
    """`by_model` has (row of the trees, predicted class, percent sure), the surest first."""

    by_model: dict[str, list[tuple[int, int, int]]]
    documents: dict[int, Document]
    drawings: dict[int, str]
    left_out: int


def find_mistakes(
    predictions: Mapping[str, Path],
    ratings: Ratings,
    folds: list[Fold],
    documents: Iterable[Document],
    show_text: bool,
) -> Mistakes:
    """`predictions` is by title. A model's answer is its mean probability over seeds."""
    rows, trained_on = evaluated_rows(folds), sources(folds)
    by_model, surest = {}, defaultdict[int, int](int)
    for title, path in predictions.items():
        table = PREDICTIONS.read(path, list(RUN_COLUMNS[:3]))
        shares = [
            table[name].to_numpy().reshape(-1, len(trained_on), len(rows))
            for name in RUN_COLUMNS[:3]
        ]
        means = np.mean(shares, 1)[:, own_source(ratings[rows], trained_on), np.arange(len(rows))]
        given, sure = means.argmax(0) + 1, means.max(0)
        wrong = [
            at for at in np.argsort(-sure, kind="stable") if given[at] != ratings.labels[rows[at]]
        ]
        by_model[title] = [
            (int(rows[at]), int(given[at]), round(100 * float(sure[at]))) for at in wrong
        ]
        for row, _, percent in by_model[title]:
            surest[row] = max(surest[row], percent)
    wanted = dict.fromkeys(sorted(surest, key=lambda row: -surest[row])[:_MAX_DOCUMENTS])
    found = {row: document for row, document in enumerate(documents) if row in wanted}
    drawings, size = {}, 0
    for row in wanted:
        drawing = draw(found[row], show_text)
        if (size := size + len(drawing.encode())) <= _MAX_BYTES:
            drawings[row] = drawing
    return Mistakes(
        {title: [m for m in wrong if m[0] in drawings] for title, wrong in by_model.items()},
        {row: found[row] for row in drawings},
        drawings,
        len(surest) - len(drawings),
    )


def draw(document: Document, show_text: bool) -> str:
    """Its tree, whose leaves are its text."""
    tree = document.tree
    if len(tree.edus) > _MAX_DRAWN_EDUS:
        return f"<p>With {len(tree.edus):,} EDUs, this tree is too large to draw here.</p>"
    if not show_text:
        tree = replace(tree, edus=tuple(Edu(f"{len(e.text.split())} words") for e in tree.edus))
    return tree_html(tree)
