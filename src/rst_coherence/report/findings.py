"""Sentences, a plot, tables and texts for a terminal, a notebook or a page of their own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from rst_coherence.errors import InputError, printable
from rst_coherence.report.page import render
from rst_coherence.report.table import Table


@dataclass(frozen=True)
class Findings:
    """The plot has each name's mean and interval in `points`, along `axis`."""

    answer: Sequence[str]
    cautions: Sequence[str]
    tables: Sequence[Table]
    axis: str = ""
    points: Sequence[tuple[str, float, tuple[float, float]]] = ()
    notes: Sequence[str] = ()

    def draw(self, format: str) -> bytes:
        from rst_coherence.report.figures import draw_means  # matplotlib is slow to import

        return draw_means(self.axis, self.points, format)

    def to_html(self, page_title: str = "", worst: Mapping[str, object] | None = None) -> str:
        """A whole page if it has a title. `worst` has each system's worst texts."""
        drawing = self.draw("svg") if self.points else None
        more = {"drawing": drawing, "page_title": page_title, "worst": worst or {}}
        return render("findings.html", **vars(self), **more)


def say(*lines: str) -> None:
    print(*map(printable, lines), sep="\n")


def require_folder(folder: str | PathLike[str]) -> Path:
    path = Path(folder)
    nearest = next(part for part in (path, *path.absolute().parents) if part.exists())
    if not nearest.is_dir():
        raise InputError(f"--out: {nearest} is a file; name a folder.")
    return path
