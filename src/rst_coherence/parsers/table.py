"""data/parses.parquet: one row a corpus document, with its tree or why it has none."""

import pyarrow as pa

from rst_coherence.corpus.document_table import RATING_FIELDS
from rst_coherence.storage.tables import TableFormat

# about: {"parser": the parser's identity, whose "backend" names it}
PARSES = TableFormat(
    "parses",
    1,
    pa.schema(
        [
            *RATING_FIELDS,
            ("text", pa.string()),
            ("tree", pa.string()),  # the JSON tree format; null on failure
            ("failure", pa.string()),
            ("failure_detail", pa.string()),
            ("parsed_unrepaired", pa.bool_()),  # null unless parser.also_unrepaired
        ]
    ),
)
