"""An LSTM's recurrence over several sequences at once, and its gradient.

Positions go step by step, with the sequences sorted longest first, so that those still running
at a step are its first rows. Gates are in PyTorch's order: input, forget, update, output.
"""

from typing import Any

import numpy as np

from rst_coherence.models.paper.engine.products import (
    Matrix,
    add_product,
    back_product,
    empty,
    zeros,
)
from rst_coherence.models.paper.engine.simd import load, sigmoid, store, tanh
from rst_coherence.models.paper.engine.target import LANES, kernel
from rst_coherence.models.paper.examples import Numbers


@kernel
def schedule(order: Numbers, lengths: Numbers, reverse: bool) -> Any:
    """Each sequence's rank by length, where each step starts, and each position's input row."""
    steps = 0
    for length in lengths:
        steps = max(steps, length)
    running = np.zeros(steps + 2, np.int64)  # running[t]: sequences longer than t
    for length in lengths:
        for step in range(length):
            running[step] += 1
    starts = np.zeros(steps + 2, np.int64)
    for step in range(steps + 1):
        starts[step + 1] = starts[step] + running[step]
    ranks, sources, first = np.zeros(len(lengths), np.int64), np.zeros(len(order), np.int64), 0
    for sequence, length in enumerate(lengths):
        ranks[sequence] = running[length]
        running[length] += 1
        for step in range(length):
            item = first + (length - 1 - step if reverse else step)
            sources[starts[step] + ranks[sequence]] = order[item]
        first += length
    return ranks, starts, sources


@kernel
def lstm_forward(
    inputs: Matrix, weights: Matrix, size: int, starts: Numbers, sources: Numbers, final: Matrix
) -> Any:
    """`inputs` are already projected. Fills `final` (ranks x 2 size) with each last (h, c)."""
    width = inputs.shape[1]
    gates, previous = empty(len(sources), width), zeros(len(sources), weights.shape[1])
    memories = empty(len(sources), 2 * size)  # c before the step, and tanh of c after it
    for step in range(len(starts) - 2):
        start, end = starts[step], starts[step + 1]
        for at in range(start, end):
            for j in range(0, width, LANES):
                store(gates, at, j, LANES, load(inputs, sources[at], j, LANES))
            for j in range(0, size, LANES):
                store(previous, at, j, size - j, load(final, at - start, j, size - j))
        if step:
            add_product(previous, weights, gates, start, end)
        for at in range(start, end):
            for j in range(0, size, LANES):
                n = size - j
                admit, keep = sigmoid(load(gates, at, j, n)), sigmoid(load(gates, at, size + j, n))
                update = tanh(load(gates, at, 2 * size + j, n))
                expose = sigmoid(load(gates, at, 3 * size + j, n))
                before = load(final, at - start, size + j, n)
                memory = keep * before + admit * update
                squashed = tanh(memory)
                store(gates, at, j, n, admit)
                store(gates, at, size + j, n, keep)
                store(gates, at, 2 * size + j, n, update)
                store(gates, at, 3 * size + j, n, expose)
                store(memories, at, j, n, before)
                store(memories, at, size + j, n, squashed)
                store(final, at - start, j, n, expose * squashed)
                store(final, at - start, size + j, n, memory)
    return gates, previous, memories


@kernel
def lstm_backward(
    gates: Matrix,
    memories: Matrix,
    weights: Matrix,
    starts: Numbers,
    sources: Numbers,
    d_hidden: Matrix,
    d_memory: Matrix,
    d_inputs: Matrix,
) -> None:
    """From the last states' gradients (by rank). `gates` becomes its gradient; fills `d_inputs`."""
    size = d_memory.shape[1]
    for step in range(len(starts) - 3, -1, -1):
        start, end = starts[step], starts[step + 1]
        for at in range(start, end):
            for j in range(0, size, LANES):
                n = size - j
                admit, keep = load(gates, at, j, n), load(gates, at, size + j, n)
                update, expose = load(gates, at, 2 * size + j, n), load(gates, at, 3 * size + j, n)
                before, squashed = load(memories, at, j, n), load(memories, at, size + j, n)
                dh = load(d_hidden, at - start, j, n)
                dc = load(d_memory, at - start, j, n) + dh * expose * (1.0 - squashed * squashed)
                store(gates, at, j, n, dc * update * admit * (1.0 - admit))
                store(gates, at, size + j, n, dc * before * keep * (1.0 - keep))
                store(gates, at, 2 * size + j, n, dc * admit * (1.0 - update * update))
                store(gates, at, 3 * size + j, n, dh * squashed * expose * (1.0 - expose))
                store(d_memory, at - start, j, n, dc * keep)
        if step:
            back_product(gates, weights, start, end, d_hidden)
        for at in range(start, end):
            for j in range(0, gates.shape[1], LANES):
                total = load(d_inputs, sources[at], j, LANES) + load(gates, at, j, LANES)
                store(d_inputs, sources[at], j, LANES, total)
