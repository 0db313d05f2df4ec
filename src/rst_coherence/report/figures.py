"""The report's figures, saved so that the same data gives the same bytes."""

import io
import warnings
from collections.abc import Sequence
from typing import Any

import matplotlib
import numpy as np
from anyascii import anyascii
from matplotlib.figure import Figure

from rst_coherence.corpus.document import LABEL_NAMES, LABELS
from rst_coherence.evaluation.metrics import METRICS
from rst_coherence.evaluation.results import Study, VariantResult
from rst_coherence.report.corpus import TreeSurvey

Models = list[VariantResult]
_CLASS_COLOURS = ("#d55e00", "#999999", "#0072b2")  # safe for colour-blind readers
_INK, _PALE = "#1e3a5f", "#b6c8de"
_STYLE: Any = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10,
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "svg.hashsalt": "rst-coherence",
    "text.parse_math": False,
}
_LABEL_CHARACTERS = 24


def draw_figures(
    study: Study, survey: TreeSurvey
) -> tuple[dict[str, dict[str, bytes]], dict[str, bytes]]:
    """Each figure's bytes by name and format; and for the page's, an SVG that fits a phone."""
    models = [model for model in study.variants.values() if model.cells]
    with matplotlib.rc_context(_STYLE):
        figures = {
            "accuracy": _accuracy(models),
            "figure5_classes": _classes(models, narrow=False),
            "trees_by_class": _trees(survey, narrow=False),
        }
        narrow = {"figure5_classes": _classes(models, True), "trees_by_class": _trees(survey, True)}
        files = {
            name: {format: _save(figure, format) for format in ("svg", "pdf")}
            for name, figure in figures.items()
        }
        return files, {name: _save(figure, "svg") for name, figure in narrow.items()}


def draw_means(title: str, points: Sequence[tuple[str, float, Any]], format: str) -> bytes:
    """`points` has each name's mean and interval."""
    names, means, intervals = zip(*points, strict=True)
    # A browser has fonts for every script, so a missing glyph only spoils a guess at a width.
    style = _STYLE | {"font.size": 10, "svg.fonttype": "none"}
    with matplotlib.rc_context(style), warnings.catch_warnings(action="ignore"):
        figure = Figure(figsize=(4.6, 0.75 + 0.3 * len(names)), layout="constrained")
        axis, places = figure.subplots(), range(len(names))
        axis.hlines(places, *zip(*intervals, strict=True), color="#a9cdea", linewidth=7)
        axis.plot(means, places, "o", color="#0060a0", markersize=4)
        _list_down(axis, [_label(name, format) for name in names])
        axis.set_xlabel(title)
        axis.locator_params("x", nbins=5)
        return _save(figure, format)


def _label(name: str, format: str) -> str:
    text = "".join(filter(str.isprintable, anyascii(name) if format == "pdf" else name))
    # Models' names often differ only at their ends.
    half = _LABEL_CHARACTERS // 2
    return text if len(text) <= _LABEL_CHARACTERS else f"{text[:half]}…{text[-half:]}"


def _save(figure: Figure, format: str) -> bytes:
    stream, no_date = io.BytesIO(), {"CreationDate" if format == "pdf" else "Date": None}
    figure.savefig(stream, format=format, metadata=no_date)
    return stream.getvalue()


def _list_down(axis: Any, names: list[str]) -> None:
    axis.set_yticks(range(len(names)), names)
    axis.set_ylim(len(names) - 0.4, -0.6)
    axis.grid(axis="x", color="#e5e7eb")
    axis.set_axisbelow(True)


def _by_model(
    models: Models, panels: int, bar_height: float, narrow: bool = False
) -> tuple[Figure, Any]:
    height = 1.1 + bar_height * len(models)
    figure = Figure(
        figsize=(4, 0.8 * panels * height) if narrow else (9, height), layout="constrained"
    )
    axes = figure.subplots(*((panels, 1) if narrow else (1, panels)), sharey=True)
    for axis in axes:
        _list_down(axis, [model.title[:28] if narrow else model.title for model in models])
    return figure, axes


def _accuracy(models: Models) -> Figure:
    figure, axes = _by_model(models, 2, 0.25)
    places = range(len(models))
    for axis, metric in zip(axes, ("accuracy", "f1_macro"), strict=True):
        cells = [cell for model in models if (cell := model.cell(metric))]
        means = np.array([cell.mean for cell in cells])
        margins = np.array([cell.seed_margin or 0 for cell in cells])
        low, high = np.array([cell.interval for cell in cells]).T
        axis.hlines(
            places, low, high, color=_PALE, linewidth=7, label="95% over seeds and documents"
        )
        axis.hlines(
            places,
            (means - margins).clip(0),
            (means + margins).clip(max=100),
            color=_INK,
            label="95% over seeds",
        )
        axis.plot(means, places, "o", color=_INK, markersize=4)
        axis.axvline(means[0], color="#64748b", linestyle=":", linewidth=1, label="Majority")
        axis.set_title(f"{METRICS[metric].heading}, average over domains (%)")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


def _class_bars(axis: Any, values: Any) -> None:
    """`values` has the three classes for each place on the axis."""
    for index, (name, colour) in enumerate(zip(LABEL_NAMES, _CLASS_COLOURS, strict=True)):
        places = np.arange(len(values)) + 0.27 * (index - 1)
        axis.barh(places, [three[index] for three in values], 0.25, color=colour, label=name)


def _classes(models: Models, narrow: bool) -> Figure:
    figure, axes = _by_model(models, 3, 0.34, narrow)
    for axis, measure in zip(axes, ("precision", "recall", "f1"), strict=True):
        _class_bars(axis, [getattr(model.classes, measure) for model in models])
        axis.set(title=f"{measure.title()} (%)", xlim=(0, 100))
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


def _trees(survey: TreeSurvey, narrow: bool) -> Figure:
    relations = survey.commonest()
    height = 1.8 + 0.22 * len(relations)
    figure = Figure(figsize=(4, 1.5 * height) if narrow else (9, height), layout="constrained")
    if narrow:
        shares, depths = figure.subplots(2, 1, height_ratios=(2, 1))
    else:
        shares, depths = figure.subplots(1, 2, width_ratios=(3, 2))
    _class_bars(shares, [survey.shares(relation) for relation in relations])
    shares.set_yticks(range(len(relations)), relations)
    shares.invert_yaxis()
    shares.set_title("Share of nodes (%)")
    figure.legend(*shares.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    values = [survey.depths[label] for label in LABELS]
    boxes = depths.boxplot(
        values, tick_labels=LABEL_NAMES, patch_artist=True, medianprops={"color": "black"}
    )
    for box, colour in zip(boxes["boxes"], _CLASS_COLOURS, strict=True):
        box.set_facecolor(colour)
    depths.set_title("Tree depth")
    return figure
