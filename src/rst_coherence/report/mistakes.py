"""The documents that each model got wrong, for the report to browse."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from html import escape
from pathlib import Path
from typing import Any

import numpy as np

from rst_coherence.corpus.document import Document
from rst_coherence.evaluation.answers import own_source
from rst_coherence.evaluation.predictions import PREDICTIONS
from rst_coherence.evaluation.protocol import Fold, evaluated_indices, sources
from rst_coherence.evaluation.ratings import Ratings
from rst_coherence.evaluation.runs import RUN_COLUMNS
from rst_coherence.trees.outline import tree_html
from rst_coherence.trees.tree import Edu

_MAX_BYTES, _MAX_DOCUMENTS, _MAX_DRAWN_EDUS = 7_000_000, 1500, 300


@dataclass(frozen=True)
class Mistakes:
    by_model: dict[str, dict[str, Any]]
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
    """`predictions` is by title."""
    by_model = {title: _listing(path, ratings, folds) for title, path in predictions.items()}
    surest = defaultdict[int, int](int)
    for listing in by_model.values():
        for index, _, percent in listing["mistakes"]:
            surest[index] = max(surest[index], percent)
    wanted = dict.fromkeys(sorted(surest, key=lambda index: -surest[index])[:_MAX_DOCUMENTS])
    found = {index: document for index, document in enumerate(documents) if index in wanted}
    drawings, size = {}, 0
    for index in wanted:
        text = f'<p class="corpus-text">{escape(found[index].text.strip())}</p>'
        drawing = (text if show_text else "") + draw(found[index], show_text)
        if (size := size + len(drawing.encode())) <= _MAX_BYTES:
            drawings[index] = drawing
    for listing in by_model.values():
        listing["mistakes"] = [mistake for mistake in listing["mistakes"] if mistake[0] in drawings]
    kept = {index: found[index] for index in drawings}
    return Mistakes(by_model, kept, drawings, left_out=len(surest) - len(drawings))


def _listing(path: Path, ratings: Ratings, folds: list[Fold]) -> dict[str, Any]:
    """For page.js. A mistake is (document's index, predicted class, percent sure), surest first."""
    indices, trained_on = evaluated_indices(folds), sources(folds)
    evaluated, count = ratings[indices], len(indices)
    table = PREDICTIONS.read(path, ["prediction", *RUN_COLUMNS[:3]])
    columns = np.array([column.to_numpy() for column in table.columns])
    by_source = columns.reshape(len(columns), -1, len(trained_on), count)
    by_seed, *shares = by_source[:, :, own_source(evaluated, trained_on), np.arange(count)]
    means = np.mean(shares, 1)  # classes x documents
    given, sure = means.argmax(0) + 1, means.max(0)
    wrong = [at for at in np.argsort(-sure, kind="stable") if given[at] != evaluated.labels[at]]
    total = f"It gets {len(wrong):,} of all {count:,} documents wrong"
    if len(by_seed) > 1:
        total += (
            f" when its {len(by_seed):,} seeds' probabilities are averaged first. Accuracy counts "
            f"each seed alone, and one gets {(by_seed != evaluated.labels).sum(1).mean():,.1f} "
            "wrong on average"
        )
    mistakes = [(int(indices[at]), int(given[at]), round(100 * float(sure[at]))) for at in wrong]
    return {"total": f"{total}.", "mistakes": mistakes}


def draw(document: Document, show_text: bool) -> str:
    """Its tree, whose leaves are its text."""
    tree = document.tree
    if len(tree.edus) > _MAX_DRAWN_EDUS:
        return f"<p>With {len(tree.edus):,} EDUs, this tree is too large to draw here.</p>"
    if not show_text:
        tree = replace(tree, edus=tuple(Edu(f"{len(e.text.split())} words") for e in tree.edus))
    return tree_html(tree)
