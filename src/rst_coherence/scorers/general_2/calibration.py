"""What the network's outputs mean: chances of faults, a score, a class and a percentile."""

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit, logit, softmax

from rst_coherence.scorers.general_2.network import text_value
from rst_coherence.scorers.general_2.reading import TextReading
from rst_coherence.storage.section import Section

Numbers = NDArray[np.float64]
SCALE = (1.0, 5.0)  # the labels' 0 to 100
# Where neutral and coherent begin. In the labels' rubric, 3 is one real break and 3.8 small bumps.
BOUNDARIES = (2.8, 3.8)
# Between these lengths, the network rates sound prose lower and lower. The score allows for that.
_DRIFTING_SENTENCES = (8, 30)
_USUAL_REPETITION = 0.2  # sound texts repeat a smaller share of their word triples


class Calibration(Section):
    """Fitted on labelled texts that training did not see."""

    slopes: list[float]  # of a text's value, for each of its `signals`
    intercept: float
    sharpness: float  # multiplies the logits of the kinds
    offsets: list[float]  # are added to them
    oddness: float  # what a sentence's odd wording takes from its logit of being sound
    threshold: float  # a sentence's faults are shown if its fit is below this
    class_slope: float
    quantiles: list[float]  # of those texts' values

    def value(self, reading: TextReading) -> float:
        """The log odds of the text's place on the scale."""
        return float(signals(reading) @ self.slopes + self.intercept)

    def chances(self, reading: TextReading) -> Numbers:
        """For each sentence: that it is sound, and then that it has each kind of fault."""
        logits = kind_logits(reading, self.oddness)
        return np.asarray(softmax(self.sharpness * logits + self.offsets, axis=-1))

    def probabilities(self, value: float) -> Numbers:
        return class_chances(value, self.class_slope)

    def percentile(self, value: float) -> float:
        return float(np.interp(value, self.quantiles, np.linspace(0, 100, len(self.quantiles))))


def signals(reading: TextReading) -> Numbers:
    """The network's rating of the text, its wording's surprise, its length, and any looping."""
    rating = float(text_value(torch.from_numpy(reading.values)))
    length = np.log(np.clip(len(reading.values), *_DRIFTING_SENTENCES) / _DRIFTING_SENTENCES[0])
    looping = max(reading.repetition - _USUAL_REPETITION, 0)  # the network learned single repeats
    return np.array([rating, reading.surprise, length, looping])


def kind_logits(reading: TextReading, oddness: float) -> Numbers:
    """Odd wording makes every kind of fault likelier, and leaves their order alone."""
    logits = reading.kinds.copy()
    logits[:, 0] -= oddness * reading.oddness
    return logits


def on_scale(values: ArrayLike) -> Numbers:
    return np.asarray(SCALE[0] + (SCALE[1] - SCALE[0]) * expit(values))


def class_chances(values: ArrayLike, slope: float) -> Numbers:
    """Neighbouring classes are equally likely at their boundary, so a label follows the score."""
    edges = logit((np.array(BOUNDARIES) - SCALE[0]) / (SCALE[1] - SCALE[0]))
    logits = np.multiply.outer(values, [0, 1, 2]) - np.cumsum([0, *edges])
    return np.asarray(softmax(slope * logits, axis=-1))
