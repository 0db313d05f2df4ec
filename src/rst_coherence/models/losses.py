"""The four losses, each over a model's three outputs.

cross_entropy  softmax over the outputs
weighted       the same, with each class weighted by the inverse of its frequency
ordinal        outputs 0 and 1 are the logits of "above class 1" and "above class 2"
mse            output 0 predicts the standardised score; the nearest class mean is the class
"""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from rst_coherence.models.settings import Loss

if TYPE_CHECKING:
    from torch import Tensor

Floats = NDArray[np.floating[Any]]
_SCORE_SPREAD = 0.7  # in standard deviations; it sets how sure mse is, never which class


def make_targets(loss: Loss, labels: NDArray[Any], scores: Floats) -> tuple[Floats, Floats]:
    """Targets (documents x 3), and each class's mean standardised score."""
    one_hot = np.eye(3)[labels - 1]
    counts = one_hot.sum(0)
    standard = (scores - scores.mean()) / (scores.std() or 1)
    class_means = np.where(counts > 0, standard @ one_hot / counts.clip(1), 1e3)
    targets = {
        "cross_entropy": one_hot,
        "weighted": one_hot * len(labels) / (np.count_nonzero(counts) * counts.clip(1)),
        "ordinal": labels[:, None] > np.array([1, 2, 3]),
        "mse": standard[:, None] * np.array([1, 0, 0]),
    }[loss]
    return targets.astype(np.float32), class_means.astype(np.float32)


def torch_loss(loss: Loss, outputs: "Tensor", targets: "Tensor") -> "Tensor":
    """The definition: one value for each document, for outputs and targets of (..., 3)."""
    from torch.nn.functional import binary_cross_entropy_with_logits as binary

    if loss == "mse":
        return (outputs[..., 0] - targets[..., 0]) ** 2
    if loss == "ordinal":
        return binary(outputs[..., :2], targets[..., :2], reduction="none").sum(-1)
    return -(targets * outputs.log_softmax(-1)).sum(-1)


def loss_and_gradient(loss: Loss, outputs: Floats, targets: Floats) -> tuple[float, Floats]:
    """`torch_loss` summed over documents, and its gradient, without torch."""
    if loss == "mse":
        error = (outputs - targets) * np.array([1, 0, 0], outputs.dtype)
        return float((error**2).sum()), 2 * error
    if loss == "ordinal":
        used = np.array([1, 1, 0], outputs.dtype)
        value = used * (np.logaddexp(0, outputs) - targets * outputs)
        return float(value.sum()), used * (_sigmoid(outputs) - targets)
    logs = _log_softmax(outputs)
    return -float((targets * logs).sum()), np.exp(logs) * targets.sum(-1, keepdims=True) - targets


def to_probabilities(loss: Loss, outputs: Floats, class_means: Floats) -> NDArray[np.float32]:
    if loss == "ordinal":
        above = _sigmoid(outputs[:, :2])
        shares = np.stack([1 - above[:, 0], above[:, 0] - above[:, 1], above[:, 1]], 1)
        outputs = np.log(shares.clip(1e-6)) + 0 * outputs  # the product keeps a divergence visible
    elif loss == "mse":
        outputs = -0.5 * ((outputs[:, :1] - class_means) / _SCORE_SPREAD) ** 2
    return np.exp(_log_softmax(outputs)).astype(np.float32)


def _sigmoid(values: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(values / 2)


def _log_softmax(values: Floats) -> Floats:
    shifted = values - values.max(-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(-1, keepdims=True))
