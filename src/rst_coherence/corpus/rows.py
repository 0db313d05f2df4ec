"""Any table as rows of strings, exactly as typed: CSV, TSV, xlsx, JSON, JSON Lines or Parquet."""

import csv
import re
import unicodedata
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from rst_coherence.corpus.cells import as_string, cell_text
from rst_coherence.corpus.delimited import delimited_records
from rst_coherence.corpus.file_lines import FileLines
from rst_coherence.corpus.json_rows import Records, flatten, read_records
from rst_coherence.errors import InputError
from rst_coherence.storage.files import require_file

MAX_TABLE_BYTES = 2**30
TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".ndjson", ".parquet")
_TITLE_ROWS, _COLUMNS_SHOWN = 30, 60
_ROWS_PER_BATCH = 256
_LIST_INDEX = re.compile(r"\.\d+(?=\.|$)")
_XLSX_CONTROL = re.compile(r"_x(00[01][0-9A-Fa-f])_")  # how Excel stores a carriage return

# Numbered lines of cells, from the top of a file or sheet.
Grid = Iterable[tuple[int, Sequence[Any] | InputError]]


class MissingColumnError(InputError):
    """Callers add which setting names the column."""


@dataclass(frozen=True, slots=True)
class Row:
    """`row[name]` ignores the case and spacing of the header, and is "" for a missing cell."""

    place: str
    cells: dict[str, str | InputError]  # a fault is raised only if its column is used
    has_semicolons: bool = False  # between its cells, as where commas mark decimals
    typed: dict[str, Any] = field(default_factory=dict)  # by title, and not made into text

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
    path: Path, encoding: str, required: Sequence[str], encoding_setting: str = "corpus.encoding"
) -> list[Row]:
    """The non-empty rows under the first line that names the `required` columns."""
    return _all(stream_rows(path, encoding, required, encoding_setting))


def stream_rows(
    path: Path, encoding: str, required: Sequence[str], encoding_setting: str
) -> Iterator[Row | InputError]:
    """One at a time, with its fault in place of a bad row. A fault of the whole file is raised."""
    require_file(path, MAX_TABLE_BYTES)
    suffix, lines = path.suffix.lower(), FileLines(path, encoding, encoding_setting)
    if suffix == ".parquet":
        rows = _record_rows(path, "row", lambda: _parquet_records(path), required)
    elif suffix == ".xlsx":
        rows = _sheet_rows(path, required)
    elif suffix in (".jsonl", ".ndjson", ".json"):
        wanted = set(map(fold, required))
        rows = _record_rows(path, *read_records(lines, lambda name: fold(name) in wanted), required)
    elif suffix in (*TABLE_SUFFIXES, ".txt", ".tab", ""):
        rows = _delimited_rows(lines, required)
    else:
        raise InputError(f"{path}: save the table as one of {', '.join(TABLE_SUFFIXES)}.")
    if (first := next(rows, None)) is None:
        raise InputError(f"{path} has no rows.")
    yield first
    yield from rows


def frame_rows(frame: Any, name: str, required: Sequence[str]) -> list[Row]:
    """The rows of a pandas data frame, which messages name by its index."""
    if frame.columns.has_duplicates:
        raise InputError(f"{name} has two columns of one name; rename one.")
    levels = [level for level in frame.index.names if level and level not in frame.columns]
    cells = (frame.reset_index(levels) if levels else frame).astype(object).rename(columns=str)
    records = cells.where(cells.notna(), None).to_dict("records")
    for record in records:  # lists that came through Parquet are arrays
        record.update({k: v.tolist() for k, v in record.items() if hasattr(v, "tolist")})
    numbered = list(zip(frame.index, records, strict=True))
    if not (rows := _all(_record_rows(Path(name), "row", lambda: iter(numbered), required))):
        raise InputError(f"{name} has no rows.")
    return rows


def _all(found: Iterable[Row | InputError]) -> list[Row]:
    rows = []
    for row in found:
        if isinstance(row, InputError):
            raise row
        rows.append(row)
    return rows


def _delimited_rows(lines: FileLines, required: Sequence[str]) -> Iterator[Row | InputError]:
    csv.field_size_limit(MAX_TABLE_BYTES)
    top = [line.text for line in islice(lines, 2 * _TITLE_ROWS)]

    def fit(delimiter: str) -> tuple[int, int]:
        header = _header(enumerate(csv.reader(top, delimiter=delimiter)), required)[1]
        return _matches(header, required), len(header)

    delimiter = max(",;\t|", key=fit)
    for row in _rows(lines.path, delimited_records(lines, delimiter), required):
        yield replace(row, has_semicolons=delimiter == ";") if isinstance(row, Row) else row


def _sheet_rows(path: Path, required: Sequence[str]) -> Iterator[Row | InputError]:
    from openpyxl import load_workbook

    try:
        with closing(load_workbook(path, read_only=True, data_only=True)) as book:
            fits = {
                sheet.title: _matches(_header(_sheet_cells(sheet), required)[1], required)
                for sheet in book.worksheets
            }
            whole = [name for name, count in fits.items() if count == len(required)]
            if len(whole) > 1:
                raise InputError(
                    f"{path}: sheets {', '.join(whole)} each hold texts; put them on one."
                )
            sheet = book[max(fits, key=fits.__getitem__)]
            yield from _rows(path, _sheet_cells(sheet), required)
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError):
        raise InputError(f"{path} is not a readable xlsx workbook; save it again.") from None


def _sheet_cells(sheet: Any) -> Grid:
    def unescaped(cell: str) -> str:
        return _XLSX_CONTROL.sub(lambda escape: chr(int(escape[1], 16)), cell)

    sheet.reset_dimensions()  # some programs state too small a size, which would hide rows
    for number, cells in enumerate(sheet.values, 1):
        yield number, [unescaped(cell) if isinstance(cell, str) else cell for cell in cells]


def _parquet_records(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    try:
        with pq.ParquetFile(path, buffer_size=2**20, pre_buffer=False) as file:
            batches = file.iter_batches(_ROWS_PER_BATCH, use_threads=False)
            yield from enumerate((record for batch in batches for record in batch.to_pylist()), 1)
    except (pa.ArrowInvalid, OSError):
        raise InputError(f"{path} is not a whole Parquet file; save it again.") from None


def _record_rows(
    path: Path, unit: str, records: Records, required: Sequence[str]
) -> Iterator[Row | InputError]:
    """Any record may bring a new field, so they are read once for their names."""
    names: dict[str, None] = {}
    fault = None
    for _, record in records():
        if isinstance(record, InputError):
            fault = fault or record
        else:
            names |= dict.fromkeys(flatten(record))
    if not names:
        raise fault or InputError(f"{path} has no rows.")
    header = _Header(path, unit, list(names), required)
    for number, record in records():
        if isinstance(record, InputError):
            yield record
            continue
        fields = flatten(record)
        if row := header.row(number, [fields.get(name) for name in names]):
            yield replace(row, typed=record) if isinstance(row, Row) else row


def _matches(header: Sequence[str], required: Sequence[str]) -> int:
    names = set(map(fold, header))
    return sum(fold(name) in names for name in required)


def _header(grid: Grid, required: Sequence[str]) -> tuple[int, list[str]]:
    """The position and cells of the first line that best names the required columns."""
    top = (cells for _, cells in islice(grid, _TITLE_ROWS))
    lines = [[] if isinstance(cells, InputError) else list(map(as_string, cells)) for cells in top]
    scores = [(_matches(cells, required), sum(map(bool, cells)) > 1) for cells in lines]
    return max(enumerate(lines), key=lambda line: scores[line[0]], default=(0, []))


def _rows(path: Path, grid: Grid, required: Sequence[str]) -> Iterator[Row | InputError]:
    rest = iter(grid)
    top = list(islice(rest, _TITLE_ROWS))
    position, titles = _header(top, required)
    is_found = _matches(titles, required) == len(required)
    for _, cells in top[: position + 1]:
        if isinstance(cells, InputError) and not (is_found and required):  # it may be the header
            raise cells
    header = _Header(path, "row", titles, required)
    for number, cells in chain(top[position + 1 :], rest):
        if row := cells if isinstance(cells, InputError) else header.row(number, cells):
            yield row


class _Header:
    """Makes rows from the cells under it."""

    def __init__(self, path: Path, unit: str, titles: list[str], required: Sequence[str]) -> None:
        self._place, self._titles, self._names = f"{path}, {unit}", titles, list(map(fold, titles))
        for name in required:
            if fold(name) not in self._names:
                raise MissingColumnError(
                    f"{path} has no column {name!r} ({_choices(name, titles)})."
                )
        self._repeated: dict[str, InputError] = {}
        self._distinct_titles: list[str] = []
        for at, (name, title) in enumerate(zip(self._names, titles, strict=True)):
            if name in self._names[:at]:
                advice = f"{path} has two columns named {title.strip()!r}; rename one."
                self._repeated[name] = InputError(advice)
            self._distinct_titles.append(f"{title} ({at + 1})" if title in titles[:at] else title)

    def row(self, number: int, values: Sequence[Any]) -> Row | InputError | None:
        """None for an empty one."""
        place, width = f"{self._place} {number}", len(self._names)
        if any(as_string(value).strip() for value in values[width:]):
            return InputError(
                f"{place}: more cells than the header has. "
                "Put quotation marks around any cell that holds the separator."
            )
        if not any(as_string(value).strip() for value in values):
            return None
        values = [*values[:width], *[None] * (width - len(values))]
        cells = {
            name: cell_text(value, title, place)
            for name, title, value in zip(self._names, self._titles, values, strict=True)
        }
        typed = dict(zip(self._distinct_titles, values, strict=True))
        return Row(place, cells | self._repeated, typed=typed)


def _choices(missing: str, header: list[str]) -> str:
    titles = [cell.strip() for cell in header if cell.strip()]
    if in_lists := [t for t in titles if fold(_LIST_INDEX.sub("", t)) == fold(missing)]:
        return f"it is inside a list; name each of {', '.join(in_lists[:_COLUMNS_SHOWN])}"
    found = ", ".join(title[:40] for title in titles[:_COLUMNS_SHOWN]) or "none"
    if len(titles) > _COLUMNS_SHOWN:
        found += f", and {len(titles) - _COLUMNS_SHOWN:,} more"
    return f"its columns: {found}"
