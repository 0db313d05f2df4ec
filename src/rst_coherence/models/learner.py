"""What training asks of a family of models.

A family is a package `rst_coherence.models.<family>` whose `learner` module has
`read_inputs(path)`, which reads data/vectors/<family>.parquet, and
`make_learner(variant, documents, inputs) -> Learner`.
"""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from rst_coherence.corpus.document import Document
from rst_coherence.models.settings import Variant

Rows = NDArray[np.intp]
Weights = dict[str, NDArray[Any]]


class Learner(Protocol):
    """One variant over a fixed list of documents. Picklable, compact, and free of file paths."""

    @property
    def parameter_count(self) -> int:
        """Trainable parameters in use."""

    def fit(self, rows: Rows, seed: int) -> Weights:
        """Train on these documents alone. The result depends on nothing but them and the seed."""

    def predict(self, weights: Weights, rows: Rows) -> NDArray[np.float32]:
        """Class probabilities (rows x 3), not finite if training diverged.

        The weights may come from a learner of the same variant over other documents.
        """


def read_inputs(variant: Variant, path: Path) -> Any:
    return import_module(f"rst_coherence.models.{variant.family}.learner").read_inputs(path)


def make_learner(variant: Variant, documents: Sequence[Document], inputs: Any) -> Learner:
    family = import_module(f"rst_coherence.models.{variant.family}.learner")
    learner: Learner = family.make_learner(variant, documents, inputs)
    return learner
