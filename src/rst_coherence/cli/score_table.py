"""`score --out`: the input's columns with the scores beside them, written as they come."""

import csv
import json
import math
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from datetime import date, datetime, tzinfo
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from rst_coherence.cli.named_texts import NamedText
from rst_coherence.corpus.json_rows import Number
from rst_coherence.report.table import defused
from rst_coherence.scoring.score import Score
from rst_coherence.storage.files import replacing

OUT_SUFFIXES = (".csv", ".tsv", ".jsonl", ".parquet")
_FAULT = [
    *((name, pa.int64()) for name in ("sentence", "start", "end")),
    *(("kind", pa.string()), ("chance", pa.float64())),
    *(("message", pa.string()), ("related", pa.int64())),
]
_OWN_COLUMNS = {
    "id": pa.string(),
    "file": pa.string(),
    "score": pa.float64(),
    "label": pa.int64(),
    "percentile": pa.float64(),
    "faults": pa.list_(pa.struct(_FAULT)),
    "warnings": pa.list_(pa.string()),
    "error": pa.string(),
    "signature": pa.string(),
}
_ARROW_TYPES = {
    frozenset([int]): pa.int64(),
    frozenset([float]): pa.float64(),
    frozenset([int, float]): pa.float64(),
    frozenset([bool]): pa.bool_(),
    frozenset([bytes]): pa.binary(),
    frozenset([date]): pa.date32(),
    frozenset([datetime]): pa.timestamp("us"),
    frozenset([tzinfo]): pa.timestamp("us", "UTC"),
}
_ROWS_PER_GROUP = 512
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")

WriteRow = Callable[[dict[str, Any], dict[str, Any]], None]  # the input's cells, and our own


class ScoreTable:
    """It is shown every text's columns first, since the header is written before the rows."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._kinds: dict[str, set[type]] = {}

    def expect(self, columns: Mapping[str, Any]) -> None:
        for name, value in _plain(columns).items():
            kinds = self._kinds.setdefault(name, set())
            if value is not None:
                kinds.add(_kind(value))

    @property
    def own_names(self) -> dict[str, str]:
        """The input keeps its names, so ours give way."""
        taken, names = {name.strip().lower() for name in self._kinds}, {}
        for name in _OWN_COLUMNS:
            names[name] = name
            while names[name] in taken:
                names[name] = f"coherence_{names[name]}"
        return names

    @contextmanager
    def writing(self) -> Iterator[Callable[[NamedText, Score | str], None]]:
        """A row gets a score or an error. The file appears only when it is whole."""
        suffix = self.path.suffix.lower()
        writer = {".parquet": self._parquet, ".jsonl": self._json_lines}.get(
            suffix, self._delimited
        )
        with replacing(self.path) as temporary, writer(temporary) as write:

            def write_row(text: NamedText, result: Score | str) -> None:
                cells = _plain(text.columns)
                write({name: cells.get(name) for name in self._kinds}, _own_cells(text, result))

            yield write_row

    @contextmanager
    def _delimited(self, path: Path) -> Iterator[WriteRow]:
        with path.open("w", encoding="utf-8", newline="") as stream:
            writer = csv.writer(
                stream, "excel-tab" if self.path.suffix.lower() == ".tsv" else "excel"
            )

            def write(cells: dict[str, Any], own: dict[str, Any]) -> None:
                faults = (
                    f"sentence {f['sentence'] + 1}: {f['kind']}: {f['message']}"
                    for f in own["faults"]
                )
                own |= {"faults": " | ".join(faults), "warnings": " | ".join(own["warnings"])}
                values = (*cells.values(), *own.values())
                writer.writerow(defused(_as_text(value) or "") for value in values)

            writer.writerow(map(defused, [*self._kinds, *self.own_names.values()]))
            yield write

    @contextmanager
    def _json_lines(self, path: Path) -> Iterator[WriteRow]:
        names = self.own_names.values()
        with path.open("w", encoding="utf-8", newline="") as stream:

            def write(cells: dict[str, Any], own: dict[str, Any]) -> None:
                row = cells | dict(zip(names, own.values(), strict=True))
                print(json.dumps(row, default=str), file=stream)

            yield write

    @contextmanager
    def _parquet(self, path: Path) -> Iterator[WriteRow]:
        types = {n: _ARROW_TYPES.get(frozenset(k), pa.string()) for n, k in self._kinds.items()}
        names = self.own_names.values()
        schema = pa.schema(types | dict(zip(names, _OWN_COLUMNS.values(), strict=True)))
        conversions = {pa.string(): _as_text, pa.float64(): float}
        rows: list[dict[str, Any]] = []
        with pq.ParquetWriter(path, schema) as writer:

            def write(cells: dict[str, Any], own: dict[str, Any]) -> None:
                for name, value in cells.items():
                    if value is not None and types[name] in conversions:
                        cells[name] = conversions[types[name]](value)
                rows.append(cells | dict(zip(names, own.values(), strict=True)))
                if len(rows) == _ROWS_PER_GROUP:
                    writer.write_table(pa.Table.from_pylist(rows, schema))
                    rows.clear()

            yield write
            writer.write_table(pa.Table.from_pylist(rows, schema))


def _own_cells(text: NamedText, result: Score | str) -> dict[str, Any]:
    cells: dict[str, Any] = dict.fromkeys(_OWN_COLUMNS)
    cells |= {"id": text.name or None, "file": str(text.path), "faults": [], "warnings": []}
    if isinstance(result, str):
        cells["error"] = result
    else:
        cells |= {name: getattr(result, name) for name in ("score", "label", "percentile")}
        cells |= {"warnings": list(result.warnings), "signature": result.signature}
        cells["faults"] = [
            {"sentence": at, "start": sentence.start, "end": sentence.end, **asdict(fault)}
            for at, sentence in enumerate(result.sentences or ())
            for fault in sentence.faults
        ]
    return dict(_plain(cells))


def _kind(value: object) -> type:
    """`tzinfo` stands for a time with a zone."""
    if isinstance(value, datetime):
        if getattr(value, "nanosecond", 0):  # as text, which loses no digit
            return str
        return tzinfo if value.tzinfo else datetime
    return str if isinstance(value, int) and abs(value) >= 2**63 else type(value)


def _plain(value: Any) -> Any:
    """As every format can hold it."""
    if isinstance(value, Number):
        is_whole = value.lstrip("-").isdigit() and len(value) < 100
        return int(value) if is_whole else _plain(float(value))
    if isinstance(value, str):
        return _HALF_CHARACTER.sub("\ufffd", value)
    if isinstance(value, Mapping):
        return {_plain(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _as_text(value: Any) -> str | None:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return None if value is None else str(value)
