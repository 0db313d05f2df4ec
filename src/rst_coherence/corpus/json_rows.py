"""The records of a JSON or JSON Lines file, with nested fields named as in `scores.coherence`."""

import json
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from rst_coherence.errors import InputError

Records = list[tuple[int, dict[str, Any]]]
_MAX_DEPTH, _MAX_ITEMS = 6, 20  # a longer list holds words or numbers, not raters


def read_records(path: Path, text: str, is_wanted: Callable[[str], bool]) -> tuple[str, Records]:
    """What a record is called in messages, and the numbered records."""
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    try:
        whole = _load(text)
    except ValueError as error:
        if len(lines) > 1 and not _is_object(lines[0][1]) and not _is_object(lines[1][1]):
            place = f", line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
            raise InputError(f"{path}{place}: not valid JSON ({error}).") from None
        return "line", [(number, _line(path, number, line)) for number, line in lines]
    if path.suffix.lower() != ".json" and isinstance(whole, dict) and len(lines) == 1:
        return "line", [(lines[0][0], whole)]
    records = list(enumerate(_records(whole, is_wanted), 1))
    for number, record in records:
        if not isinstance(record, dict):
            raise InputError(f"{path}, item {number}: expected an object, with a field per column.")
    return "item", records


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
        value = json.loads(text, parse_int=str, parse_float=str)
        json.dumps(value, ensure_ascii=False).encode()  # refuses half an emoji
    except RecursionError:
        raise ValueError("nested too deeply") from None
    return value


def _is_object(line: str) -> bool:
    try:
        return isinstance(_load(line), dict)
    except ValueError:
        return False


def _line(path: Path, number: int, line: str) -> dict[str, Any]:
    try:
        return dict(_load(line).items())
    except (ValueError, AttributeError):
        raise InputError(
            f"{path}, line {number}: not valid JSON Lines (one object on each line)."
        ) from None
