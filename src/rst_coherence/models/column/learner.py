"""Looking each document's score up."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from rst_coherence.corpus.document import Document
from rst_coherence.models.learner import Indices, Predicted, Weights
from rst_coherence.models.rescaled import RescaledLearner
from rst_coherence.models.settings import Variant


class ColumnLearner(RescaledLearner):
    def __init__(
        self,
        variant: Variant,
        documents: Sequence[Document],
        inputs: Mapping[str | None, Mapping[tuple[str, str], float]],
    ) -> None:
        column = inputs[variant.source]
        self.values = np.array([column[document.domain, document.id] for document in documents])

    def predict(self, fitted: Weights, indices: Indices) -> Predicted:
        """The scores stay as they came: rescaled fold by fold, close ones would change places."""
        largest = np.finfo(np.float32).max  # an infinite score would count as a diverged run
        scores = self.values[indices].clip(-largest, largest).astype(np.float32)
        return replace(super().predict(fitted, indices), scores=scores)
