"""What `evaluate` and `compare` are given."""

from collections.abc import Iterable
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from rst_coherence.errors import InputError

if TYPE_CHECKING:
    from pandas import DataFrame

Name: TypeAlias = str | PathLike[str]
TableLike: TypeAlias = "DataFrame | Name"


def one_or_many(names: Name | Iterable[Name] | None) -> list[str]:
    if names is None:
        return []
    given = [names] if isinstance(names, str | PathLike) else names
    return list(dict.fromkeys(fspath(n) if isinstance(n, PathLike) else str(n) for n in given))


def named_columns(**columns: str | None) -> dict[str, str]:
    return {role: name for role, name in columns.items() if name}


def require_folder(folder: Name) -> Path:
    path = Path(folder)
    nearest = next(part for part in (path, *path.absolute().parents) if part.exists())
    if not nearest.is_dir():
        raise InputError(f"--out: {nearest} is a file; name a folder.")
    return path
