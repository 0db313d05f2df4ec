"""Which documents each fitted model learns from, and which it is scored on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rst_coherence.errors import InputError
from rst_coherence.models.learner import Rows
from rst_coherence.models.settings import Evaluation

FOLDS = 5
FOLD_COLUMNS = ["domain", "split", "label", "text"]


@dataclass(frozen=True)
class Fold:
    train: Rows
    evaluate: Rows


def make_folds(
    ratings: Mapping[str, Sequence[Any]],
    evaluation: Evaluation,
    separate_domains: bool = False,
) -> list[Fold]:
    """Folds that between them evaluate each document once. They are the same for every seed."""
    splits, domain, labels = (np.asarray(ratings[name]) for name in ("split", "domain", "label"))
    train = np.flatnonzero(splits == "train")
    if evaluation == "test":
        folds = [Fold(train, np.flatnonzero(splits == "test"))]
    else:
        # Dealing a sorted shuffle in turn stratifies by domain and label.
        shuffle = np.random.default_rng(0).permutation(len(train))
        dealt = train[np.lexsort((shuffle, labels[train], domain[train]))]
        turns: dict[str, int] = {}  # copies of a text share a turn, so none is on both sides
        texts = (" ".join(ratings["text"][row].split()) for row in dealt)
        fold_of = np.array([turns.setdefault(text, len(turns)) % FOLDS for text in texts])
        held_out = [np.sort(dealt[fold_of == fold]) for fold in range(FOLDS)]
        folds = [Fold(np.setdiff1d(train, rows), rows) for rows in held_out]
    if separate_domains:
        folds = [
            Fold(
                fold.train[domain[fold.train] == name], fold.evaluate[domain[fold.evaluate] == name]
            )
            for fold in folds
            for name in np.unique(domain)
        ]
    folds = [fold for fold in folds if len(fold.evaluate)]
    if not folds:
        raise InputError("No parsed document is left to evaluate on; the corpus needs more rows.")
    for fold in folds:
        if not len(fold.train):
            raise InputError(
                f"Domain {domain[fold.evaluate[0]]} has no parsed training document. "
                "Add some, or set train.domains to pooled."
            )
    return folds
