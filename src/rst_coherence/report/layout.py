"""How a table is cut and set, so that all of it shows on a phone and on paper."""

import math

from rst_coherence.report.table import Table

# Widths count digits, in a wide font at page.css's sizes.
_PHONE, _PAPER = 40, 100
_LONGEST_WORD = 19  # a longer one is broken
_SMALL, _BOLD, _PADDING = 0.86, 1.1, 1
_HALF_WIDTH = " .,[]()-il"


def pieces(table: Table) -> list[tuple[list[int], str]]:
    """Each piece's columns, and its classes in page.css. A table too wide for paper has several."""
    names = list(range(1 + table.flags))
    values = list(range(len(names), len(table.header)))
    if table.layout == "average" and len(values) == 2:
        values.pop()  # the average of one domain says it over again
    widths = [_width(table, column) for column in range(len(table.header))]

    def width(columns: list[int]) -> float:
        return sum(widths[column] for column in columns)

    if table.layout == "cards":
        return [(names + values, "cards sentences")]
    most = len(values)
    while most > 1 and any(width(names + part) > _PAPER for part in _cut(values, most)):
        most -= 1
    parts = _cut(values, most)
    classes = ["roomy"] if most <= 2 else []
    if any(width([0, *part]) > _PHONE for part in parts):
        classes.append("cards")
    return [(names + part, " ".join(classes)) for part in parts]


def _cut(columns: list[int], most: int) -> list[list[int]]:
    """Into as few parts as hold them, of even size."""
    count, parts = len(columns), math.ceil(len(columns) / most)
    return [columns[n * count // parts : (n + 1) * count // parts] for n in range(parts)]


def _width(table: Table, column: int) -> float:
    """At its narrowest, with names and headings broken at their spaces."""
    cells = [row[column] for row in table.rows]
    widths = [min(_BOLD * _length(word), _LONGEST_WORD) for word in table.header[column].split()]
    for cell in cells:
        if column in table.text_columns:
            widths += [min(_length(word), _LONGEST_WORD) for word in cell.text.split()]
        else:
            widths.append(_BOLD * _length(cell.text) + _SMALL * _length(f" {cell.margin}"))
            widths += [_SMALL * _length(note) for note in cell.notes]
    return max(widths, default=0) + _PADDING


def _length(text: str) -> float:
    return sum(0.55 if character in _HALF_WIDTH else 1 for character in text)
