"""The records of a CSV or TSV file."""

import csv
from collections import Counter, deque
from collections.abc import Iterator
from itertools import count

from rst_coherence.corpus.file_lines import FileLines, Line
from rst_coherence.errors import InputError

Record = tuple[int, list[str] | InputError]
_OPEN_QUOTE = (
    'a quotation mark is not closed, or the file is cut short. Inside a quoted cell, write " as "".'
)


def delimited_records(lines: FileLines, delimiter: str) -> Iterator[Record]:
    if delimiter == "\t" and _is_unquoted(lines):
        return ((ln.number, ln.fault or ln.text.rstrip("\n").split("\t")) for ln in lines)
    return _quoted_records(lines, delimiter)


def _is_unquoted(lines: FileLines) -> bool:
    """Many programs write TSV with no quoting, so a text may open with a quotation mark."""
    if len({line.text.count("\t") for line in lines if line.text != "\n"}) != 1:
        return False
    return any(
        isinstance(cells, InputError) or any("\t" in cell and "\n" in cell for cell in cells)
        for _, cells in _quoted_records(lines, "\t")
    )


def _quoted_records(lines: FileLines, delimiter: str) -> Iterator[Record]:
    fresh = iter(lines)
    widths: Counter[int] = Counter()
    again: deque[Line] = deque()
    taken: list[Line] = []

    def feed() -> Iterator[str]:
        while line := (again.popleft() if again else next(fresh, None)):
            taken.append(line)
            yield line.text

    for number in count(1):
        taken.clear()
        try:
            cells = next(
                csv.reader(feed(), delimiter=delimiter, strict=True, skipinitialspace=True)
            )
        except StopIteration:
            return
        except csv.Error:
            # An open quotation mark swallows the rows after it. Go back to the first whole one.
            width = max(widths, key=lambda w: (w > 1, widths[w]), default=0)
            whole = (n for n, ln in enumerate(taken) if n and _width(ln, delimiter) == width)
            again.extendleft(reversed(taken[next(whole, len(taken)) :]))
            yield number, InputError(f"{lines.path}, row {number}: {_OPEN_QUOTE}")
        else:
            widths[len(cells)] += 1
            yield number, next((line.fault for line in taken if line.fault), cells)


def _width(line: Line, delimiter: str) -> int:
    return len(next(csv.reader([line.text], delimiter=delimiter)))
