"""The encoder model: ridge regressions read the encoder's states, and a linear layer weighs
their verdicts against the coherence signals.

Whatever the second level learns from is predicted without the document's own label.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from rst_coherence.documents.document import Document
from rst_coherence.encodings.table import Encoding
from rst_coherence.models.extended.linear import apply_linear, apply_scale, fit_linear, fit_scale
from rst_coherence.models.extended.signals import local_signals, surface_signals, tree_signals
from rst_coherence.training.learner import Rows, Weights
from rst_coherence.training.losses import Floats, loss_and_gradient, make_targets, to_probabilities
from rst_coherence.training.settings import Variant

_LAYER_GROUPS = 3
_INNER_FOLDS = 5
_RIDGE_PENALTIES = np.logspace(1.5, 5.5, 13)
_SIGNAL_PENALTIES = (3.0, 20.0, 120.0, 700.0, 4000.0)
_VERDICT_PENALTY = 10.0


class EncoderLearner:
    def __init__(
        self, variant: Variant, documents: Sequence[Document], encodings: Iterable[Encoding]
    ) -> None:
        self._loss = variant.train.loss
        self._labels = np.array([document.label for document in documents])
        self._scores = np.array([document.score for document in documents], float)
        states, signals = [], []
        for document, encoding in zip(documents, encodings, strict=True):
            layers = encoding.document.astype(np.float32)
            groups = np.array_split(layers, min(_LAYER_GROUPS, len(layers)))
            states.append(np.array([group.mean(0) for group in groups], np.float16))
            row = surface_signals(document) + local_signals(encoding)
            signals.append(
                row + (tree_signals(document, encoding, variant) if variant.tree else [])
            )
        self.states = np.stack(states, 1)  # layer groups x documents x size
        self.signals = np.array(signals, float)

    @property
    def parameter_count(self) -> int:
        groups, _, size = self.states.shape
        outputs = {"mse": 1, "ordinal": 2}.get(self._loss, 3)
        layer = outputs * (groups + self.signals.shape[1] + 1)
        return int(groups * (size + 1) + layer + 6 * (self._loss == "mse"))

    def fit(self, rows: Rows, seed: int) -> Weights:
        labels, scores = self._labels[rows], self._scores[rows]
        standard = make_targets("mse", labels, scores)[0][:, 0]
        ridges, verdicts = zip(*(_ridge(s[rows], standard) for s in self.states), strict=True)
        features = np.column_stack([*verdicts, self.signals[rows]])
        scale = fit_scale(features)
        targets, class_means = make_targets(self._loss, labels, scores)
        layer, held_out = self._fit_layer(apply_scale(scale, features), targets, seed)
        weights = {"ridges": np.array(ridges), "scale": scale, "layer": layer}
        if self._loss == "mse":
            # Predictions shrink toward the mean, so the class boundaries are learned too.
            one_hot = make_targets("cross_entropy", labels, scores)[0]
            return weights | {"classes": fit_linear("cross_entropy", held_out[:, :1], one_hot, 0.1)}
        return weights | {"class_means": class_means}

    def predict(self, weights: Weights, rows: Rows) -> NDArray[np.float32]:
        pairs = zip(weights["ridges"], self.states, strict=True)
        verdicts = [apply_linear(ridge, states[rows].astype(float)) for ridge, states in pairs]
        features = apply_scale(weights["scale"], np.column_stack([*verdicts, self.signals[rows]]))
        outputs = apply_linear(weights["layer"], features)
        if self._loss == "mse":
            logits = apply_linear(weights["classes"], outputs[:, :1])
            return to_probabilities("cross_entropy", logits, logits)
        return to_probabilities(self._loss, outputs, weights["class_means"])

    def _fit_layer(self, features: Floats, targets: Floats, seed: int) -> tuple[Floats, Floats]:
        """The mean of the inner folds' layers at the best penalty, and their held-out outputs."""
        folds = np.random.default_rng(seed).permutation(len(features)) % _INNER_FOLDS
        is_verdict = np.arange(features.shape[1]) < len(self.states)
        trials = []
        for strength in _SIGNAL_PENALTIES:
            penalty = np.where(is_verdict, _VERDICT_PENALTY, strength)
            layers, held_out = [], np.zeros(targets.shape)
            for fold in np.unique(folds):
                inside = folds != fold if len(features) > 1 else folds == fold
                layers.append(fit_linear(self._loss, features[inside], targets[inside], penalty))
                held_out[folds == fold] = apply_linear(layers[-1], features[folds == fold])
            error = loss_and_gradient(self._loss, held_out, targets)[0]
            trials.append((error, np.mean(layers, 0), held_out))
        return min(trials, key=lambda trial: trial[0])[1:]


def _ridge(states: NDArray[np.float16], target: Floats) -> tuple[Floats, Floats]:
    """Weights (the bias last) and leave-one-out predictions, at the best penalty."""
    raw = states.astype(float)
    mean, spread = raw.mean(0), raw.std(0).clip(1e-4)
    inputs = (raw - mean) / spread
    variances, axes = np.linalg.eigh(inputs.T @ inputs)
    rotated = inputs @ axes
    shrink = 1 / (variances[:, None] + _RIDGE_PENALTIES)  # axes x penalties
    slopes = (rotated.T @ target)[:, None] * shrink
    leverage = rotated**2 @ shrink
    left_out = (rotated @ slopes - leverage * target[:, None]) / (1 - leverage)
    best = ((left_out - target[:, None]) ** 2).sum(0).argmin()
    weights = axes @ slopes[:, best] / spread
    return np.append(weights, -mean @ weights), left_out[:, best]
