"""From a reading of a text to one number, and what that number means.

A fixed blend of signals suits any text. Ratings teach a corpus's habits, so what they add counts
only as far as a text resembles those that were rated.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rst_coherence.scorers.general_1.network import FAULTS
from rst_coherence.scorers.general_1.reading import TextReading

Numbers = NDArray[np.float64]
SCALE = (1.0, 5.0)
_REPEAT, _GARBLED = FAULTS.index("repeat"), FAULTS.index("garbled")
_FAULT_SHARES = (1.0, 0.2, 1.0, 0.6)  # in a sentence's fit, in the order of FAULTS


@dataclass(frozen=True)
class Blend:
    """Slopes are over a text's `_features`."""

    any_text: Numbers  # slopes
    rated: Numbers  # slopes for texts like the rated ones
    likeness: Numbers  # slopes for the log odds that a text is like them
    curve: Numbers  # the slope and intercept of the logistic curve onto SCALE
    classes: Numbers  # each class's slope, and its intercept
    quantiles: Numbers  # of the values of the texts that set the scale

    def value(self, reading: TextReading) -> float:
        features = _features(reading)
        share = _sigmoid(features @ self.likeness)
        return float((1 - share) * (features @ self.any_text) + share * (features @ self.rated))

    def score(self, value: float) -> float:
        (low, high), (slope, intercept) = SCALE, self.curve
        return float(low + (high - low) * _sigmoid(slope * np.array(value) + intercept))

    def percentile(self, value: float) -> float:
        return float(np.interp(value, self.quantiles, np.linspace(0, 100, len(self.quantiles))))

    @property
    def boundaries(self) -> tuple[float, ...]:
        """The scores at which neighbouring classes are equally likely."""
        slopes, intercepts = np.diff(self.classes)
        return tuple(self.score(value) for value in -intercepts / slopes)

    def probabilities(self, value: float) -> Numbers:
        logits = self.classes[0] * value + self.classes[1]
        odds: Numbers = np.exp(logits - logits.max())
        return odds / odds.sum()


def _features(reading: TextReading) -> Numbers:
    """Six signals, the mean state, and a 1. All are means, not sums."""
    quality, garbled, repeat = (reading.outputs[:, at].mean() for at in (-1, _GARBLED, _REPEAT))
    copying = _fault_chances(reading)[:, _REPEAT].mean()
    signals = [quality, garbled, reading.surprise, repeat, copying, reading.repetition]
    return np.array([*signals, *reading.states.mean(0), 1], float)


def sentence_fits(reading: TextReading) -> Numbers:
    """Roughly the chance that nothing is wrong with each sentence."""
    fits: Numbers = (1 - _fault_chances(reading) * _FAULT_SHARES).prod(1)
    return fits


def _fault_chances(reading: TextReading) -> Numbers:
    chances = _sigmoid(reading.outputs[:, :-1].astype(float))
    # Cubed, since sound texts also repeat a long name or a phrase.
    chances[:, _REPEAT] = np.maximum(chances[:, _REPEAT], reading.copied**3)
    return chances


def _sigmoid(logits: Numbers) -> Numbers:
    return 0.5 + 0.5 * np.tanh(logits / 2)
