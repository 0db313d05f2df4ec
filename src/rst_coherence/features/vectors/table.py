"""data/vectors/paper.parquet: one row a lower-case word that has a vector."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from rst_coherence.storage.tables import TableFormat

# about: {"source": "encoder" | "glove", "name": for people, "fingerprint": revision or SHA-256}
VECTORS = TableFormat(
    "vectors", 1, pa.schema([("word", pa.string()), ("vector", pa.list_(pa.float32()))])
)


@dataclass(frozen=True)
class WordVectors:
    """`matrix[i]` (words x size) is the vector of `words[i]`. Other words count as zeros."""

    words: list[str]
    matrix: NDArray[np.float32]


def write_vectors(path: Path, vectors: WordVectors, about: Mapping[str, Any]) -> None:
    column = pa.FixedSizeListArray.from_arrays(vectors.matrix.ravel(), vectors.matrix.shape[1])
    VECTORS.write(path, [pa.table({"word": vectors.words, "vector": column})], about)


def read_vectors(path: Path) -> WordVectors:
    table = VECTORS.read(path)
    values = table["vector"].combine_chunks().flatten().to_numpy()
    return WordVectors(table["word"].to_pylist(), values.reshape(table.num_rows, -1))
