"""A trained two-way LSTM over one sequence, for which PyTorch is slow."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from rst_coherence.compute.kernels import compiler

Matrix = NDArray[np.float32]
_compiled = compiler(__name__, fastmath=True)


class Recurrence:
    """Both directions. Their hidden size must be a multiple of four."""

    def __init__(self, forwards: nn.LSTM, backwards: nn.LSTM) -> None:
        pairs = zip(forwards.parameters(), backwards.parameters(), strict=True)
        inward, recurrent, *biases = (torch.stack(pair).detach() for pair in pairs)
        self._inward, self._bias = inward.mT.contiguous(), (biases[0] + biases[1])[:, None]
        self._recurrent = recurrent.mT.contiguous().numpy()

    def __call__(self, rows: Tensor) -> Tensor:
        """The two hidden states at each row, side by side."""
        gates = torch.bmm(rows.expand(2, -1, -1), self._inward).add_(self._bias).numpy()
        ways = [_recur(gates[way], self._recurrent[way], bool(way)) for way in range(2)]
        return torch.from_numpy(np.hstack(ways))


@_compiled
def _recur(gates: Matrix, weights: Matrix, reverse: bool) -> Matrix:
    size, half = len(weights), np.float32(0.5)
    states = np.empty((len(gates), size), np.float32)
    hidden, memory = np.zeros(size, np.float32), np.zeros(size, np.float32)
    # A sigmoid is a scaled tanh, so one loop squashes all four gates.
    scale = np.full(4 * size, half)
    scale[2 * size : 3 * size] = 1
    for step in range(len(gates)):
        at = len(gates) - 1 - step if reverse else step
        line = gates[at]
        for k in range(0, size, 4):
            a, b, c, d = hidden[k], hidden[k + 1], hidden[k + 2], hidden[k + 3]
            wa, wb, wc, wd = weights[k], weights[k + 1], weights[k + 2], weights[k + 3]
            for j in range(len(line)):
                line[j] += a * wa[j] + b * wb[j] + c * wc[j] + d * wd[j]
        for j in range(len(line)):
            line[j] = scale[j] * _tanh(scale[j] * line[j]) + (np.float32(1) - scale[j])
        admit, keep, update, expose = line, line[size:], line[2 * size :], line[3 * size :]
        for j in range(size):
            memory[j] = keep[j] * memory[j] + admit[j] * update[j]
            hidden[j] = states[at, j] = expose[j] * _tanh(memory[j])
    return states


@_compiled
def _tanh(x: np.float32) -> np.float32:
    """Lambert's continued fraction, good to 1e-5. Unlike the C library's, it is vectorised."""
    f = np.float32
    x = min(max(x, f(-6.3)), f(6.3))
    s = x * x
    above = (((s + f(990)) * s + f(135135)) * s + f(4729725)) * s + f(34459425)
    below = (((f(45) * s + f(13860)) * s + f(945945)) * s + f(16216200)) * s + f(34459425)
    return x * above / below
