"""`score --out`: the input's columns with the scores beside them, written as they come."""

import csv
import json
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from datetime import date, datetime, tzinfo
from itertools import islice, product
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from rst_coherence.cli.named_texts import NamedText
from rst_coherence.corpus.cells import HALF_CHARACTER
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

Cells = dict[str, Any]


class ScoreTable:
    """It is shown every text's columns first, since the header is written before the rows."""

    def __init__(self, path: Path) -> None:
        self.path, self._suffix = path, path.suffix.lower()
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

    def write(self, results: Iterable[tuple[NamedText, Score | str]]) -> None:
        """A row gets a score or an error. The file appears only when it is whole."""
        header = [*self._kinds, *self.own_names.values()]
        rows = (dict(zip(header, self._values(*result), strict=True)) for result in results)
        with replacing(self.path) as temporary:
            if self._suffix == ".parquet":
                types = (_ARROW_TYPES.get(frozenset(k), pa.string()) for k in self._kinds.values())
                schema = pa.schema(zip(header, [*types, *_OWN_COLUMNS.values()], strict=True))
                _write_parquet(temporary, schema, rows)
                return
            with temporary.open("w", encoding="utf-8", newline="") as stream:
                if self._suffix == ".jsonl":
                    stream.writelines(json.dumps(row, default=str) + "\n" for row in rows)
                else:
                    writer = csv.writer(stream, "excel-tab" if self._suffix == ".tsv" else "excel")
                    writer.writerow(map(defused, header))
                    writer.writerows(map(defused, map(_as_text, row.values())) for row in rows)

    def _values(self, text: NamedText, result: Score | str) -> list[Any]:
        own: Cells = {"id": text.name or None, "file": str(text.path), "faults": [], "warnings": []}
        own |= {"error": result} if isinstance(result, str) else _score_cells(result)
        if self._suffix in (".csv", ".tsv"):
            faults = (
                f"sentence {f['sentence'] + 1}: {f['kind']}: {f['message']}" for f in own["faults"]
            )
            own |= {"faults": " | ".join(faults), "warnings": " | ".join(own["warnings"])}
        cells = _plain(text.columns)
        return [*map(cells.get, self._kinds), *map(_plain(own).get, _OWN_COLUMNS)]


def _score_cells(score: Score) -> Cells:
    faults = [
        {"sentence": at, "start": sentence.start, "end": sentence.end, **asdict(fault)}
        for at, sentence in enumerate(score.sentences or ())
        for fault in sentence.faults
    ]
    return vars(score) | {"faults": faults, "warnings": list(score.warnings)}


def _write_parquet(path: Path, schema: pa.Schema, rows: Iterator[Cells]) -> None:
    conversions = {pa.string(): _as_text, pa.float64(): float}
    with pq.ParquetWriter(path, schema) as writer:
        while group := list(islice(rows, _ROWS_PER_GROUP)):
            for row, column in product(group, schema):
                if row[column.name] is not None and column.type in conversions:
                    row[column.name] = conversions[column.type](row[column.name])
            writer.write_table(pa.Table.from_pylist(group, schema))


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
        return HALF_CHARACTER.sub("\ufffd", value)
    if isinstance(value, Mapping):
        return {_plain(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _as_text(value: Any) -> str:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return "" if value is None else str(value)
