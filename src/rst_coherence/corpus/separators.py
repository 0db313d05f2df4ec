"""Numbers such as 1,525, whose separator may mark either decimals or thousands."""

import math
import re
from collections.abc import Sequence

from rst_coherence.corpus.entries import Problems, parse_number
from rst_coherence.corpus.rows import Row

_LIKE_THOUSANDS = re.compile(r"\s*[-+\u2212]?[1-9]\d{0,2}[.,]\d{3}\s*")


def read_numbers(rows: Sequence[Row], column: str, problems: Problems) -> list[float]:
    """NaN for a cell that is reported as no number."""
    check_separators(rows, column, problems)
    numbers = [parse_number(row[column]) for row in rows]
    for row, number in zip(rows, numbers, strict=True):
        if number is None:
            problems.add(row.place, f"{column} is {row[column].strip()[:30]!r}, not a number.")
    return [math.nan if number is None else number for number in numbers]


def check_separators(rows: Sequence[Row], column: str, problems: Problems) -> None:
    """Such a number has decimals if its column, or the file's delimiter, shows that it has."""
    numbers = [row for row in rows if parse_number(row[column]) is not None]
    plain = [row[column] for row in numbers if not _LIKE_THOUSANDS.fullmatch(row[column])]
    decimal_marks = {mark for mark in ".," if any(mark in cell for cell in plain)}
    for row in numbers:
        cell = row[column].strip()
        usual = {".", ","} if row.has_semicolons else {"."}
        mark = "," if "," in cell else "."
        if _LIKE_THOUSANDS.fullmatch(cell) and mark not in (decimal_marks or usual):
            problems.add(
                row.place,
                f"{column} is {cell!r}, which is ambiguous: the {mark!r} may mark decimals or "
                f"thousands. Write the column's numbers as {cell.replace(mark, '')} or as "
                f"{cell.replace(mark, '.')}, with decimal points only.",
            )
