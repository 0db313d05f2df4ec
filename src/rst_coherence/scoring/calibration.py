"""Temperature scaling (Guo et al. 2017). It changes how sure a model is, never its class."""

import numpy as np
from numpy.typing import NDArray

from rst_coherence.models.losses import Floats

_TEMPERATURES = np.geomspace(0.25, 8, 121)


def with_temperature(probabilities: Floats, temperature: float) -> Floats:
    powers = probabilities.clip(1e-12) ** (1 / temperature)
    return powers / powers.sum(1, keepdims=True)


def fit_temperature(probabilities: Floats, labels: NDArray[np.int64]) -> float:
    truth = np.arange(len(labels)), labels - 1
    fits = [np.log(with_temperature(probabilities, t)[truth]).sum() for t in _TEMPERATURES]
    return float(_TEMPERATURES[np.argmax(fits)])
