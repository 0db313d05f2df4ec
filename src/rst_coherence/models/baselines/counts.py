"""A text's length, and TF-IDF of its words and word pairs."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rst_coherence.corpus.document import Document
from rst_coherence.models.baselines.fitted import LinearLearner
from rst_coherence.models.learner import Indices, Weights
from rst_coherence.models.settings import Variant

_BUCKETS = 2**18


class LengthLearner(LinearLearner):
    def __init__(self, variant: Variant, documents: Sequence[Document], inputs: None) -> None:
        self.loss = variant.train.loss
        self.counts = np.log1p([document.sizes for document in documents])


class TfidfLearner(LinearLearner):
    def __init__(self, variant: Variant, documents: Sequence[Document], inputs: None) -> None:
        from sklearn.feature_extraction.text import HashingVectorizer

        # Hashing leaves no corpus word in an exported model.
        hasher = HashingVectorizer(
            n_features=_BUCKETS, ngram_range=(1, 2), alternate_sign=False, norm=None
        )
        self.loss = variant.train.loss
        self.counts = hasher.transform(document.text for document in documents)
        self.counts.data = 1 + np.log(self.counts.data)
        self._training = np.flatnonzero([document.split == "train" for document in documents])

    @property
    def parameter_count(self) -> int:
        return 3 * (len(self.fit_features(self._training)["columns"]) + 1)

    def fit_features(self, indices: Indices) -> Weights:
        frequency = np.bincount(self.counts[indices].indices, minlength=_BUCKETS)
        columns = np.flatnonzero(frequency > 1)
        return {
            "columns": columns,
            "idf": 1 + np.log((1 + len(indices)) / (1 + frequency[columns])),
        }

    def features(self, weights: Weights, indices: Indices) -> Any:
        features = self.counts[indices][:, weights["columns"]].multiply(weights["idf"])
        lengths = np.sqrt(np.asarray(features.power(2).sum(1))).clip(1e-9)
        return features.multiply(1 / lengths).tocsr()
