"""Parquet files with an explicit schema, a format version and JSON metadata."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from rst_coherence.errors import InputError
from rst_coherence.storage.files import replacing

_METADATA_KEY = b"rst_coherence"
_ROWS_PER_GROUP = 1024


@dataclass(frozen=True)
class TableFormat:
    """One kind of stored table. A column that an earlier version lacks reads as null."""

    name: str
    version: int
    schema: pa.Schema

    def write(self, path: Path, tables: Iterable[pa.Table], about: Mapping[str, Any]) -> None:
        """Write the tables one after another; `about` is any JSON, given back by `about()`."""
        header = {"format": self.name, "version": self.version, "about": about}
        schema = self.schema.with_metadata({_METADATA_KEY: json.dumps(header, sort_keys=True)})
        with (
            replacing(path) as temporary,
            pq.ParquetWriter(
                temporary, schema, compression="zstd", write_page_checksum=True
            ) as writer,
        ):
            for table in tables:
                writer.write_table(table.cast(schema))

    def write_rows(
        self, path: Path, rows: Iterable[Mapping[str, Any]], about: Mapping[str, Any]
    ) -> None:
        remaining = iter(rows)
        groups = iter(lambda: list(islice(remaining, _ROWS_PER_GROUP)), [])
        self.write(path, (pa.Table.from_pylist(group, self.schema) for group in groups), about)

    def read(self, path: Path, columns: list[str] | None = None) -> pa.Table:
        with self._open(path) as file:
            return self._completed(file.read(columns), columns)

    def read_rows(self, path: Path, columns: list[str] | None = None) -> Iterator[dict[str, Any]]:
        with self._open(path) as file:
            for batch in file.iter_batches(_ROWS_PER_GROUP, columns=columns):
                yield from self._completed(pa.table(batch), columns).to_pylist()

    def _completed(self, table: pa.Table, columns: list[str] | None) -> pa.Table:
        for name in columns or self.schema.names:
            if name not in table.column_names:
                table = table.append_column(
                    name, pa.nulls(len(table), self.schema.field(name).type)
                )
        return table

    def about(self, path: Path) -> dict[str, Any]:
        with self._open(path) as file:
            return dict(json.loads(file.schema_arrow.metadata[_METADATA_KEY])["about"])

    @contextmanager
    def _open(self, path: Path) -> Iterator[pq.ParquetFile]:
        try:
            with pq.ParquetFile(path, page_checksum_verification=True) as file:
                header = json.loads((file.schema_arrow.metadata or {}).get(_METADATA_KEY, "{}"))
                if header.get("format") != self.name:
                    raise InputError(f"{path} is not a {self.name} table written by rst-coherence.")
                if header["version"] > self.version:
                    raise InputError(
                        f"{path} has format version {header['version']}, and this release reads "
                        f"up to {self.version}. Upgrade rst-coherence."
                    )
                yield file
        except (OSError, pa.ArrowInvalid) as error:
            raise InputError(
                f"{path} is missing or damaged ({error}). Run `dvc repro` to make it again."
            ) from None
