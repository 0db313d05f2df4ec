"""A linear layer with three outputs, fitted to convergence under any of the losses."""

from typing import Any

import numpy as np
from scipy.optimize import minimize

from rst_coherence.models.losses import Floats, loss_and_gradient
from rst_coherence.models.settings import Loss


def fit_linear(loss: Loss, features: Any, targets: Floats, penalty: Floats | float) -> Floats:
    """Weights ((features + 1) x 3, the bias last). `features` may be sparse.

    Minimises the summed loss plus `penalty` (one, or one a feature) times each squared weight.
    """
    count, size = features.shape
    penalties = np.append(np.broadcast_to(penalty, size), 1e-3)[:, None]

    def objective(flat: Floats) -> tuple[float, Floats]:
        weights = flat.reshape(-1, 3)
        value, slope = loss_and_gradient(loss, apply_linear(weights, features), targets)
        gradient = np.vstack([features.T @ slope, slope.sum(0)]) + 2 * penalties * weights
        return (value + (penalties * weights**2).sum()) / count, gradient.ravel() / count

    start = np.zeros(3 * (size + 1))
    result = minimize(objective, start, jac=True, method="L-BFGS-B", options={"maxiter": 200})
    return np.asarray(result.x.reshape(-1, 3))


def apply_linear(weights: Floats, features: Any) -> Floats:
    return np.asarray(features @ weights[:-1] + weights[-1])


def fit_scale(features: Floats) -> Floats:
    """Each feature's mean and spread (2 x features), over the documents that have it."""
    known = np.ma.masked_invalid(features)
    spread = known.std(0).filled(0)
    return np.stack([known.mean(0).filled(0), np.where(spread > 1e-6, spread, np.inf)])


def apply_scale(scale: Floats, features: Floats) -> Floats:
    """Clipped, so that a text unlike the training texts cannot run away with the score."""
    return np.nan_to_num((features - scale[0]) / scale[1]).clip(-4, 4)
