"""From a reading of a text to one number, and what that number means."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rst_coherence.models.general.reading import TextReading

Numbers = NDArray[np.float64]
SCALE = (1.0, 5.0)
# How much a standard deviation of each signal counts. Fitted weights would suit one corpus only.
SHARES = {"quality": 1.0, "rated": 1.0, "surprise": -1.0, "repetition": -0.5}
_FAULT_SHARES = (1.0, 0.3, 1.0, 0.7)  # in a sentence's fit, in the order of FAULTS


@dataclass(frozen=True)
class Blend:
    slopes: Numbers  # from the mean state to the signal `rated`
    weights: Numbers  # of the signals
    curve: Numbers  # the slope and intercept of the logistic curve onto SCALE
    classes: Numbers  # each class's slope, and its intercept
    quantiles: Numbers  # of the rated texts' values

    def value(self, reading: TextReading) -> float:
        return float(signals(reading, self.slopes) @ self.weights)

    def score(self, value: float) -> float:
        return float(on_scale(np.array(value), *self.curve))

    def percentile(self, value: float) -> float:
        return float(np.interp(value, self.quantiles, np.linspace(0, 100, len(self.quantiles))))

    def probabilities(self, value: float) -> Numbers:
        logits = self.classes[0] * value + self.classes[1]
        odds: Numbers = np.exp(logits - logits.max())
        return odds / odds.sum()


def signals(reading: TextReading, slopes: Numbers) -> Numbers:
    """In the order of SHARES. Each is a mean, so that length does not move it."""
    found = {
        "quality": reading.outputs[:, -1].mean(),
        "rated": reading.states.mean(0) @ slopes,
        "surprise": reading.surprise.mean(),
        "repetition": reading.repetition,
    }
    return np.array([found[name] for name in SHARES], float)


def on_scale(values: Numbers, slope: float, intercept: float) -> Numbers:
    return SCALE[0] + (SCALE[1] - SCALE[0]) * _sigmoid(slope * values + intercept)


def sentence_fits(reading: TextReading) -> Numbers:
    """Roughly the chance that nothing is wrong with each sentence."""
    fits: Numbers = (1 - _sigmoid(reading.outputs[:, :-1].astype(float)) * _FAULT_SHARES).prod(1)
    return fits


def _sigmoid(logits: Numbers) -> Numbers:
    return 0.5 + 0.5 * np.tanh(logits / 2)
