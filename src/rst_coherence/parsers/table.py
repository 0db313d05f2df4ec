"""data/parses.parquet: one row for each corpus document, with its tree or why it has none."""

import pyarrow as pa

from rst_coherence.corpus.rating_fields import RATING_FIELDS
from rst_coherence.storage.tables import TableFormat

# about: {"parser": the parser's identity, whose "backend" names it; "sentences": the splitter}
PARSES = TableFormat(
    "parses",
    2,
    pa.schema(
        [
            *RATING_FIELDS,
            ("text", pa.string()),
            ("tree", pa.string()),  # the JSON tree format; null on failure
            ("failure", pa.string()),
            ("failure_detail", pa.string()),
            ("parsed_unrepaired", pa.bool_()),  # null unless parser.also_unrepaired
            ("key", pa.string()),  # in the cache
            ("unrepaired_key", pa.string()),
        ]
    ),
)
