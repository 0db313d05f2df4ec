"""data/predictions/<variant>.parquet: one row a seed and evaluated document."""

import pyarrow as pa

from rst_coherence.storage.tables import TableFormat

# Rows go seed by seed, each with the same documents in the order of data/trees.parquet.
# Diverged seeds have no rows.
# about: {"variant": the resolved Variant, "evaluation": the setting,
#         "parameters": int, "diverged_seeds": [int]}
PREDICTIONS = TableFormat(
    "predictions",
    1,
    pa.schema(
        [
            ("seed", pa.int32()),
            ("id", pa.string()),
            ("domain", pa.string()),
            ("label", pa.int8()),
            ("prediction", pa.int8()),
            ("probability_1", pa.float32()),
            ("probability_2", pa.float32()),
            ("probability_3", pa.float32()),
        ]
    ),
)
