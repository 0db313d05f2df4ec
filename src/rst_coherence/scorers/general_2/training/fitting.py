"""Fitting the calibration to labelled texts that training did not see."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize, minimize_scalar
from scipy.special import expit, log_softmax

from rst_coherence.scorers.general_2.calibration import (
    BOUNDARIES,
    SCALE,
    Calibration,
    Numbers,
    class_chances,
    kind_logits,
    signals,
)
from rst_coherence.scorers.general_2.reading import Reader, TextReading
from rst_coherence.scorers.general_2.training.labelled import SOUND, WORSE, LabelledText
from rst_coherence.scorers.general_2.training.loss import CLASSES, marks_of, usual_rating

# What each signal counts for. Surprise's share was chosen on sets that people rated, leaving out
# one at a time. More of it would be less fair to unusual styles.
_SHARES = (1.0, -2.0, 0.1, -2.0)
_ODDNESS = 1.0  # more hardly adds to the agreement with the sentences that people marked
_FALSE_ALARMS = 0.05  # the share of sound texts in which a fault may be shown
_HIGHEST_THRESHOLD = 0.5  # a fault that is shown is likelier than not
_EDITS_READ = 2  # of each passage, as texts of their own


def fit_calibration(reader: Reader, held_out: Sequence[LabelledText]) -> Calibration:
    texts = [version for n, text in enumerate(held_out) for version in _versions(text, n)]
    readings = reader([text.sentences for text in texts])
    sharpness, *offsets = _fit_chances(texts, readings).tolist()
    blended = np.array([signals(reading) @ _SHARES for reading in readings])
    ratings = np.array([usual_rating(text) for text in texts])
    slope, intercept = _fit_scale(blended, ratings)
    values = slope * blended + intercept
    calibration = Calibration(
        slopes=[slope * share for share in _SHARES],
        intercept=intercept,
        sharpness=sharpness,
        offsets=offsets,
        oddness=_ODDNESS,
        threshold=_HIGHEST_THRESHOLD,
        class_slope=_fit_class_slope(values, ratings),
        quantiles=np.percentile(values, range(101)).tolist(),
    )
    lowest_fits = [
        calibration.chances(reading)[:, 0].min()
        for text, reading in zip(texts, readings, strict=True)
        if text.faults == [] and text.rating is None
    ]
    threshold = float(np.quantile(lowest_fits, _FALSE_ALARMS)) if lowest_fits else 1
    return calibration.model_copy(update={"threshold": min(threshold, _HIGHEST_THRESHOLD)})


def _versions(text: LabelledText, number: int) -> list[LabelledText]:
    """A passage with edits stands for itself and a few of its edited versions, taken in turn."""
    edits = [edit for edit in text.edits if edit.kind != WORSE]
    if not edits:
        return [text]
    chosen = {(number * _EDITS_READ + step) % len(edits) for step in range(_EDITS_READ)}
    sound = LabelledText(sentences=text.sentences, faults=[])
    return [sound, *(text.with_edit(edits[at]) for at in sorted(chosen))]


def _fit_chances(texts: Sequence[LabelledText], readings: Sequence[TextReading]) -> Numbers:
    """The sharpness, and then each class's offset."""
    logits, classes = [], []
    for text, reading in zip(texts, readings, strict=True):
        for at, mark in marks_of(text).items():
            logits.append(kind_logits(reading, _ODDNESS)[at])
            classes.append(CLASSES.index(mark.kind))
    unchanged = np.array([1.0, *np.zeros(len(CLASSES))])
    if set(classes) <= {CLASSES.index(SOUND)}:
        return unchanged
    table = np.array(logits)

    def loss(numbers: Numbers) -> float:
        chances = log_softmax(numbers[0] * table + numbers[1:], axis=1)
        restraint = np.square(numbers - unchanged).sum()  # for kinds that seldom occur
        return float(restraint - chances[range(len(table)), classes].sum())

    return np.asarray(minimize(loss, unchanged).x)


def _fit_scale(blended: Numbers, ratings: Numbers) -> tuple[float, float]:
    """Scores get the ratings' spread. A regression would draw sound prose down to the middle."""
    values, shares = np.sort(blended) - blended.mean(), np.sort(ratings) / 100
    fitted = minimize(
        lambda line: np.square(expit(line[0] * values + line[1]) - shares).sum(),
        [1, 0],
        bounds=[(0.1, 10), (-10, 10)],
    )
    slope, middle = fitted.x.tolist()
    return slope, middle - slope * float(blended.mean())


def _fit_class_slope(values: Numbers, ratings: Numbers) -> float:
    classes = np.digitize(SCALE[0] + (SCALE[1] - SCALE[0]) * ratings / 100, BOUNDARIES)

    def loss(slope: float) -> float:
        return float(-np.log(class_chances(values, slope)[range(len(values)), classes]).sum())

    return float(minimize_scalar(loss, bounds=(0.1, 10)).x)
