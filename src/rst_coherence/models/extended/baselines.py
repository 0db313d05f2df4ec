"""Two baselines that need no encoder: a text's length, and TF-IDF of its words and word pairs."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rst_coherence.corpus.document import Document
from rst_coherence.models.extended.linear import apply_linear, apply_scale, fit_linear, fit_scale
from rst_coherence.models.extended.signals import length_signals
from rst_coherence.models.learner import Rows, Weights
from rst_coherence.models.losses import make_targets, to_probabilities
from rst_coherence.models.settings import Variant

_PENALTY = 0.1  # scikit-learn's C = 5
_BUCKETS = 2**18


class BaselineLearner:
    """Deterministic: the seed changes nothing."""

    def __init__(self, variant: Variant, documents: Sequence[Document]) -> None:
        self._loss, self._is_length = variant.train.loss, variant.baseline == "length"
        self._labels = np.array([document.label for document in documents])
        self._scores = np.array([document.score for document in documents], float)
        self._counts: Any
        if self._is_length:
            self._counts = np.array([length_signals(document) for document in documents])
        else:
            from sklearn.feature_extraction.text import HashingVectorizer

            # Hashing leaves no corpus word in an exported model.
            hasher = HashingVectorizer(
                n_features=_BUCKETS, ngram_range=(1, 2), alternate_sign=False, norm=None
            )
            self._counts = hasher.transform(document.text for document in documents)
            self._counts.data = 1 + np.log(self._counts.data)
        training = np.flatnonzero([document.split == "train" for document in documents])
        size = 3 if self._is_length else len(self._fit_features(training)["columns"])
        self.parameter_count = 3 * (size + 1)

    def fit(self, rows: Rows, seed: int) -> Weights:
        targets, class_means = make_targets(self._loss, self._labels[rows], self._scores[rows])
        weights = self._fit_features(rows)
        layer = fit_linear(self._loss, self._features(weights, rows), targets, _PENALTY)
        return weights | {"layer": layer, "class_means": class_means}

    def predict(self, weights: Weights, rows: Rows) -> NDArray[np.float32]:
        outputs = apply_linear(weights["layer"], self._features(weights, rows))
        return to_probabilities(self._loss, outputs, weights["class_means"])

    def _fit_features(self, rows: Rows) -> Weights:
        if self._is_length:
            return {"scale": fit_scale(self._counts[rows])}
        frequency = np.bincount(self._counts[rows].indices, minlength=_BUCKETS)
        columns = np.flatnonzero(frequency > 1)
        return {"columns": columns, "idf": 1 + np.log((1 + len(rows)) / (1 + frequency[columns]))}

    def _features(self, weights: Weights, rows: Rows) -> Any:
        if self._is_length:
            return apply_scale(weights["scale"], self._counts[rows])
        features = self._counts[rows][:, weights["columns"]].multiply(weights["idf"])
        lengths = np.sqrt(np.asarray(features.power(2).sum(1))).clip(1e-9)
        return features.multiply(1 / lengths).tocsr()
