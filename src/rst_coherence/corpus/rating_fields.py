"""The columns that every table of texts begins with. Format 1 lacks the last two."""

import pyarrow as pa

RATING_FIELDS = [
    ("id", pa.string()),
    ("domain", pa.string()),
    ("split", pa.string()),
    ("label", pa.int8()),
    ("score", pa.float64()),
    ("group", pa.string()),
    ("system", pa.string()),
]
