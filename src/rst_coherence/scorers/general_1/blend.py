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
# What a standard deviation of each signal counts for. Fitted weights would suit one corpus only.
SHARES = {
    "quality": 1.0,
    "garbled": -0.5,
    "surprise": -1.1,
    "redundancy": -0.3,
    "repeated_sentences": -0.5,
    "repeated_words": -0.3,
}
_REPEAT = FAULTS.index("repeat")
_FAULT_SHARES = (1.0, 0.2, 1.0, 0.6)  # in a sentence's fit, in the order of FAULTS


@dataclass(frozen=True)
class Blend:
    """Each row of slopes is over a text's `features`."""

    general: Numbers  # slopes for any text
    rated: Numbers  # slopes for texts like the rated ones
    likeness: Numbers  # slopes for the log odds that a text is like them
    curve: Numbers  # the slope and intercept of the logistic curve onto SCALE
    classes: Numbers  # each class's slope, and its intercept
    quantiles: Numbers  # of the values of the texts that set the scale

    def value(self, reading: TextReading) -> float:
        return float(mixed(features(reading), self.general, self.rated, self.likeness))

    def score(self, value: float) -> float:
        return float(on_scale(np.array(value), *self.curve))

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


def features(reading: TextReading) -> Numbers:
    """The signals of SHARES, the mean state, and a 1. All are means, not sums."""
    signals = {
        "quality": reading.outputs[:, -1].mean(),
        "garbled": reading.outputs[:, FAULTS.index("garbled")].mean(),
        "surprise": reading.surprise,
        "redundancy": reading.outputs[:, _REPEAT].mean(),
        "repeated_sentences": _fault_chances(reading)[:, _REPEAT].mean(),
        "repeated_words": reading.repetition,
    }
    return np.array([*(signals[name] for name in SHARES), *reading.states.mean(0), 1], float)


def mixed(rows: Numbers, general: Numbers, rated: Numbers, likeness: Numbers) -> Numbers:
    share = _sigmoid(rows @ likeness)
    return (1 - share) * (rows @ general) + share * (rows @ rated)


def on_scale(values: Numbers, slope: float, intercept: float) -> Numbers:
    return SCALE[0] + (SCALE[1] - SCALE[0]) * _sigmoid(slope * values + intercept)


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
