"""The records of a JSON or JSON Lines file, with nested fields named as in `scores.coherence`."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from rst_coherence.corpus.file_lines import FileLines, Line
from rst_coherence.errors import InputError
from rst_coherence.storage.files import read_text

Record = tuple[int, dict[str, Any] | InputError]
Records = Callable[[], Iterable[Record]]  # each call begins again
_MAX_DEPTH, _MAX_ITEMS = 6, 20  # a longer list holds words or numbers, not raters


class Number(str):
    """A number as it was typed."""


def read_records(lines: FileLines, is_wanted: Callable[[str], bool]) -> tuple[str, Records]:
    """What a record is called in messages, and the numbered records."""
    path, top = lines.path, list(islice((line for line in lines if line.text.strip()), 2))
    are_objects = [isinstance(_record(path, line), dict) for line in top]

    def by_line() -> Iterator[Record]:
        return ((line.number, _record(path, line)) for line in lines if line.text.strip())

    if not top or (are_objects[0] and (len(top) > 1 or path.suffix.lower() != ".json")):
        return "line", by_line
    try:
        whole = _load(read_text(path, lines.encoding, lines.setting, path.stat().st_size))
    except (ValueError, InputError) as error:
        if len(top) == 1 or (any(are_objects) and not top[0].text.lstrip().startswith("[")):
            return "line", by_line
        if isinstance(error, InputError):
            raise
        place = f", line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise InputError(f"{path}{place}: not valid JSON ({error}).") from None
    advice = "expected an object, with a field per column."
    records = [
        (n, item if isinstance(item, dict) else InputError(f"{path}, item {n}: {advice}"))
        for n, item in enumerate(_records(whole, is_wanted), 1)
    ]
    return "item", lambda: records


def flatten(record: Mapping[str, Any]) -> dict[str, Any]:
    """Adds `a.b` for each field of an object `a`, and `a.0` for each item of a short list."""
    return dict(_fields("", record, 0))


def _fields(prefix: str, value: Any, depth: int) -> Iterator[tuple[str, Any]]:
    for key, item in value.items() if isinstance(value, Mapping) else enumerate(value):
        yield f"{prefix}{key}", item
        is_short_list = isinstance(item, list) and len(item) <= _MAX_ITEMS
        if (isinstance(item, dict) or is_short_list) and depth < _MAX_DEPTH:
            yield from _fields(f"{prefix}{key}.", item, depth + 1)


def _records(whole: Any, is_wanted: Callable[[str], bool]) -> list[Any]:
    if not isinstance(whole, dict):
        return whole if isinstance(whole, list) else [whole]
    if isinstance(whole.get("columns"), list) and isinstance(whole.get("data"), list):  # pandas
        rows = [row if isinstance(row, list) else [] for row in whole["data"]]
        return [dict(zip(map(str, whole["columns"]), row, strict=False)) for row in rows]
    values = list(whole.values())
    if any(map(is_wanted, whole)):
        if not all(isinstance(value, list | dict) for value in values):
            return [whole]
        columns = {k: dict(enumerate(v)) if isinstance(v, list) else v for k, v in whole.items()}
        keys = dict.fromkeys(key for column in columns.values() for key in column)
        return [{name: column.get(key) for name, column in columns.items()} for key in keys]
    if all(isinstance(value, dict) for value in values):
        has_ids = any(name.lower() == "id" for record in values for name in record)
        return [record if has_ids else {"id": key, **record} for key, record in whole.items()]
    tables = [v for v in values if isinstance(v, list) and v and isinstance(v[0], dict)]
    if len(tables) > 1:  # as in {"train": [...], "test": [...]}
        parts = ((key, item) for key, part in whole.items() if part in tables for item in part)
        return [{"split": key, **item} if isinstance(item, dict) else item for key, item in parts]
    return tables[0] if tables else [whole]


def _load(text: str) -> Any:
    try:
        return json.loads(text, parse_int=Number, parse_float=Number)
    except RecursionError:
        raise ValueError("nested too deeply") from None


def _record(path: Path, line: Line) -> dict[str, Any] | InputError:
    try:
        return line.fault or dict(_load(line.text).items())
    except (ValueError, AttributeError):
        return InputError(
            f"{path}, line {line.number}: not valid JSON Lines (one object on each line)."
        )
