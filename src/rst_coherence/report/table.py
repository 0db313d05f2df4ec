"""A table, and its CSV, Markdown and LaTeX forms. Users' names stay text in all of them."""

import csv
import io
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from anyascii import anyascii

from rst_coherence.storage.files import write_text

_NUMBER = re.compile(r"[-+]?[\d.]+(?:e-\d+)?")
_MARKDOWN = re.compile(r"([\\`*_\[\]<>|&~$!])")
_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # After a line break, LaTeX would read these as its arguments.
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "±": r"$\pm$",
    "✓": r"$\surd$",
}


@dataclass(frozen=True)
class Cell:
    """`margin` stands beside the text, and each of `notes` on a line under it."""

    text: str
    margin: str = ""
    notes: tuple[str, ...] = ()
    bold: bool = False
    narrow: str = ""  # what a narrow page shows in place of the text

    def plain(self) -> str:
        return " ".join(filter(None, (self.text, self.margin, *self.notes)))


@dataclass(frozen=True)
class Table:
    name: str  # of its files
    title: str
    caption: str
    header: list[str]
    rows: list[list[Cell]] = field(default_factory=list)
    text_columns: tuple[int, ...] = (0,)
    layout: str = ""  # "average" if the last column averages the rest; "cards" for sentences
    flags: int = 0  # how many columns of ticks follow the names

    def write(self, folder: Path) -> None:
        forms = {"csv": self.to_csv(), "md": self.to_markdown(), "tex": self.to_latex()}
        for suffix, text in forms.items():
            write_text(folder / f"{self.name}.{suffix}", text)

    def add(self, *cells: Cell | str) -> None:
        self.rows.append([Cell(cell) if isinstance(cell, str) else cell for cell in cells])

    def lines(self) -> list[list[str]]:
        return [self.header, *([cell.plain() for cell in row] for row in self.rows)]

    def to_csv(self) -> str:
        return as_csv(self.lines())

    def to_markdown(self) -> str:
        lines = [list(map(_markdown, self.header))]
        lines.append(["---" if i in self.text_columns else "---:" for i in range(len(self.header))])
        for row in self.rows:
            lines.append([("**{}**" if c.bold else "{}").format(_markdown(c.plain())) for c in row])
        body = "".join(f"| {' | '.join(line)} |\n" for line in lines)
        return f"{body}\n{_markdown(f'{self.title}. {self.caption}')}\n"

    def to_latex(self) -> str:
        columns = "".join("l" if i in self.text_columns else "r" for i in range(len(self.header)))
        rows = [" & ".join(map(_latex_cell, row)) + r" \\" for row in self.rows]
        lines = [
            r"% Needs \usepackage{booktabs,graphicx}",
            r"\begin{table*}\centering",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{columns}}}\toprule",
            " & ".join(map(_latex, self.header)) + r" \\ \midrule",
            *rows,
            r"\bottomrule\end{tabular}}",
            rf"\caption{{{_latex(f'{self.title}. {self.caption}')}}}",
            r"\end{table*}",
        ]
        return "\n".join(lines) + "\n"


def as_csv(lines: Iterable[Iterable[object]]) -> str:
    stream = io.StringIO()
    cells = (["" if cell is None else defused(str(cell)) for cell in line] for line in lines)
    csv.writer(stream, lineterminator="\n").writerows(cells)
    return "\ufeff" + stream.getvalue()  # Excel needs the mark to read UTF-8


def defused(text: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless it is plainly a number."""
    starts_like_formula = text.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{text}" if starts_like_formula and not _NUMBER.fullmatch(text) else text


def _markdown(text: str) -> str:
    return _MARKDOWN.sub(r"\\\1", " ".join(text.split()))


def _latex(text: str) -> str:
    # pdfLaTeX stops at most characters outside ASCII.
    plain = "".join(c if c in _LATEX else anyascii(c) for c in " ".join(text.split()))
    return "".join(_LATEX.get(c, c) for c in plain if c.isprintable())


def _latex_cell(cell: Cell) -> str:
    text = rf"\textbf{{{_latex(cell.text)}}}" if cell.bold else _latex(cell.text)
    text += rf"\,{{\scriptsize {_latex(cell.margin)}}}" if cell.margin else ""
    notes = "".join(rf"\\{{\scriptsize {_latex(note)}}}" for note in cell.notes)
    return rf"\begin{{tabular}}[t]{{@{{}}r@{{}}}}{text}{notes}\end{{tabular}}" if notes else text
