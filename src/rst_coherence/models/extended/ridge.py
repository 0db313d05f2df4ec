"""Ridge regression, with predictions that have not seen their own ratings."""

import numpy as np

from rst_coherence.models.learner import Indices
from rst_coherence.models.losses import Floats

_PENALTIES = np.logspace(1.5, 5.5, 13)


def fit_ridge(inputs: Floats, target: Floats, units: Indices) -> tuple[Floats, Floats]:
    """Slopes at the best penalty, and what each document would get if its whole unit were left out.

    Both `inputs` and `target` are centred. The held-out predictions leave out the intercept too:
    it is the mean of the other documents, which falls exactly as a document's own rating rises.
    """
    count = len(target)
    variances, axes = np.linalg.eigh(inputs.T @ inputs)
    rotated = inputs @ axes
    shrink = 1 / (variances[:, None] + _PENALTIES)  # axes x penalties
    slopes = (rotated.T @ target)[:, None] * shrink
    if count < 2:
        return axes @ slopes[:, -1], np.zeros(count)
    _, unit_of, sizes = np.unique(units, return_inverse=True, return_counts=True)
    if len(sizes) == 1:
        unit_of, sizes = np.arange(count), np.ones(count, int)
    residuals = target[:, None] - rotated @ slopes
    errors = residuals / (1 - 1 / count - rotated**2 @ shrink)
    for unit in np.flatnonzero(sizes > 1):
        indices = np.flatnonzero(unit_of == unit)
        for penalty in range(len(_PENALTIES)):
            leverage = (rotated[indices] * shrink[:, penalty]) @ rotated[indices].T + 1 / count
            errors[indices, penalty] = np.linalg.solve(
                np.eye(len(indices)) - leverage, residuals[indices, penalty]
            )
    best = (errors**2).sum(0).argmin()
    mean_of_others = (target.sum() - np.bincount(unit_of, target)) / (count - sizes)
    return axes @ slopes[:, best], target - errors[:, best] - mean_of_others[unit_of]
