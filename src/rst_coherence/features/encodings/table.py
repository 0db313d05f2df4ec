"""data/vectors/extended.parquet: one row for each document of data/trees.parquet, in its order."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from rst_coherence.storage.tables import TableFormat

_ARRAYS = ("document", "sentences", "edus")
# about: {"name": the encoder, "fingerprint": its weights' hash, "revision", "layers"}
# Each array is little-endian float16, with `size` values in a row. `key` is the cache's.
ENCODINGS = TableFormat(
    "encodings",
    2,
    pa.schema(
        [("size", pa.int32()), *((name, pa.binary()) for name in _ARRAYS), ("key", pa.string())]
    ),
)
POOLINGS = 3
_HALF = np.dtype("<f2")


@dataclass(frozen=True)
class Encoding:
    """The last layer's mean state for each sentence and EDU.

    `document` has every layer's mean state, then their standard deviations, then their maxima.
    """

    document: NDArray[np.float16]
    sentences: NDArray[np.float16]
    edus: NDArray[np.float16]

    def to_bytes(self) -> bytes:
        arrays = (self.document, self.sentences, self.edus)
        header = json.dumps([len(array) for array in arrays]).encode()
        return header + b"\n" + np.vstack(arrays).astype(_HALF).tobytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Encoding":
        header, _, body = data.partition(b"\n")
        ends = np.cumsum(json.loads(header))
        return cls(*np.split(np.frombuffer(body, _HALF).reshape(ends[-1], -1), ends[:-1]))

    @classmethod
    def from_row(cls, row: dict[str, Any]) -> "Encoding":
        return cls(*(np.frombuffer(row[name], _HALF).reshape(-1, row["size"]) for name in _ARRAYS))

    def to_row(self) -> dict[str, Any]:
        arrays = {name: array.astype(_HALF).tobytes() for name, array in vars(self).items()}
        return {"size": self.document.shape[1], **arrays}


@dataclass(frozen=True)
class StoredEncodings:
    """Streams the table each time it is iterated, since it can be larger than memory."""

    path: Path

    def __iter__(self) -> Iterator[Encoding]:
        return map(Encoding.from_row, ENCODINGS.read_rows(self.path))
