"""data/corpus.parquet and data/repaired.parquet: one row a rated text."""

import pyarrow as pa

from rst_coherence.corpus.document_table import RATING_FIELDS
from rst_coherence.storage.tables import TableFormat

# about: {"kind": "gcdc" | "table" | "demo", "name": for people, "label_column": its name,
#         "constructed_labels": bool, "paragraphs": the setting, "files": {name: SHA-256}}
CORPUS = TableFormat("corpus", 1, pa.schema([*RATING_FIELDS, ("text", pa.string())]))
