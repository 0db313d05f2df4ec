"""The encoder model: ridge regressions read the encoder's states and the text's surface, and a
linear layer weighs their verdicts against the coherence signals.

Whatever the second level learns from is predicted without the rating of the document, of
its copies or of its group.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from rst_coherence.corpus.document import Document
from rst_coherence.features.encodings.table import POOLINGS, Encoding
from rst_coherence.models.extended.ridge import fit_ridge
from rst_coherence.models.extended.signals import local_signals, surface_signals, tree_signals
from rst_coherence.models.learner import Indices, Learner, Predicted, Training, Weights
from rst_coherence.models.linear import apply_linear, apply_scale, fit_linear, fit_scale
from rst_coherence.models.losses import Floats, loss_and_gradient, make_targets, to_probabilities
from rst_coherence.models.ratings import describe_ratings, from_outputs, with_standard_scores
from rst_coherence.models.settings import Variant

_INNER_FOLDS = 5
_SIGNAL_PENALTIES = (3.0, 20.0, 120.0, 700.0, 4000.0)
_VERDICT_PENALTY = 10.0
_SURFACE_WEIGHT = 4.0  # a few surface signals stand beside hundreds of encoder dimensions


class EncoderLearner(Learner):
    def __init__(
        self, variant: Variant, documents: Sequence[Document], inputs: Iterable[Encoding]
    ) -> None:
        self._loss = variant.train.loss
        states, signals = [], []
        for document, encoding in zip(documents, inputs, strict=True):
            pooled = np.array(np.split(encoding.document, POOLINGS), np.float32)
            states.append(pooled[:, pooled.shape[1] // 2 :].mean(1).astype(np.float16))
            surface = surface_signals(document)
            local = surface + local_signals(encoding)
            signals.append(
                local + (tree_signals(document, encoding, variant) if variant.tree else [])
            )
        self.states = np.stack(states, 1)  # poolings x documents x size
        self.signals = np.array(signals, float)
        self._surface = self.signals[:, : len(surface)]

    @property
    def parameter_count(self) -> int:
        groups, _, size = self.states.shape
        outputs = {"mse": 1, "ordinal": 2}.get(self._loss, 3)
        classes = 6 if self._loss == "mse" else 0
        layer = outputs * (groups + self.signals.shape[1] + 1)
        return int(groups * (size + self._surface.shape[1] + 1) + layer + classes)

    def fit(self, training: Training, seed: int) -> Weights:
        indices, labels, scores = training.indices, training.labels, training.scores
        standard = make_targets("mse", labels, scores)[0][:, 0]
        surface_scale = fit_scale(self._surface[indices])
        fits = (
            _ridge(inputs, standard, training.units, self.states.shape[2])
            for inputs in self._inputs(indices, surface_scale)
        )
        ridges, verdicts = zip(*fits, strict=True)
        features = np.column_stack([*verdicts, self.signals[indices]])
        scale = fit_scale(features)
        targets, class_means = make_targets(self._loss, labels, scores)
        layer, held_out = self._fit_layer(
            apply_scale(scale, features), targets, training.units, seed
        )
        weights = describe_ratings(training) | {
            "ridges": np.array(ridges),
            "surface_scale": surface_scale,
            "scale": scale,
            "layer": layer,
        }
        if self._loss == "mse":
            # Predictions shrink toward the mean, so the class boundaries are learned too.
            return weights | {"classes": _fit_classes(held_out[:, :1], labels)}
        return weights | {"class_means": class_means}

    def predict(self, fitted: Weights, indices: Indices) -> Predicted:
        pairs = zip(fitted["ridges"], self._inputs(indices, fitted["surface_scale"]), strict=True)
        verdicts = [apply_linear(ridge, inputs) for ridge, inputs in pairs]
        features = apply_scale(fitted["scale"], np.column_stack([*verdicts, self.signals[indices]]))
        outputs = apply_linear(fitted["layer"], features)
        if self._loss == "mse":
            logits = apply_linear(fitted["classes"], outputs[:, :1])
            probabilities = to_probabilities("cross_entropy", logits, logits)
            return with_standard_scores(probabilities, outputs[:, 0], fitted)
        return from_outputs(self._loss, outputs, fitted)

    def _inputs(self, indices: Indices, surface_scale: Floats) -> Iterator[Floats]:
        surface = apply_scale(surface_scale, self._surface[indices])
        return (np.hstack([states[indices], surface]) for states in self.states)

    def _fit_layer(
        self, features: Floats, targets: Floats, units: Indices, seed: int
    ) -> tuple[Floats, Floats]:
        """The mean of the inner folds' layers at the best penalty, and their held-out outputs."""
        distinct, unit_of = np.unique(units, return_inverse=True)
        folds = np.random.default_rng(seed).permutation(len(distinct))[unit_of] % _INNER_FOLDS
        is_verdict = np.arange(features.shape[1]) < len(self.states)
        trials = []
        for strength in _SIGNAL_PENALTIES:
            penalty = np.where(is_verdict, _VERDICT_PENALTY, strength)
            layers, held_out = [], np.zeros(targets.shape)
            for fold in np.unique(folds):
                inside = folds != fold if len(distinct) > 1 else folds == fold
                layers.append(fit_linear(self._loss, features[inside], targets[inside], penalty))
                held_out[folds == fold] = apply_linear(layers[-1], features[folds == fold])
            error = loss_and_gradient(self._loss, held_out, targets)[0]
            trials.append((error, np.mean(layers, 0), held_out))
        return min(trials, key=lambda trial: trial[0])[1:]


def _fit_classes(predicted: Floats, labels: NDArray[np.int64]) -> Floats:
    """A layer from the predicted score to classes, which chooses neutral as often as it occurs.

    Neutral is seldom the likeliest class by much, so it would otherwise all but vanish.
    """
    layer = fit_linear("cross_entropy", predicted, np.eye(3)[labels - 1], 0.1)
    logits = apply_linear(layer, predicted)
    shortfall = logits[:, [0, 2]].max(1) - logits[:, 1]
    if 2 in labels:
        layer[-1, 1] += np.quantile(shortfall, np.mean(labels == 2))
    return layer


def _ridge(raw: Floats, target: Floats, units: Indices, encoder_size: int) -> tuple[Floats, Floats]:
    """Weights (the bias last) and held-out predictions."""
    mean, spread = raw.mean(0), raw.std(0).clip(1e-4)
    spread[encoder_size:] = 1 / _SURFACE_WEIGHT
    slopes, held_out = fit_ridge((raw - mean) / spread, target, units)
    return np.append(slopes / spread, -mean @ (slopes / spread)), held_out
