"""Which documents each fitted model learns from, and which it is scored on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rst_coherence.errors import InputError
from rst_coherence.evaluation.ratings import Ratings
from rst_coherence.evaluation.settings import Evaluation
from rst_coherence.models.learner import Indices

FOLDS = 5
OTHER_DOMAINS = "all other domains"


@dataclass(frozen=True)
class Fold:
    """Under `transfer`, `trained_on` names the row of the matrix that the fold belongs to."""

    train: Indices
    evaluate: Indices
    dev: Indices
    trained_on: str | None = None


def make_folds(
    ratings: Ratings, evaluation: Evaluation, separate_domains: bool = False
) -> list[Fold]:
    """The folds of each `trained_on` evaluate each document once. No seed changes them."""
    train, dev, test = (np.flatnonzero(ratings.splits == s) for s in ("train", "dev", "test"))
    whole, domains = Fold(train, test, dev), np.unique(ratings.domains).tolist()

    def within(indices: Indices, domain: str) -> Indices:
        return indices[ratings.domains[indices] == domain]

    def only(fold: Fold, domain: str) -> Fold:
        train, evaluate, dev = (within(r, domain) for r in (fold.train, fold.evaluate, fold.dev))
        return Fold(train, evaluate, dev)

    def without(domain: str) -> Fold:
        own = only(whole, domain)
        return Fold(np.setdiff1d(train, own.train), own.evaluate, np.setdiff1d(dev, own.dev))

    if evaluation in ("leave_one_domain_out", "transfer") and len(domains) < 2:
        raise InputError(
            f"evaluation: {evaluation} needs two domains or more. Name their column in "
            "corpus.table.columns.domain, or add a corpus under corpus.others."
        )
    if evaluation == "leave_one_domain_out":
        folds = [without(domain) for domain in domains]
    elif evaluation == "transfer":
        folds = [replace(only(whole, d), evaluate=test, trained_on=d) for d in domains]
        if len(domains) > 2:  # with two, that is the other's row over again
            folds += [replace(without(domain), trained_on=OTHER_DOMAINS) for domain in domains]
    else:
        if evaluation == "cross_validation":
            folds = [Fold(np.setdiff1d(train, part), part, dev) for part in _dealt(ratings, train)]
        else:
            folds = [whole if evaluation == "test" else Fold(train, dev, dev[:0])]
        if separate_domains:
            folds = [only(fold, domain) for fold in folds for domain in domains]
    return _usable(folds, ratings, evaluation)


def evaluated_indices(folds: Sequence[Fold]) -> Indices:
    return np.unique(np.concatenate([fold.evaluate for fold in folds]))


def sources(folds: Sequence[Fold]) -> list[str | None]:
    return list(dict.fromkeys(fold.trained_on for fold in folds))


def _dealt(ratings: Ratings, train: Indices) -> list[Indices]:
    """Dealing a sorted shuffle in turn stratifies by domain and label. A unit has one turn."""
    shuffle = np.random.default_rng(0).permutation(len(train))
    dealt = train[np.lexsort((shuffle, ratings.labels[train], ratings.domains[train]))]
    turns: dict[int, int] = {}
    fold_of = (
        np.array([turns.setdefault(unit, len(turns)) for unit in ratings.units[dealt]]) % FOLDS
    )
    return [np.sort(dealt[fold_of == fold]) for fold in range(FOLDS)]


def _usable(folds: list[Fold], ratings: Ratings, evaluation: Evaluation) -> list[Fold]:
    folds = [fold for fold in folds if len(fold.evaluate)]
    if not folds and evaluation == "dev":
        raise InputError("evaluation is dev, but the corpus has no dev rows. Use cross_validation.")
    if not folds:
        raise InputError("No parsed document is left to evaluate on; the corpus needs more rows.")
    for fold in folds:
        if not len(fold.train):
            raise InputError(
                f"Domain {fold.trained_on or ratings.domains[fold.evaluate[0]]} has no parsed "
                "training document outside the groups being evaluated. Add some, or set "
                "train.domains to pooled."
            )
    return folds
