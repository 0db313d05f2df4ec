"""data/columns.parquet: other systems' scores, with one row for each text and column."""

from collections import defaultdict
from pathlib import Path

import pyarrow as pa

from rst_coherence.storage.tables import TableFormat

COLUMNS = TableFormat(
    "columns",
    1,
    pa.schema(
        [*((name, pa.string()) for name in ("column", "domain", "id")), ("value", pa.float64())]
    ),
)


def read_columns(path: Path) -> dict[str, dict[tuple[str, str], float]]:
    """By column, and then by domain and id."""
    columns: dict[str, dict[tuple[str, str], float]] = defaultdict(dict)
    for row in COLUMNS.read_rows(path):
        columns[row["column"]][row["domain"], row["id"]] = row["value"]
    return dict(columns)
