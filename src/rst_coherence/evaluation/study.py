"""Everything that the report says about the models, as JSON: results/statistics.json."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from rst_coherence.errors import InputError
from rst_coherence.evaluation.comparisons import MAJORITY, compare
from rst_coherence.evaluation.intervals import (
    ALPHA,
    MultiBootstrap,
    Values,
    by_seed,
    p_value,
    percentile_interval,
    seed_margin,
)
from rst_coherence.evaluation.metrics import Array, by_class, confusions
from rst_coherence.evaluation.predictions import PREDICTIONS
from rst_coherence.evaluation.protocol import Fold
from rst_coherence.evaluation.settings import StatisticsSettings
from rst_coherence.models.settings import Variant

VERSION = 1
_RARELY = 0.05  # a class predicted less often than this share of its documents is as good as unused
_WORST_ERRORS = 2


@dataclass(frozen=True)
class Runs:
    """A row's predictions (seeds x documents). Majority has no variant."""

    predictions: Array
    variant: Variant | None = None
    parameters: int = 0
    diverged: Sequence[int] = ()


def read_runs(path: Path, documents: int) -> Runs:
    about = PREDICTIONS.about(path)
    predictions = PREDICTIONS.read(path, ["prediction"])["prediction"].to_numpy()
    variant = Variant.model_validate(about["variant"])
    if len(predictions) != documents * (variant.train.seeds - len(about["diverged_seeds"])):
        raise InputError(f"{path} was made from other documents. Run `dvc repro`.")
    return Runs(
        predictions.reshape(-1, documents), variant, about["parameters"], about["diverged_seeds"]
    )


def majority_runs(labels: Array, folds: Sequence[Fold]) -> Runs:
    predictions = np.zeros(len(labels), np.int8)
    for fold in folds:
        predictions[fold.evaluate] = np.bincount(labels[fold.train]).argmax()
    return Runs(predictions[predictions > 0][None])


def read_study(path: Path) -> dict[str, Any]:
    try:
        study = dict(json.loads(path.read_text("utf-8")))
    except (OSError, ValueError):
        raise InputError(f"{path} is missing or damaged. Run `dvc repro`.") from None
    if study["version"] > VERSION:
        raise InputError(f"{path} was written by a later release; upgrade rst-coherence.")
    return study


def summarise(
    labels: Array, domains: Array, runs: Mapping[str, Runs], settings: StatisticsSettings
) -> dict[str, Any]:
    """`runs` includes Majority. A row whose every seed diverged has no figures."""
    usable = {name: row for name, row in runs.items() if len(row.predictions)}
    bootstrap = MultiBootstrap(labels, domains, settings.resamples, settings.seed)
    seeds = {name: by_seed(labels, domains, row.predictions) for name, row in usable.items()}
    resampled = {name: bootstrap.resample(row.predictions, name) for name, row in usable.items()}
    titles = _titles(runs)
    rows = {
        name: {
            "title": titles[name],
            "variant": row.variant.model_dump() if row.variant else None,
            "seeds": len(row.predictions),
            "diverged_seeds": list(row.diverged),
            "parameters": row.parameters,
            "cells": _cells(name, seeds, resampled) if name in usable else None,
            **(_diagnosis(labels, domains, row.predictions, seeds[name]) if name in usable else {}),
        }
        for name, row in runs.items()
    }
    variants = {name: row.variant for name, row in usable.items() if row.variant}
    return {
        "version": VERSION,
        "domains": dict(sorted(Counter(domains.tolist()).items())),
        "resamples": settings.resamples,
        "rows": rows,
        "comparisons": compare(variants, seeds, resampled, titles),
    }


def _cells(
    name: str, seeds: Mapping[str, Values], resampled: Mapping[str, Values]
) -> dict[str, Any]:
    def cell(domain: str, metric: str) -> dict[str, Any]:
        own = resampled[name][domain][metric]
        leads = [
            own - values[domain][metric] for other, values in resampled.items() if other != name
        ]
        return {
            "mean": float(seeds[name][domain][metric].mean()),
            "seed_margin": seed_margin(seeds[name][domain][metric]),
            "interval": percentile_interval(own),
            "best": bool(leads) and all(d.mean() > 0 and p_value(d) < ALPHA for d in leads),
        }

    return {domain: {m: cell(domain, m) for m in values} for domain, values in seeds[name].items()}


def _diagnosis(labels: Array, domains: Array, predictions: Array, values: Values) -> dict[str, Any]:
    def counts(chosen: Array) -> Array:
        return confusions(labels[chosen], predictions[:, chosen], np.ones((1, chosen.sum())))[
            :, :, 0
        ]

    def classes(chosen: Array) -> dict[str, list[float]]:
        return {name: value.mean(1).tolist() for name, value in by_class(counts(chosen)).items()}

    everything = np.ones(len(labels), bool)
    confusion = counts(everything).mean(2)
    distance = np.abs(predictions - labels).mean(0)
    worst = [at for at in np.argsort(-distance, kind="stable")[:_WORST_ERRORS] if distance[at] > 0]
    return {
        "classes": classes(everything),
        "classes_by_domain": {
            name: classes(domains == name) for name in np.unique(domains).tolist()
        },
        "confusion": confusion.tolist(),
        "unused_classes": (
            np.flatnonzero(confusion.sum(0) < _RARELY * confusion.sum(1)) + 1
        ).tolist(),
        "seed_quantiles": np.quantile(values["average"]["accuracy"], np.linspace(0, 1, 5)).tolist(),
        "worst_errors": [[int(at), float(predictions[:, at].mean())] for at in worst],
    }


def model_name(variant: Mapping[str, Any] | None) -> str:
    if variant is None:
        return "Majority"
    if variant["family"] == "extended":
        return {"length": "Length", "tfidf": "TF-IDF", None: "Encoder"}[variant["baseline"]]
    return "RST-Rec" if not variant["parseq"] else "Ensemble" if variant["tree"] else "ParSeq"


def _titles(runs: Mapping[str, Runs]) -> dict[str, str]:
    titles = {MAJORITY: model_name(None)}
    for name, row in runs.items():
        if variant := row.variant:
            flags = (variant.tree, variant.nuclearity, variant.relations, variant.edus)
            marks = "+".join(m for m, on in zip(("T", "NS", "R", "E"), flags, strict=True) if on)
            loss = "" if variant.train.loss == "cross_entropy" else f"({variant.train.loss})"
            titles[name] = " ".join(filter(None, (model_name(variant.model_dump()), marks, loss)))
    uses = Counter(titles.values())
    return {
        name: title if uses[title] == 1 else f"{title} [{name}]" for name, title in titles.items()
    }
