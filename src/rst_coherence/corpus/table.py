"""data/corpus.parquet and data/repaired.parquet: one row a rated text."""

import pyarrow as pa

from rst_coherence.core.tables import TableFormat
from rst_coherence.documents.table import RATING_FIELDS

# about: {"kind": "gcdc" | "table" | "demo", "name": for people, "label_column": its name,
#         "constructed_labels": bool, "paragraphs": the setting, "files": {name: SHA-256}}
CORPUS = TableFormat("corpus", 1, pa.schema([*RATING_FIELDS, ("text", pa.string())]))
