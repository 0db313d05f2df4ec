"""data/predictions/<variant>.parquet: one row for each seed and evaluated document."""

import pyarrow as pa

from rst_coherence.models.settings import Variant
from rst_coherence.storage.section import Section
from rst_coherence.storage.tables import TableFormat

# Rows go seed by seed, then by `trained_on`, each time with the same documents in the order of
# data/trees.parquet. Diverged seeds have no rows. Format 1 lacks the last three columns.
PREDICTIONS = TableFormat(
    "predictions",
    2,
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
            ("score", pa.float32()),
            ("rating", pa.float64()),
            ("trained_on", pa.string()),
        ]
    ),
)


class PredictionsAbout(Section):
    """The table's metadata. `identity` is the key of everything but the seed that made a run."""

    variant: Variant
    evaluation: str = "test"
    parameters: int | None
    diverged_seeds: list[int]
    identity: str | None = None
    device: str = "cpu"
