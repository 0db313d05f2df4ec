"""LSTM cells over a graph, a level at a time, and their gradient.

An LSTM's cell is a tree's cell with one child. A graph is (children, level_ends, input_of): its
nodes lie level by level, and each reads `inputs[input_of[node]]`. `states` has (h, c) for each
node, and then zeros for NONE. A design is (Gates, how many of them the inputs have, first_level).

Chains and trees add up their terms in different orders. Changing either would change the last bits
of every trained model.
"""

from typing import Any

import numpy as np

from rst_coherence.models.paper.engine.products import Matrix, back_product, empty, product, zeros
from rst_coherence.models.paper.engine.simd import load, store, tanh
from rst_coherence.models.paper.engine.target import LANES, PANEL, kernel
from rst_coherence.models.paper.examples import NONE, Numbers


@kernel
def chains(order: Numbers, lengths: Numbers, longest_first: Any, reverse: bool) -> Any:
    """Sequences as a graph with a level for each step, and each one's last node."""
    level_ends = np.zeros(max(1, lengths[longest_first[0]]), np.int32)
    for length in lengths:
        for step in range(length):
            level_ends[step] += 1
    for step in range(1, len(level_ends)):
        level_ends[step] += level_ends[step - 1]
    children, input_of = np.empty((len(order), 1), np.int32), np.empty(len(order), np.int32)
    ends, lasts = np.cumsum(lengths), np.empty(len(lengths), np.int32)
    for rank, sequence in enumerate(longest_first):
        previous, length = NONE, lengths[sequence]
        for step in range(length):
            node = rank + (level_ends[step - 1] if step else 0)
            input_of[node] = order[ends[sequence] - (step + 1 if reverse else length - step)]
            children[node, 0], previous = previous, node
        lasts[sequence] = previous
    return (children, level_ends, input_of), lasts


@kernel
def cells_forward(graph: Any, design: Any, weights: Matrix, states: Matrix, inputs: Matrix) -> Any:
    """Fills `states`. Gives each node's gates, and its children's h."""
    (children, level_ends, input_of), (at, input_gates, first_level) = graph, design
    size, (count, sides) = states.shape[1] // 2, children.shape
    gates, below = empty(count, len(weights) * PANEL), zeros(count, weights.shape[1])
    gates[: level_ends[0]] = 0  # no product fills these
    for level in range(first_level, len(level_ends)):
        start, end = level_ends[level - 1] if level else 0, np.int64(level_ends[level])
        for node in range(start, end):
            for side in range(sides if level else 0):
                for j in range(0, size, LANES):
                    hidden = load(states, children[node, side], j, size - j)
                    store(below, node, side * size + j, size - j, hidden)
            if sides == 1:
                for j in range(0, inputs.shape[1], LANES):
                    store(gates, node, j, LANES, load(inputs, input_of[node], j, LANES))
        if level:
            product(below, weights, gates, start, end, sides == 1)
        for node in range(start, end):
            # Short loops overlap better than one long chain of arithmetic.
            for gate in range(3 + sides):
                own, source = input_of[node], min(gate, input_gates - 1) * size
                scale = 1.0 if gate == at.update else 0.5  # a sigmoid is a scaled tanh
                for j in range(0, size, LANES):
                    n = size - j
                    total = load(gates, node, gate * size + j, n)
                    if sides > 1:
                        total = total + load(inputs, own, source + j, n)
                    store(gates, node, gate * size + j, n, 1 - scale + scale * tanh(scale * total))
            for j in range(0, size, LANES):
                n = size - j
                admit = load(gates, node, at.admit * size + j, n)
                update = load(gates, node, at.update * size + j, n)
                if sides == 1 and level:
                    before = load(states, children[node, 0], size + j, n)
                    memory = admit * update + load(gates, node, at.keep * size + j, n) * before
                else:
                    memory = admit * update
                    for side in range(sides if level else 0):
                        keep = load(gates, node, (at.keep + side) * size + j, n)
                        memory = memory + keep * load(states, children[node, side], size + j, n)
                store(states, node, j, n, load(gates, node, at.expose * size + j, n) * tanh(memory))
                store(states, node, size + j, n, memory)
    return gates, below


@kernel
def cells_backward(
    graph: Any, design: Any, weights: Matrix, states: Matrix, gates: Matrix, gradients: Any
) -> None:
    """Completes the gradients of the states and inputs. `gates` becomes its own gradient."""
    (children, level_ends, input_of), (at, input_gates, first_level) = graph, design
    size, sides, (d_states, d_inputs) = states.shape[1] // 2, children.shape[1], gradients
    d_below = zeros(level_ends[0], weights.shape[1])
    for level in range(len(level_ends) - 1, first_level - 1, -1):
        start, end = level_ends[level - 1] if level else 0, np.int64(level_ends[level])
        for node in range(start, end):
            for j in range(0, size, LANES):
                n = size - j
                a, u, e = at.admit * size + j, at.update * size + j, at.expose * size + j
                admit, update = load(gates, node, a, n), load(gates, node, u, n)
                expose, dh = load(gates, node, e, n), load(d_states, node, j, n)
                squashed = tanh(load(states, node, size + j, n))
                dc = load(d_states, node, size + j, n) + dh * expose * (1.0 - squashed * squashed)
                store(gates, node, a, n, dc * update * admit * (1.0 - admit))
                store(gates, node, u, n, dc * admit * (1.0 - update * update))
                store(gates, node, e, n, dh * squashed * expose * (1.0 - expose))
                for side in range(sides):
                    child = children[node, side] if level else len(children)
                    k = (at.keep + side) * size + j
                    keep, before = load(gates, node, k, n), load(states, child, size + j, n)
                    store(gates, node, k, n, dc * before * keep * (1.0 - keep))
                    store(d_states, child, size + j, n, dc * keep)
            for gate in range(3 + sides):
                own, target = input_of[node], min(gate, input_gates - 1) * size
                for j in range(0, size, LANES):
                    n = size - j
                    total = load(gates, node, gate * size + j, n)
                    store(d_inputs, own, target + j, n, total + load(d_inputs, own, target + j, n))
        if level:
            back_product(gates, weights, start, end, d_below)
            for node in range(start, end):
                for side in range(sides):
                    for j in range(0, size, LANES):
                        dh = load(d_below, node - start, side * size + j, size - j)
                        store(d_states, children[node, side], j, size - j, dh)
