"""Fitting the blend to rated texts, with a light hand."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import curve_fit
from sklearn.linear_model import LogisticRegression, Ridge

from rst_coherence.models.general.blend import SCALE, SHARES, Blend, Numbers, on_scale, signals
from rst_coherence.models.general.reading import TextReading

_PENALTY = 2.0  # per rated text


@dataclass(frozen=True)
class RatedReadings:
    """One table's texts."""

    readings: Sequence[TextReading]
    ratings: Numbers


def fit_blend(tables: Sequence[RatedReadings]) -> Blend:
    """Everything is centred within its table, so that nothing is learned from which table it is."""
    states = [np.array([r.states.mean(0) for r in table.readings], float) for table in tables]
    targets = [(table.ratings - table.ratings.mean()) / table.ratings.std() for table in tables]
    ridge = Ridge(_PENALTY * sum(map(len, targets)), fit_intercept=False)
    slopes = ridge.fit(_centred(states), np.concatenate(targets)).coef_
    found = [np.array([signals(r, slopes) for r in table.readings]) for table in tables]
    weights = np.array(list(SHARES.values())) / _centred(found).std(0).clip(1e-6)
    values = np.concatenate(found) @ weights

    ratings = np.concatenate([_rescaled(table.ratings) for table in tables])
    # Sorted against sorted: a regression would shrink every score toward the middle.
    curve = curve_fit(on_scale, np.sort(values), np.sort(ratings), (0.1, -0.1 * values.mean()))[0]
    thirds = 3 * ratings.argsort(kind="stable").argsort() // len(ratings)
    classes = LogisticRegression(max_iter=1000).fit(values[:, None], thirds)
    return Blend(
        slopes,
        weights,
        curve,
        np.stack([classes.coef_[:, 0], classes.intercept_]),
        np.quantile(values, np.linspace(0, 1, 101)),
    )


def _centred(parts: Sequence[Numbers]) -> Numbers:
    return np.concatenate([part - part.mean(0) for part in parts])


def _rescaled(ratings: Numbers) -> Numbers:
    return np.interp(ratings, (ratings.min(), ratings.max()), SCALE)
