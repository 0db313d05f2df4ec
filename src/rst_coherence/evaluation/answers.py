"""What a variant answered, from a study's predictions or from any scores."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from rst_coherence.corpus.columns import read_columns
from rst_coherence.errors import InputError
from rst_coherence.evaluation.predictions import PREDICTIONS, PredictionsAbout
from rst_coherence.evaluation.protocol import Fold, evaluated_indices, sources
from rst_coherence.evaluation.ratings import Array, Ratings
from rst_coherence.evaluation.runs import RUN_COLUMNS
from rst_coherence.models.family import COLUMNS, family_of
from rst_coherence.models.settings import Variant

MAJORITY = "majority"
_SLACK = 0.15  # a prediction may overshoot the ratings by this share of their range
_STRAYS = 0.25  # and this share of the predictions may be further off still
_LEAST_INSIDE = 0.1  # probabilities lie just under a scale that starts at 1, and are not on it


@dataclass(frozen=True)
class Answers:
    """Seeds x documents. `is_on_scale` says that the scores are meant as ratings."""

    classes: Array | None = None
    scores: Array | None = None
    is_on_scale: bool = True

    @property
    def seeds(self) -> int:
        return max(len(values) for values in (self.classes, self.scores) if values is not None)

    def __getitem__(self, index: object) -> "Answers":
        classes, scores = (v if v is None else v[index] for v in (self.classes, self.scores))  # type: ignore[call-overload]
        return replace(self, classes=classes, scores=scores)


@dataclass(frozen=True)
class Runs:
    """A variant's runs. `transfer` is by what it was trained on. Majority has no variant."""

    title: str
    answers: Answers
    about: PredictionsAbout | None = None
    transfer: dict[str, Answers] = field(default_factory=dict)

    @property
    def variant(self) -> Variant | None:
        return self.about.variant if self.about else None

    @property
    def is_settled(self) -> bool:
        """False for one seed of a model that seeds change: its luck cannot be measured."""
        if self.variant is None or self.answers.seeds > 1:
            return True
        return family_of(self.variant).is_deterministic(self.variant)


def read_runs(
    path: Path, evaluated: Ratings, trained_on: Sequence[str | None], columns: Path | None = None
) -> Runs:
    """`columns` has other systems' scores as typed. Predictions round them, which can tie them."""
    about = PredictionsAbout.model_validate(PREDICTIONS.about(path))
    table = PREDICTIONS.read(path, ["prediction", *RUN_COLUMNS])
    seeds = about.variant.train.seeds - len(about.diverged_seeds)
    shape = (seeds, len(trained_on), len(evaluated))
    if len(table) != np.prod(shape):
        raise InputError(f"{path} was made from other documents. Run `dvc repro`.")
    classes, *shares, scores = (table[name].to_numpy() for name in ("prediction", *RUN_COLUMNS))
    if table["score"].null_count:  # format 1, whose score is the expected class
        scores = np.arange(1, 4) @ np.array(shares)
    family, is_on_scale = family_of(about.variant), not table["score"].null_count
    if columns and family.needs == COLUMNS:
        typed = read_columns(columns)[about.variant.source or ""]
        keys = zip(evaluated.domains.tolist(), evaluated.ids.tolist(), strict=True)
        scores = np.tile([typed[key] for key in keys], seeds * len(trained_on))
    if family.has_own_scale:
        is_on_scale = fits_scale(scores, evaluated)
    answers = Answers(classes.reshape(shape), scores.reshape(shape), is_on_scale)
    return _by_source(family.title(about.variant), answers, evaluated, trained_on, about)


def fits_scale(scores: Array, ratings: Ratings) -> bool:
    """Errors and kappa mean something only for scores that are on the ratings' scale."""
    scale = ratings.scale
    slack = _SLACK * (scale.high - scale.low)
    strays = ((scores < scale.low - slack) | (scores > scale.high + slack)).sum()
    inside = ((scale.low <= scores) & (scores <= scale.high)).mean()
    return bool(strays <= max(_STRAYS * scores.size, 1) and inside >= _LEAST_INSIDE)


def majority_runs(ratings: Ratings, folds: Sequence[Fold]) -> Runs:
    indices, trained_on = evaluated_indices(folds), sources(folds)
    classes = np.zeros((1, len(trained_on), len(ratings)), np.int8)
    for fold in folds:
        commonest = np.bincount(ratings.labels[fold.train]).argmax()
        classes[0, trained_on.index(fold.trained_on), fold.evaluate] = commonest
    return _by_source(
        "Majority", Answers(classes[:, :, indices]), ratings[indices], trained_on, None
    )


def own_source(evaluated: Ratings, trained_on: Sequence[str | None]) -> Array:
    """For each document, which of `trained_on` the main tables use: its own domain's model."""
    places = {name: at for at, name in enumerate(trained_on)}
    return np.array([places.get(domain, 0) for domain in evaluated.domains.tolist()], int)


def _by_source(
    title: str,
    answers: Answers,
    evaluated: Ratings,
    trained_on: Sequence[str | None],
    about: PredictionsAbout | None,
) -> Runs:
    main = answers[:, own_source(evaluated, trained_on), np.arange(len(evaluated))]
    transfer = {name: answers[:, at] for at, name in enumerate(trained_on) if name}
    return Runs(title, main, about, transfer)
