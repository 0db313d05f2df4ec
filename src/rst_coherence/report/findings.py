"""Sentences, a plot, tables and texts for a terminal, a notebook or a page of their own."""

import base64
import io
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from anyascii import anyascii
from jinja2 import Environment, StrictUndefined

from rst_coherence.errors import printable
from rst_coherence.report.summary import print_rows
from rst_coherence.report.table import Table
from rst_coherence.report.yardsticks import on_its_scale
from rst_coherence.scoring.comparing import Rated

_INK, _PALE = "#0060a0", "#a9cdea"
_LABEL_CHARACTERS = 24
_STYLE: Any = {
    "font.size": 10,
    "pdf.fonttype": 42,
    "svg.fonttype": "none",  # a browser has fonts for every script
    "svg.hashsalt": "rst-coherence",
    "text.parse_math": False,
}


@dataclass(frozen=True)
class Plot:
    """`points` has each name's mean and interval."""

    axis: str
    points: Sequence[tuple[str, float, tuple[float, float]]]

    def draw(self, format: str) -> bytes:
        import matplotlib
        from matplotlib.figure import Figure

        names, means, intervals = zip(*self.points, strict=True)
        places, stream = range(len(names)), io.BytesIO()
        # A glyph that matplotlib lacks matters only to its guess of a label's width.
        with matplotlib.rc_context(_STYLE), warnings.catch_warnings(action="ignore"):
            figure = Figure(figsize=(4.6, 0.75 + 0.3 * len(names)), layout="constrained")
            axes = figure.subplots()
            axes.hlines(places, *zip(*intervals, strict=True), color=_PALE, linewidth=7)
            axes.plot(means, places, "o", color=_INK, markersize=4)
            axes.set_yticks(places, [_label(name, format) for name in names])
            axes.set_ylim(len(names) - 0.4, -0.6)
            axes.set_xlabel(self.axis)
            axes.locator_params("x", nbins=5)
            axes.grid(axis="x", color="#e5e7eb")
            axes.set_axisbelow(True)
            axes.spines[["top", "right"]].set_visible(False)
            no_date = {"CreationDate" if format == "pdf" else "Date": None}
            figure.savefig(stream, format=format, metadata=no_date)
        return stream.getvalue()


@dataclass(frozen=True)
class Findings:
    answer: Sequence[str]
    cautions: Sequence[str]
    plot: Plot | None
    tables: Sequence[Table]
    notes: Sequence[str] = ()
    worst: Mapping[str, Sequence[Rated]] = field(default_factory=dict)

    def to_html(self, page_title: str | None = None) -> str:
        """A whole page if it has a title."""
        environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
        environment.filters["figure"] = on_its_scale
        template = Path(__file__).with_name("findings.html").read_text("utf-8")
        drawing = base64.b64encode(self.plot.draw("svg")).decode() if self.plot else None
        return environment.from_string(template).render(
            vars(self), drawing=drawing, page_title=page_title
        )


def print_table(table: Table) -> None:
    print_rows(table.title, [table.header, *([cell.plain() for cell in row] for row in table.rows)])


def say(*lines: str) -> None:
    print(*map(printable, lines), sep="\n")


def _label(name: str, format: str) -> str:
    text = "".join(filter(str.isprintable, anyascii(name) if format == "pdf" else name))
    # Models' names often differ only at their ends.
    half = _LABEL_CHARACTERS // 2
    return text if len(text) <= _LABEL_CHARACTERS else f"{text[:half]}…{text[-half:]}"
