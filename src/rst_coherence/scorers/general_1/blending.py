"""Fitting the blend to rated texts, with a light hand."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import curve_fit
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression, Ridge

from rst_coherence.scorers.general_1.blend import SCALE, SHARES, Blend, Numbers, mixed, on_scale

_PENALTY = 2.0  # per rated text
_RATED_SHARE = 0.7  # even for a text just like the rated ones, the rest is the fixed blend
_LIKENESS_SHRINKAGE = 0.5
_SIGNALS, _STATE = slice(len(SHARES)), slice(len(SHARES), -1)


@dataclass(frozen=True)
class RatedFeatures:
    """One table: each text's features, and its rating."""

    rows: Numbers
    ratings: Numbers


def fit_blend(rated: RatedFeatures, others: Sequence[RatedFeatures], prose: Numbers) -> Blend:
    """`others` help to set the scale. They and `prose` (mean states) show what `rated` is not."""
    tables = [rated, *others]
    general = np.zeros(rated.rows.shape[1])
    centred = np.concatenate([table.rows - table.rows.mean(0) for table in tables])
    general[_SIGNALS] = list(SHARES.values()) / centred[:, _SIGNALS].std(0).clip(1e-6)
    unlike = np.concatenate([prose, *(table.rows[:, _STATE] for table in others)])
    slopes = general, _rated_slopes(rated, general), _likeness_slopes(rated.rows, unlike)

    values = mixed(np.concatenate([table.rows for table in tables]), *slopes)
    ratings = np.concatenate([_rescaled(table.ratings) for table in tables])
    # Sorted against sorted: a regression would shrink every score toward the middle.
    curve = curve_fit(on_scale, np.sort(values), np.sort(ratings), (0.1, -0.1 * values.mean()))[0]
    quantiles = np.quantile(values, np.linspace(0, 1, 101))
    thirds = 3 * ratings.argsort(kind="stable").argsort() // len(ratings)
    classes = LogisticRegression(max_iter=1000).fit(values[:, None], thirds)
    return Blend(*slopes, curve, np.stack([classes.coef_[:, 0], classes.intercept_]), quantiles)


def _rated_slopes(rated: RatedFeatures, general: Numbers) -> Numbers:
    """They give the rated texts the same mean and spread as `general` does."""
    learned = np.zeros_like(general)
    ridge = Ridge(_PENALTY * len(rated.rows)).fit(rated.rows[:, _STATE], rated.ratings)
    learned[_STATE] = ridge.coef_
    usual = rated.rows @ general

    def matched(slopes: Numbers) -> Numbers:
        slopes = slopes * usual.std() / (rated.rows @ slopes).std()
        slopes[-1] += usual.mean() - (rated.rows @ slopes).mean()
        return slopes

    return matched(_RATED_SHARE * matched(learned) + (1 - _RATED_SHARE) * general)


def _likeness_slopes(rows: Numbers, unlike: Numbers) -> Numbers:
    states = np.concatenate([rows[:, _STATE], unlike])
    model = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=_LIKENESS_SHRINKAGE)
    model.fit(states, np.arange(len(states)) < len(rows))
    return np.concatenate([np.zeros(len(SHARES)), model.coef_[0], model.intercept_])


def _rescaled(ratings: Numbers) -> Numbers:
    return np.interp(ratings, (ratings.min(), ratings.max()), SCALE)
