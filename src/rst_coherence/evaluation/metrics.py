"""Every metric: its name, range, direction and computation. To add one, add it here.

A computation gives resamples x seeds, with NaN where it is undefined.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from rst_coherence.evaluation.answers import Answers
from rst_coherence.evaluation.correlation import PARTS
from rst_coherence.evaluation.ratings import Array, Ratings
from rst_coherence.evaluation.sample import Sample

_MAX_SYSTEMS = 300


@dataclass(frozen=True)
class Metric:
    """Metrics of the three classes are in percent, and average the domains as the paper does.

    The rest judge continuous scores, and their "average" is over all documents together.
    """

    name: str
    title: str
    compute: Callable[[Sample], Array]
    low: float = -1
    high: float = 1
    higher_is_better: bool = True
    of_classes: bool = False
    needs: Callable[[Ratings, Answers], bool] = lambda ratings, answers: True
    table: str | None = None  # the name of its own table by domain, if it has one
    for_dvc: bool = False  # whether it goes in results/metrics.json
    within_groups: bool = False  # so that a group whose ratings are all equal tells it nothing
    skips_constant: bool = False  # a published convention, which rewards ties

    def applies(self, ratings: Ratings, answers: Answers) -> bool:
        given = answers.classes if self.of_classes else answers.scores
        return given is not None and self.needs(ratings, answers)

    @property
    def digits(self) -> int:
        return 1 if self.of_classes else 3

    @property
    def heading(self) -> str:
        return self.title[0].upper() + self.title[1:]

    def lead(self, difference: Array | float) -> Array | float:
        """A difference, as positive where it is for the better."""
        return difference if self.higher_is_better else -difference


def _accuracy(sample: Sample) -> Array:
    return np.asarray(100 * sample.counts.trace() / sample.counts.sum((0, 1)))


def _weighted_f1(sample: Sample) -> Array:
    support = sample.counts.sum(1)
    return np.asarray(np.nansum(sample.classes["f1"] * support, 0) / support.sum(0))


def _class_kappa(sample: Sample) -> Array:
    counts, costs = sample.counts, np.subtract.outer(range(3), range(3))[:, :, None, None] ** 2
    by_chance = counts.sum(1)[:, None] * counts.sum(0)[None] / counts.sum((0, 1))
    return np.asarray(100 - 100 * (costs * counts).sum((0, 1)) / (costs * by_chance).sum((0, 1)))


def _neutral_recall(sample: Sample) -> Array:
    return np.where(sample.counts[1].sum(0) > 0, sample.classes["recall"][1], np.nan)


def _rating_kappa(sample: Sample) -> Array:
    """Weighted kappa's sums over a table of counts come to these means."""
    scale = sample.ratings.scale
    middle, span = sample.ratings.scores.mean(), scale.high - scale.low
    true, given = (
        (scale.nearest(values) - middle) / span for values in (sample.ratings.scores, sample.scores)
    )
    by_chance = sample.mean(true**2) + sample.mean(given**2)
    by_chance -= 2 * sample.mean(true) * sample.mean(given)
    return np.where(by_chance > 1e-9, 1 - sample.mean((true - given) ** 2) / by_chance, np.nan)


def _pair_accuracy(sample: Sample) -> Array:
    """Of the pairs that people ranked (inside a group, where there are groups). A tie is half."""
    parts = sample.pooled if sample.ratings.groups is None else sample.by_group[0]
    net, ranked = parts[PARTS.index("net_pairs")], parts[PARTS.index("ranked_pairs")]
    return np.asarray(0.5 + net / ranked / 2)


def _is_on_scale(ratings: Ratings, answers: Answers) -> bool:
    return answers.is_on_scale


def _has_level(ratings: Ratings, level: str) -> bool:
    segments = ratings.groups if level.startswith("by_group") else ratings.systems
    if segments is None:
        return level == "pooled"
    return level != "between_systems" or 1 < len(np.unique(segments)) <= _MAX_SYSTEMS


_LEVELS: dict[str, Callable[[Sample], Array]] = {
    "pooled": lambda sample: sample.pooled,
    "by_group": lambda sample: sample.by_group[0],
    "within_system": lambda sample: sample.within_system[0],
    "by_group_skipping_constant": lambda sample: sample.by_group[1],
    "within_system_skipping_constant": lambda sample: sample.within_system[1],
    "between_systems": lambda sample: sample.between_systems,
}


def _correlation(kind: str, level: str) -> Metric:
    name = kind if level == "pooled" else f"{kind}_{level}"
    skips_constant = level.endswith("skipping_constant")
    return Metric(
        name,
        name.replace("_skipping", ", skipping").replace("_", " ").capitalize(),
        lambda sample: _LEVELS[level](sample)[PARTS.index(kind)],
        needs=lambda ratings, answers: _has_level(ratings, level),
        for_dvc=kind == "spearman" and not skips_constant,
        within_groups=level.startswith("by_group"),
        skips_constant=skips_constant,
    )


_of_classes = partial(Metric, low=0, high=100, of_classes=True)
METRICS = {
    metric.name: metric
    for metric in (
        _of_classes("accuracy", "accuracy", _accuracy, table="table1_accuracy", for_dvc=True),
        _of_classes(
            "f1_weighted", "weighted F1", _weighted_f1, table="table2_f1_weighted", for_dvc=True
        ),
        _of_classes(
            "f1_macro",
            "macro F1",
            lambda s: s.classes["f1"].mean(0),
            table="f1_macro",
            for_dvc=True,
        ),
        _of_classes("kappa", "quadratic weighted kappa", _class_kappa, low=-100, table="kappa"),
        _of_classes("neutral_recall", "neutral recall", _neutral_recall),
        *(_correlation(kind, level) for kind in PARTS[:3] for level in _LEVELS),
        Metric("pair_accuracy", "pair accuracy", _pair_accuracy, low=0, within_groups=True),
        Metric("qwk", "quadratic weighted kappa of ratings", _rating_kappa, needs=_is_on_scale),
        Metric(
            "mae",
            "mean absolute error",
            lambda sample: sample.mean(np.abs(sample.scores - sample.ratings.scores)),
            low=0,
            high=np.inf,
            higher_is_better=False,
            needs=_is_on_scale,
        ),
    )
}


def leading_metric(ratings: Ratings, are_classes: bool) -> str:
    """The one that suits the ratings."""
    if are_classes:
        return "accuracy"
    if ratings.groups is None or np.median(np.unique(ratings.groups, return_counts=True)[1]) < 4:
        return "spearman"
    return "spearman_by_group"
