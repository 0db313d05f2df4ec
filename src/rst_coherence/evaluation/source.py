"""What `evaluate` and `compare` are given: files or pandas data frames, and names."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from rst_coherence.corpus.rows import MissingColumnError, Row, frame_rows, read_rows
from rst_coherence.errors import InputError

if TYPE_CHECKING:
    from pandas import DataFrame

Name: TypeAlias = str | PathLike[str]
TableLike: TypeAlias = "DataFrame | Name"
_ROLES = ("id", "text", "group", "system")


@dataclass(frozen=True)
class Source:
    name: str  # as messages give it
    content: "Path | DataFrame"
    encoding: str

    @classmethod
    def of(cls, table: object, encoding: str, frame_name: str = "the data frame") -> "Source":
        if isinstance(table, str | PathLike):
            return cls(str(table), Path(table), encoding)
        from pandas import DataFrame

        if not isinstance(table, DataFrame):
            raise InputError(f"Give a pandas data frame or a path, not a {type(table).__name__}.")
        return cls(frame_name, table, encoding)

    def rows(self, required: Sequence[str]) -> list[Row]:
        """The header is found by the columns that must be there."""
        try:
            if isinstance(self.content, Path):
                return read_rows(self.content, self.encoding, required, "--encoding")
            return frame_rows(self.content, self.name, required)
        except MissingColumnError as error:
            raise MissingColumnError(
                f"{error} Name them with --text-column, --predictions and the like."
            ) from None


def find_columns(first: Row, named: Mapping[str, str]) -> dict[str, str]:
    """The column for each role: the one that the user named, or else one of the role's name."""
    return {role: role for role in _ROLES if role in first} | dict(named)


def one_or_many(names: Name | Iterable[Name] | None) -> list[str]:
    if names is None:
        return []
    given = [names] if isinstance(names, str | PathLike) else names
    return list(dict.fromkeys(fspath(n) if isinstance(n, PathLike) else str(n) for n in given))


def named_columns(**columns: str | None) -> dict[str, str]:
    return {role: name for role, name in columns.items() if name}
