"""The results in the shapes that `dvc metrics` and `dvc plots` read."""

from collections import defaultdict
from typing import Any

from rst_coherence.corpus.document import LABEL_NAMES
from rst_coherence.evaluation.metrics import METRICS
from rst_coherence.evaluation.results import Estimate, Study


def metrics(study: Study) -> dict[str, Any]:
    return {
        name: {
            domain: {metric: cell.mean for metric, cell in _tracked(study, cells).items()}
            for domain, cells in result.cells.items()
        }
        for name, result in study.variants.items()
        if result.cells
    }


def details(study: Study) -> dict[str, Any]:
    """By variant and domain: each 95% interval's half-width over seeds, and each class's scores."""
    found: dict[str, Any] = defaultdict(dict)
    for name, result in study.variants.items():
        for domain, cells in (result.cells or {}).items():
            margins = {metric: cell.seed_margin for metric, cell in _tracked(study, cells).items()}
            found[name][domain] = {"seed_margin": margins} if result.seeds > 1 else {}
        for domain, classes in result.classes_by_domain.items():
            for measure, values in classes:
                found[name][domain][measure] = dict(zip(LABEL_NAMES, values, strict=True))
                average = found[name]["average"].setdefault(measure, dict.fromkeys(LABEL_NAMES, 0))
                for label, value in zip(LABEL_NAMES, values, strict=True):
                    average[label] += value / len(result.classes_by_domain)
    return found


def mean_plot(study: Study) -> list[dict[str, Any]]:
    points = []
    for name, result in study.variants.items():
        if cells := (result.cells or {}).get("average"):
            means = {metric: cell.mean for metric, cell in cells.items()}
            margins = {f"{m}_seed_margin": c.seed_margin for m, c in _tracked(study, cells).items()}
            points.append({"variant": name, **means, **margins})
    return points


def class_plot(study: Study) -> list[dict[str, Any]]:
    return [
        {"row": f"{name}: {label}", "variant": name, "class": label}
        | {measure: values[index] for measure, values in result.classes}
        for name, result in study.variants.items()
        if result.classes
        for index, label in enumerate(LABEL_NAMES)
    ]


def _tracked(study: Study, cells: dict[str, Estimate]) -> dict[str, Estimate]:
    """A study of three classes keeps the paper's three metrics, and no others."""
    are_classes = METRICS[study.lead].of_classes
    return {
        name: cell
        for name, cell in cells.items()
        if METRICS[name].for_dvc and (METRICS[name].of_classes or not are_classes)
    }
