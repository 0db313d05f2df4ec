"""Any table as rows of strings, exactly as typed: CSV, TSV, xlsx, JSON, JSON Lines or Parquet."""

import csv
import io
import re
import unicodedata
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from rst_coherence.corpus.json_rows import Records, flatten, read_records
from rst_coherence.errors import InputError
from rst_coherence.storage.files import read_text, require_file

MAX_TABLE_BYTES = 2**30
TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".ndjson", ".parquet")
_TITLE_ROWS, _COLUMNS_SHOWN = 30, 60
_XLSX_CONTROL = re.compile(r"_x(00[01][0-9A-Fa-f])_")  # how Excel stores a carriage return

# Numbered lines of cells, from the top of a file or sheet.
Grid = Iterable[tuple[int, Sequence[Any]]]


class MissingColumnError(InputError):
    """Callers add which setting names the column."""


@dataclass(frozen=True, slots=True)
class Row:
    """`row[name]` ignores the case and spacing of the header, and is "" for a missing cell."""

    place: str
    cells: dict[str, str | InputError]  # a fault is raised only if its column is used
    has_semicolons: bool = False  # between its cells, as where commas mark decimals

    def __getitem__(self, column: str) -> str:
        cell = self.cells.get(fold(column), "")
        if isinstance(cell, InputError):
            raise cell
        return cell

    def __contains__(self, column: str) -> bool:
        return fold(column) in self.cells


@lru_cache(2**12)
def fold(name: str) -> str:
    """A name without its case, spaces, dashes and underscores."""
    name = unicodedata.normalize("NFKC", name)
    return "".join(name.casefold().replace("_", " ").replace("-", " ").split())


def read_rows(
    path: Path,
    encoding: str = "utf-8",
    required: Sequence[str] = ("text",),
    encoding_setting: str = "corpus.encoding",
) -> list[Row]:
    """The non-empty rows under the first line that names the `required` columns."""
    require_file(path, MAX_TABLE_BYTES)
    suffix = path.suffix.lower()
    if suffix == ".parquet":
        rows = _parquet_rows(path, required)
    elif suffix == ".xlsx":
        rows = _sheet_rows(path, required)
    elif suffix in (*TABLE_SUFFIXES, ".txt", ".tab", ""):
        text = read_text(path, encoding, encoding_setting, MAX_TABLE_BYTES)
        read = _json_rows if suffix in (".jsonl", ".ndjson", ".json") else _delimited_rows
        rows = read(path, text, required)
    else:
        raise InputError(f"{path}: save the table as one of {', '.join(TABLE_SUFFIXES)}.")
    if not rows:
        raise InputError(f"{path} has no rows.")
    return rows


def _delimited_rows(path: Path, text: str, required: Sequence[str]) -> list[Row]:
    csv.field_size_limit(MAX_TABLE_BYTES)

    def top(delimiter: str) -> Grid:
        return enumerate(csv.reader(io.StringIO(text[:65536]), delimiter=delimiter))

    def fit(delimiter: str) -> tuple[int, int]:
        header = _header(top(delimiter), required)[1]
        return _matches(header, required), len(header)

    delimiter = max(",;\t|", key=fit)
    if delimiter == "\t":
        # Many programs write TSV with no quoting, so a text may open with a quotation mark.
        with suppress(InputError):
            rows = _rows(path, "row", list(_cells(path, text, delimiter)), required)
            cells = (str(cell) for row in rows for cell in row.cells.values())
            if not any("\t" in cell and "\n" in cell for cell in cells):
                return rows
        lines = [(n, line.split("\t")) for n, line in enumerate(text.split("\n"), 1) if line]
        if len({len(cells) for _, cells in lines}) == 1:
            return _rows(path, "row", lines, required)
    rows = _rows(path, "row", list(_cells(path, text, delimiter)), required)
    return [Row(row.place, row.cells, has_semicolons=delimiter == ";") for row in rows]


def _cells(path: Path, text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, strict=True, skipinitialspace=True)
    number = 0
    try:
        for number, cells in enumerate(reader, 1):
            yield number, cells
    except csv.Error:
        raise InputError(
            f"{path}, row {number + 1}: a quotation mark is not closed, or the file is cut short. "
            'Inside a quoted cell, write " as "".'
        ) from None


def _sheet_rows(path: Path, required: Sequence[str]) -> list[Row]:
    from openpyxl import load_workbook

    try:
        with closing(load_workbook(path, read_only=True, data_only=True)) as book:
            sheets = {sheet.title: list(_sheet_cells(sheet)) for sheet in book.worksheets}
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError):
        raise InputError(f"{path} is not a readable xlsx workbook; save it again.") from None
    fits = {name: _matches(_header(grid, required)[1], required) for name, grid in sheets.items()}
    whole = [name for name, count in fits.items() if count == len(required)]
    if len(whole) > 1:
        raise InputError(f"{path}: sheets {', '.join(whole)} each hold texts; put them on one.")
    return _rows(path, "row", sheets[max(fits, key=fits.__getitem__)], required)


def _sheet_cells(sheet: Any) -> Iterator[tuple[int, list[str]]]:
    sheet.reset_dimensions()  # some programs state too small a size, which would hide rows
    for number, cells in enumerate(sheet.values, 1):
        yield number, [_XLSX_CONTROL.sub(lambda m: chr(int(m[1], 16)), _string(c)) for c in cells]


def _json_rows(path: Path, text: str, required: Sequence[str]) -> list[Row]:
    wanted = set(map(fold, required))
    unit, records = read_records(path, text, lambda name: fold(name) in wanted)
    return _record_rows(path, unit, records, required)


def _record_rows(path: Path, unit: str, records: Records, required: Sequence[str]) -> list[Row]:
    records = [(number, flatten(record)) for number, record in records]
    names = list(dict.fromkeys(name for _, record in records for name in record))
    grid = [(number, [record.get(name) for name in names]) for number, record in records]
    return _rows(path, unit, [(0, names), *grid], required)


def _parquet_rows(path: Path, required: Sequence[str]) -> list[Row]:
    try:
        table = pq.read_table(path)
    except (pa.ArrowInvalid, OSError):
        raise InputError(f"{path} is not a whole Parquet file; save it again.") from None
    if any(pa.types.is_nested(field.type) for field in table.schema):
        return _record_rows(path, "row", list(enumerate(table.to_pylist(), 1)), required)
    cells = zip(*(column.to_pylist() for column in table.columns), strict=True)
    return _rows(path, "row", [(0, table.column_names), *enumerate(cells, 1)], required)


def _string(cell: Any) -> str:
    if isinstance(cell, float):
        return "" if cell != cell else repr(cell).removesuffix(".0")
    return "" if cell is None else str(cell)


def _matches(header: Sequence[str], required: Sequence[str]) -> int:
    names = set(map(fold, header))
    return sum(fold(name) in names for name in required)


def _header(grid: Grid, required: Sequence[str]) -> tuple[int, list[str]]:
    """The position and cells of the first line that best names the required columns."""
    lines = [list(map(_string, cells)) for _, cells in islice(grid, _TITLE_ROWS)]
    scores = [(_matches(cells, required), sum(map(bool, cells)) > 1) for cells in lines]
    return max(enumerate(lines), key=lambda line: scores[line[0]], default=(0, []))


def _rows(path: Path, unit: str, grid: list[tuple[int, Any]], required: Sequence[str]) -> list[Row]:
    position, header = _header(grid, required)
    names = list(map(fold, header))
    for name in required:
        if fold(name) not in names:
            titles = [cell.strip()[:40] for cell in header if cell.strip()]
            found = ", ".join(titles[:_COLUMNS_SHOWN]) or "none"
            if len(titles) > _COLUMNS_SHOWN:
                found += f", and {len(titles) - _COLUMNS_SHOWN:,} more"
            raise MissingColumnError(f"{path} has no column {name!r} (its columns: {found}).")
    repeated = {
        name: InputError(f"{path} has two columns named {title.strip()!r}; rename one.")
        for at, (name, title) in enumerate(zip(names, header, strict=True))
        if name in names[:at]
    }
    rows = []
    for number, raw in grid[position + 1 :]:
        place, cells = f"{path}, {unit} {number}", list(map(_string, raw))
        if any(cell.strip() for cell in cells[len(names) :]):
            raise InputError(
                f"{place}: more cells than the header has. "
                "Put quotation marks around any cell that holds the separator."
            )
        if any(cell.strip() for cell in cells):
            cells += [""] * (len(names) - len(cells))
            nested = {
                name: InputError(
                    f"{place}: the cell under {name!r} is not plain text. Name a field inside it, "
                    f"as in {name}.FIELD."
                )
                for name, cell in zip(names, raw, strict=False)
                if isinstance(cell, list | dict | bytes)
            }
            rows.append(Row(place, {**dict(zip(names, cells, strict=False)), **nested, **repeated}))
    return rows
