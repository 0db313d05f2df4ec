"""Layers over the kernels. `backward` undoes the last `forward` and takes the layer's Adam step."""

import math
from functools import lru_cache

import numpy as np

from rst_coherence.models.learner import Weights
from rst_coherence.models.paper.engine.lstm import lstm_backward, lstm_forward
from rst_coherence.models.paper.engine.products import (
    BETA1,
    BETA2,
    EPSILON,
    Matrix,
    adam_step,
    back_project,
    padded,
    project,
    zeros,
)
from rst_coherence.models.paper.engine.target import PANEL, ROWS
from rst_coherence.models.paper.engine.tree import tree_backward, tree_forward
from rst_coherence.models.paper.examples import Numbers, Sequences, Shape
from rst_coherence.models.paper.plan import Plan

_HUGE_PAGE, _BLOCK = 2**21, 2**22  # in bytes, and in floats


@lru_cache(64)
def first_rows(count: int) -> Numbers:
    return np.arange(count, dtype=np.int32)


class Parameters:
    """Hands the named weights out to layers, and keeps Adam's clock."""

    def __init__(self, weights: Weights, learning_rate: float) -> None:
        self.initial, self._learning_rate = weights, learning_rate
        self.layers: list[Linear] = []
        self._steps, self._spare = 0, np.empty(0, np.float32)
        self.clock = (0.0, 0.0)

    def allocate(self, size: int) -> Matrix:
        """Zeros from a large block, for which numpy asks for huge pages: every step walks them."""
        if len(self._spare) < size:
            block = np.empty(size + _BLOCK, np.float32)
            self._spare = block[-block.ctypes.data % _HUGE_PAGE // 4 :]
        taken, self._spare = self._spare[:size], self._spare[size:]
        taken[:] = 0
        return taken

    def tick(self) -> None:
        self._steps += 1
        correction = math.sqrt(1 - BETA2**self._steps)
        step_size = self._learning_rate * correction / (1 - BETA1**self._steps)
        self.clock = (step_size, EPSILON * correction)


class Linear:
    """Biases are extra rows of the matrix, fed with ones. Outputs keep their padding."""

    def __init__(
        self, parameters: Parameters, weight: str | None, *biases: str, is_table: bool = False
    ) -> None:
        self._parameters, self._is_table = parameters, is_table
        self._weight, self._biases = weight, biases
        blocks = [parameters.initial[name] for name in biases]
        if weight:
            blocks.insert(
                0, parameters.initial[weight] if is_table else parameters.initial[weight].T
            )
        matrix = np.vstack(blocks)
        self.inputs, self.outputs = len(matrix) - len(biases), matrix.shape[1]
        self.depth, self.width = padded(len(matrix), ROWS), padded(self.outputs, PANEL)
        matrix = np.pad(matrix, ((0, self.depth - len(matrix)), (0, self.width - self.outputs)))
        self.packed = parameters.allocate(matrix.size).reshape(-1, self.depth, PANEL)
        self.packed[:] = matrix.reshape(self.depth, -1, PANEL).swapaxes(0, 1)
        self.moments = parameters.allocate(2 * matrix.size).reshape(-1, 2 * ROWS * PANEL)
        parameters.layers.append(self)

    def forward(self, x: Matrix, rows: Numbers | None = None) -> Matrix:
        """Of `x[rows]`, if they are given."""
        rows = first_rows(len(x)) if rows is None else rows
        x = np.ascontiguousarray(x, np.float32)
        self._x, y = project(x, rows, len(self._biases), self.packed)
        return y

    def backward(self, dy: Matrix, to_inputs: bool = True) -> Matrix:
        adam = self.packed, self.moments, self._parameters.clock
        return back_project(self._x, np.ascontiguousarray(dy), to_inputs, *adam)[:, : self.inputs]

    def update(self, x: Matrix, dy: Matrix) -> None:
        adam_step(x, dy, self.packed, self.moments, self._parameters.clock)

    def unpack(self, packed: Matrix) -> Weights:
        """Anything laid out like `self.packed`, by the modules' names and shapes."""
        rows = packed.reshape(self.packed.shape).swapaxes(0, 1).reshape(self.depth, -1)
        rows = rows[:, : self.outputs]
        named = dict(zip(self._biases, rows[self.inputs :], strict=False))
        if self._weight:
            named[self._weight] = rows[: self.inputs] if self._is_table else rows[: self.inputs].T
        return {name: value.copy() for name, value in named.items()}


class Lstm:
    def __init__(self, parameters: Parameters, name: str, reverse: bool = False) -> None:
        suffix = "_l0_reverse" if reverse else "_l0"
        names = [f"{name}.{part}{suffix}" for part in ("weight_ih", "bias_ih", "bias_hh")]
        inputs = Linear(parameters, names[0], *names[1:])
        recurrent = Linear(parameters, f"{name}.weight_hh{suffix}")
        self._weights = inputs.packed, recurrent.packed
        self._moments = inputs.moments, recurrent.moments
        self._parameters, self._size, self._reverse = parameters, recurrent.inputs, reverse

    def forward(self, x: Matrix, sequences: Sequences) -> Matrix:
        """The last (h, c) of each sequence of x's rows. A repeated row is projected once."""
        x, arrays = np.ascontiguousarray(x), (sequences.items, sequences.order, sequences.lengths)
        final, self._saved = lstm_forward(x, arrays, self._reverse, self._size, self._weights)
        return final

    def backward(self, d_final: Matrix, to_inputs: bool) -> Matrix:
        """`d_final` is for h alone, or for (h, c). The result keeps its padding."""
        adam = self._weights, self._moments, self._parameters.clock
        return lstm_backward(self._saved, np.ascontiguousarray(d_final), to_inputs, *adam)


class TreeLstm:
    def __init__(self, parameters: Parameters, plan: Plan) -> None:
        self._size, self._label_gates = plan.hidden, plan.architecture.label_gates
        self._first_level = 0 if plan.has_leaf_cells else 1
        self._children = Linear(parameters, "tree.from_children.weight")
        self._labels = self._inputs = None
        if plan.label_count:
            self._labels = Linear(parameters, "tree.labels.weight", is_table=True)
            self._one_hot = np.eye(plan.label_count + 1, plan.label_count, dtype=np.float32)
        if plan.has_gate_bias:
            weight = "tree.from_labels.weight" if plan.label_count else None
            self._inputs = Linear(parameters, weight, "tree.bias")

    def forward(self, shape: Shape, leaves: Matrix | None) -> Matrix:
        """The root's children's hidden states (1 x 2H). `leaves` is each EDU's (h, c)."""
        self._shape, self._states = shape, zeros(len(shape.children) + 1, 2 * self._size)
        if leaves is not None:
            self._states[: len(leaves)] = leaves
        cell = (shape.label_set_of, self._label_gates, self._children.packed)
        self._tree = (*cell, shape.children, shape.level_ends, self._first_level)
        inputs = self._project(shape.label_sets)
        self._input_shape = inputs.shape
        self._saved = tree_forward(inputs, *self._tree, self._states)
        return self._states[shape.top, : self._size].reshape(1, -1)

    def backward(self, d_top: Matrix) -> Matrix:
        """The gradient of the leaves' (h, c)."""
        (gates, below), leaves = self._saved, self._shape.level_ends[0]
        d_states, d_inputs = zeros(*self._states.shape), zeros(*self._input_shape)
        d_states[self._shape.top, : self._size] = d_top.reshape(2, -1)
        tree_backward(gates, *self._tree, self._states, d_states, d_inputs)
        self._children.update(below[leaves:], gates[leaves:])
        if self._inputs:
            d_labels = self._inputs.backward(d_inputs, self._labels is not None)
            if self._labels:
                self._labels.backward(d_labels.reshape(-1, self._labels.outputs), False)
        return d_states[:leaves]

    def _project(self, labels: Numbers) -> Matrix:
        if not self._inputs:
            return zeros(len(labels), self._label_gates * self._size)
        embedded = zeros(len(labels), 0)
        if self._labels:
            embedded = self._labels.forward(self._one_hot, labels.ravel())
            embedded = embedded[:, : self._labels.outputs]
        return self._inputs.forward(embedded.reshape(len(labels), self._inputs.inputs))
