"""Matrix products and Adam, over weights packed as panels x inputs x PANEL.

Inputs are padded to a multiple of ROWS and outputs to a multiple of PANEL. Padding is zero and
gets zero gradients, so it stays zero. Nothing here checks bounds.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rst_coherence.models.paper.engine.simd import at_least, inverse_root, load, prefetch, store
from rst_coherence.models.paper.engine.target import LANES, PANEL, ROWS, VECTORS, kernel
from rst_coherence.models.paper.engine.tiles import dot_tile, outer_tile

Matrix = NDArray[np.float32]
BETA1, BETA2, EPSILON = 0.9, 0.999, 1e-8
_TILE = ROWS * PANEL
_LINE = 16  # floats in a cache line


@kernel
def empty(rows: int, columns: int) -> Any:
    """A matrix that starts on a cache line; otherwise every vector would straddle two."""
    buffer = np.empty(rows * columns + _LINE, np.float32)
    start = (_LINE - np.int64(buffer.ctypes.data) // 4 % _LINE) % _LINE
    return buffer[start : start + rows * columns].reshape(rows, columns)


@kernel
def zeros(rows: int, columns: int) -> Any:
    matrix = empty(rows, columns)
    matrix[:] = 0
    return matrix


@kernel
def project(x: Matrix, chosen: Any, biases: int, weights: Matrix) -> Any:
    """x[chosen] with its ones and padding, and that times the weights."""
    panels, depth, _ = weights.shape
    size, inputs = x.shape[1], empty(len(chosen), depth)
    for row, source in enumerate(chosen):
        later = chosen[min(row + 2, len(chosen) - 1)] % len(x)  # words come from main memory
        for j in range(0, size, LANES):
            prefetch(x, later, j, LANES)
            store(inputs, row, j, size - j, load(x, source % len(x), j, size - j))
        for j in range(size, depth):
            inputs[row, j] = 1 if j < size + biases else 0
    y = empty(len(chosen), panels * PANEL)
    # Literals would be compiled apart.
    product(inputs, weights, y, np.int64(0), len(chosen), np.bool_(False))
    return inputs, y


@kernel
def back_project(
    x: Matrix, dy: Matrix, to_inputs: bool, weights: Matrix, moments: Matrix, clock: Any
) -> Any:
    """The gradient of what `project` made `x` from, if it is wanted. Takes Adam's step."""
    if dy.shape[1] < len(weights) * PANEL:
        narrow, dy = dy, empty(len(dy), len(weights) * PANEL)
        for row in range(len(dy)):
            for j in range(0, dy.shape[1], LANES):
                store(dy, row, j, LANES, load(narrow, row, j, narrow.shape[1] - j))
    dx = empty(len(dy) if to_inputs else 0, x.shape[1])
    back_product(dy, weights, np.int64(0), len(dx), dx)
    adam_step(x, dy, weights, moments, clock)
    return dx


@kernel
def product(x: Matrix, weights: Matrix, y: Matrix, start: int, end: int, add: bool) -> None:
    """y[start:end] = x[start:end] @ weights; or, with `add`, +=."""
    panels, depth, _ = weights.shape
    tiles = (end - start + ROWS - 1) // ROWS
    # Six rows go as three and three, since one row alone takes nearly as long as five.
    height, taller = divmod(end - start, max(tiles, 1))
    for panel in range(panels):
        at = panel * depth * PANEL
        for tile in range(tiles):
            row = start + tile * height + min(tile, taller)
            # The first VECTORS tiles fetch the next panel between them.
            share = min(tile, VECTORS - 1) * depth * LANES
            outer_tile(
                height + (tile < taller),
                depth,
                (x, row * depth, depth, 1),
                (weights, at, PANEL, 0),
                (y, (row * panels + panel) * PANEL, panels * PANEL, 0),
                (weights, at + depth * PANEL + share, LANES, 0),
                add,
            )


@kernel
def back_product(dy: Matrix, weights: Matrix, start: int, end: int, dx: Matrix) -> None:
    """dx[: end - start] = dy[start:end] @ weights.T."""
    panels, depth, _ = weights.shape
    for k in range(0, depth, ROWS):
        for row in range(start, end, VECTORS):
            dot_tile(
                min(VECTORS, end - row),
                panels,
                (dy, row * panels * PANEL, panels * PANEL, PANEL),
                (weights, k * PANEL, PANEL, depth * PANEL),
                (dx, (row - start) * depth + k, depth, 1),
            )


@kernel
def adam_step(x: Matrix, dy: Matrix, weights: Matrix, moments: Matrix, clock: Any) -> None:
    """Adam on the gradient x.T @ dy, a tile at a time, so that it never goes to memory.

    `moments` is tiles x (first moments, then second). `clock` is the step size and epsilon, with
    the bias correction in them.
    """
    step_size, epsilon = clock
    panels, depth, _ = weights.shape
    tiles, count = weights.reshape(-1, _TILE), len(x)
    gradient, lines = empty(1, _TILE), empty(count, PANEL)
    stride = min(_LINE, 2 * _TILE // max(count, 1) + 1)
    for panel in range(panels):
        for row in range(count):
            for j in range(0, PANEL, LANES):
                store(lines, row, j, LANES, load(dy, row, panel * PANEL + j, LANES))
        for k in range(0, depth, ROWS):
            tile = (panel * depth + k) // ROWS
            ahead = (moments, (tile + 1) * 2 * _TILE, stride, 0)
            a, b, c = (x, k, 1, depth), (lines, 0, PANEL, 0), (gradient, 0, PANEL, 0)
            outer_tile(ROWS, count, a, b, c, ahead, False)
            for j in range(0, _TILE, LANES):
                prefetch(tiles, tile + 1, j, LANES)
                if count * stride < 2 * _TILE:  # the product was too short to fetch them
                    prefetch(moments, tile + 1, j, LANES)
                    prefetch(moments, tile + 1, _TILE + j, LANES)
                g = load(gradient, 0, j, LANES)
                first = BETA1 * load(moments, tile, j, LANES) + (1 - BETA1) * g
                second = BETA2 * load(moments, tile, _TILE + j, LANES) + (1 - BETA2) * g * g
                store(moments, tile, j, LANES, first)
                store(moments, tile, _TILE + j, LANES, second)
                second = at_least(second, 1e-36)
                inverse = inverse_root(second)
                root = second * inverse
                root = root * (1.5 - 0.5 * root * inverse)  # a Newton step doubles the bits
                change = step_size * first / (root + epsilon)
                store(tiles, tile, j, LANES, load(tiles, tile, j, LANES) - change)
