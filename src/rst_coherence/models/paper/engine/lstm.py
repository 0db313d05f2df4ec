"""An LSTM over several sequences at once, and its gradient.

Positions go step by step, with the sequences sorted longest first, so that those still running
at a step are its first rows. Gates are in PyTorch's order: input, forget, update, output.
"""

from typing import Any

import numpy as np

from rst_coherence.models.paper.engine.products import (
    Matrix,
    adam_step,
    back_product,
    back_project,
    empty,
    product,
    project,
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
def lstm_forward(x: Matrix, sequences: Any, reverse: bool, size: int, weights: Any) -> Any:
    """Each sequence's last (h, c), and what the gradient needs.

    `sequences` is (items, order, lengths), and `weights` is (for the inputs, for h).
    """
    items, order, lengths = sequences
    ranks, starts, sources = schedule(order, lengths, reverse)
    rows, inputs = project(x, items, np.int64(2), weights[0])
    width, final = inputs.shape[1], zeros(len(lengths), 2 * size)
    gates, previous = empty(len(sources), width), zeros(len(sources), weights[1].shape[1])
    memories = empty(len(sources), 2 * size)  # c before the step, and tanh of c after it
    for step in range(len(starts) - 2):
        start, end = starts[step], starts[step + 1]
        for at in range(start, end):
            for j in range(0, width, LANES):
                store(gates, at, j, LANES, load(inputs, sources[at], j, LANES))
            for j in range(0, size, LANES):
                store(previous, at, j, size - j, load(final, at - start, j, size - j))
        if step:
            product(previous, weights[1], gates, start, end, np.bool_(True))
        for at in range(start, end):
            # Short loops overlap better than one long chain of arithmetic.
            for j in range(0, 2 * size, LANES):
                store(gates, at, j, 2 * size - j, sigmoid(load(gates, at, j, 2 * size - j)))
            for j in range(0, size, LANES):
                n = size - j
                store(gates, at, 2 * size + j, n, tanh(load(gates, at, 2 * size + j, n)))
                store(gates, at, 3 * size + j, n, sigmoid(load(gates, at, 3 * size + j, n)))
            for j in range(0, size, LANES):
                n = size - j
                before = load(final, at - start, size + j, n)
                memory = load(gates, at, j, n) * load(gates, at, 2 * size + j, n)
                memory = memory + load(gates, at, size + j, n) * before
                squashed = tanh(memory)
                store(memories, at, j, n, before)
                store(memories, at, size + j, n, squashed)
                store(final, at - start, j, n, load(gates, at, 3 * size + j, n) * squashed)
                store(final, at - start, size + j, n, memory)
    return _rows(final, ranks), (rows, gates, previous, memories, ranks, starts, sources)


@kernel
def lstm_backward(
    saved: Any, d_final: Matrix, to_inputs: bool, weights: Any, moments: Any, clock: Any
) -> Any:
    """From the gradient of each last h, or (h, c), to that of the items. Takes Adam's step."""
    rows, gates, previous, memories, ranks, starts, sources = saved
    size, width = memories.shape[1] // 2, gates.shape[1]
    d_hidden, d_memory = zeros(len(ranks), previous.shape[1]), zeros(len(ranks), size)
    for sequence, rank in enumerate(ranks):
        for j in range(0, size, LANES):
            n, rest = size - j, d_final.shape[1] - size - j
            store(d_hidden, rank, j, n, load(d_final, sequence, j, n))
            store(d_memory, rank, j, n, load(d_final, sequence, size + j, rest))
    d_inputs, seen = empty(len(rows), width), np.zeros(len(rows), np.bool_)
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
            back_product(gates, weights[1], start, end, d_hidden)
        for at in range(start, end):
            row = sources[at]
            earlier = LANES if seen[row] else 0  # a row not yet written is read as zeros
            for j in range(0, width, LANES):
                total = load(gates, at, j, LANES)
                store(d_inputs, row, j, LANES, total + load(d_inputs, row, j, earlier))
            seen[row] = True
    adam_step(previous[starts[1] :], gates[starts[1] :], weights[1], moments[1], clock)
    return back_project(rows, d_inputs, to_inputs, weights[0], moments[0], clock)


@kernel
def _rows(matrix: Matrix, rows: Numbers) -> Any:
    chosen, size = empty(len(rows), matrix.shape[1]), matrix.shape[1]
    for at, row in enumerate(rows):
        for j in range(0, size, LANES):
            store(chosen, at, j, size - j, load(matrix, row, j, size - j))
    return chosen
