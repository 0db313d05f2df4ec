"""The tree cell over a whole tree, a level at a time, and its gradient.

`states` has a row (h, c) for each node, and a last row of zeros for "no node". Cells run from
level `first_level` on. A node reads its row of `inputs`, which has `label_gates` gates.
"""

from typing import Any

import numpy as np

from rst_coherence.models.paper.engine.products import Matrix, back_product, product, zeros
from rst_coherence.models.paper.engine.simd import load, sigmoid, store, tanh
from rst_coherence.models.paper.engine.target import LANES, PANEL, kernel
from rst_coherence.models.paper.examples import Numbers


@kernel
def tree_forward(
    inputs: Matrix,
    input_rows: Numbers,
    label_gates: int,
    weights: Matrix,
    children: Numbers,
    level_ends: Numbers,
    first_level: int,
    states: Matrix,
) -> Any:
    size, count = states.shape[1] // 2, len(children)
    gates, below = zeros(count, len(weights) * PANEL), zeros(count, weights.shape[1])
    for level in range(first_level, len(level_ends)):
        start, end = level_ends[level - 1] if level else 0, np.int64(level_ends[level])
        if level:
            for node in range(start, end):
                for side in range(2):
                    for j in range(0, size, LANES):
                        hidden = load(states, children[node, side], j, size - j)
                        store(below, node, side * size + j, size - j, hidden)
            product(below, weights, gates, start, end, np.bool_(False))
        for node in range(start, end):
            for gate in range(5):
                for j in range(0, size, LANES):
                    n, source = size - j, min(gate, label_gates - 1) * size + j
                    total = load(gates, node, gate * size + j, n)
                    total = total + load(inputs, input_rows[node], source, n)
                    store(
                        gates,
                        node,
                        gate * size + j,
                        n,
                        tanh(total) if gate == 2 else sigmoid(total),
                    )
            for j in range(0, size, LANES):
                n = size - j
                memory = load(gates, node, j, n) * load(gates, node, 2 * size + j, n)
                for side in range(2 if level else 0):
                    keep = load(gates, node, (3 + side) * size + j, n)
                    memory = memory + keep * load(states, children[node, side], size + j, n)
                store(states, node, j, n, load(gates, node, size + j, n) * tanh(memory))
                store(states, node, size + j, n, memory)
    return gates, below


@kernel
def tree_backward(
    gates: Matrix,
    input_rows: Numbers,
    label_gates: int,
    weights: Matrix,
    children: Numbers,
    level_ends: Numbers,
    first_level: int,
    states: Matrix,
    d_states: Matrix,
    d_inputs: Matrix,
) -> None:
    """From the top's `d_states`, fills the rest and `d_inputs`. `gates` becomes its gradient."""
    size = states.shape[1] // 2
    d_below = zeros(level_ends[0], weights.shape[1])
    for level in range(len(level_ends) - 1, first_level - 1, -1):
        start, end = level_ends[level - 1] if level else 0, np.int64(level_ends[level])
        for node in range(start, end):
            for j in range(0, size, LANES):
                n = size - j
                admit, expose = load(gates, node, j, n), load(gates, node, size + j, n)
                update = load(gates, node, 2 * size + j, n)
                squashed, dh = tanh(load(states, node, size + j, n)), load(d_states, node, j, n)
                dc = load(d_states, node, size + j, n) + dh * expose * (1.0 - squashed * squashed)
                store(gates, node, j, n, dc * update * admit * (1.0 - admit))
                store(gates, node, size + j, n, dh * squashed * expose * (1.0 - expose))
                store(gates, node, 2 * size + j, n, dc * admit * (1.0 - update * update))
                for side in range(2):
                    child = children[node, side] if level else len(children)
                    keep = load(gates, node, (3 + side) * size + j, n)
                    d_keep = dc * load(states, child, size + j, n) * keep * (1.0 - keep)
                    store(gates, node, (3 + side) * size + j, n, d_keep)
                    store(d_states, child, size + j, n, dc * keep)
            for gate in range(5):
                for j in range(0, size, LANES):
                    n, target = size - j, min(gate, label_gates - 1) * size + j
                    total = load(gates, node, gate * size + j, n)
                    total = total + load(d_inputs, input_rows[node], target, n)
                    store(d_inputs, input_rows[node], target, n, total)
        if level:
            back_product(gates, weights, start, end, d_below)
            for node in range(start, end):
                for side in range(2):
                    for j in range(0, size, LANES):
                        dh = load(d_below, node - start, side * size + j, size - j)
                        store(d_states, children[node, side], j, size - j, dh)
