"""Layers over the kernels. `backward` undoes the last `forward` and takes the layer's Adam step."""

import math
from functools import reduce
from operator import add
from typing import Any

import numpy as np

from rst_coherence.models.learner import Weights
from rst_coherence.models.paper.engine.cells import cells_backward, cells_forward, chains
from rst_coherence.models.paper.engine.products import (
    BETA1,
    BETA2,
    EPSILON,
    Matrix,
    adam_step,
    back_project,
    project,
    zeros,
)
from rst_coherence.models.paper.engine.target import PANEL, ROWS
from rst_coherence.models.paper.examples import Numbers, Sequences, Shape
from rst_coherence.models.paper.plan import LSTM_GATES, TREE_GATES, Plan

_HUGE_PAGE, _BLOCK = 2**21, 2**22  # in bytes, and in floats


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
            given = parameters.initial[weight]
            blocks.insert(0, given if is_table else given.T)
        matrix = np.vstack(blocks)
        self.inputs, self.outputs = len(matrix) - len(biases), matrix.shape[1]
        matrix = np.pad(matrix, ((0, -len(matrix) % ROWS), (0, -self.outputs % PANEL)))
        self.packed = parameters.allocate(matrix.size).reshape(-1, len(matrix), PANEL)
        self.packed[:] = matrix.reshape(len(matrix), -1, PANEL).swapaxes(0, 1)
        self.moments = parameters.allocate(2 * matrix.size).reshape(-1, 2 * ROWS * PANEL)
        parameters.layers.append(self)

    def forward(self, x: Matrix, chosen: Numbers | None = None) -> Matrix:
        """Of `x[chosen]`, if they are given."""
        chosen = np.arange(len(x), dtype=np.int32) if chosen is None else chosen
        x = np.ascontiguousarray(x, np.float32)
        self._x, y = project(x, chosen, len(self._biases), self.packed)
        return y

    def backward(self, dy: Matrix, to_inputs: bool = True) -> Matrix:
        adam = self.packed, self.moments, self._parameters.clock
        return back_project(self._x, np.ascontiguousarray(dy), to_inputs, *adam)[:, : self.inputs]

    def update(self, x: Matrix, dy: Matrix) -> None:
        adam_step(x, dy, self.packed, self.moments, self._parameters.clock)

    def unpack(self, packed: Matrix) -> Weights:
        """Anything laid out like `self.packed`, by the modules' names and shapes."""
        matrix = np.hstack(list(packed.reshape(self.packed.shape)))[:, : self.outputs]
        weight, biases = np.split(matrix, [self.inputs])
        named = dict(zip(self._biases, biases, strict=False))
        if self._weight:
            named[self._weight] = weight if self._is_table else weight.T
        return {name: value.copy() for name, value in named.items()}


class Cells:
    """The recurrent part of an LSTM or of a tree. `cells.py` describes `design` and `graph`."""

    def __init__(self, recurrent: Linear, size: int, design: Any) -> None:
        self._recurrent, self._size, self._design = recurrent, size, design

    def forward(
        self, graph: Any, top: Numbers, inputs: Matrix, leaves: Matrix | None = None
    ) -> Matrix:
        """The (h, c) of the nodes `top`. `leaves` has those of the first level."""
        children, level_ends, _ = graph
        states = zeros(len(children) + 1, 2 * self._size)
        if leaves is not None:
            states[: len(leaves)] = leaves
        self._layer = graph, self._design, self._recurrent.packed, states
        self._top, self._shapes, self._leaves = top, (states.shape, inputs.shape), level_ends[0]
        self._gates, self._below = cells_forward(*self._layer, inputs)
        return states[top]

    def backward(self, d_top: Matrix) -> tuple[Matrix, Matrix]:
        """From the gradient of the top's h, or (h, c), to those of the inputs and the leaves."""
        d_states, d_inputs = (zeros(*shape) for shape in self._shapes)
        d_states[self._top, : d_top.shape[1]] = d_top
        cells_backward(*self._layer, self._gates, (d_states, d_inputs))
        self._recurrent.update(self._below[self._leaves :], self._gates[self._leaves :])
        return d_inputs, d_states[: self._leaves]


class Lstm:
    """With two directions, their states are summed."""

    def __init__(self, parameters: Parameters, name: str, directions: int) -> None:
        self._ways = []
        for suffix in ("_l0", "_l0_reverse")[:directions]:
            weight, *biases = (f"{name}.{p}{suffix}" for p in ("weight_ih", "bias_ih", "bias_hh"))
            inputs = Linear(parameters, weight, *biases)
            recurrent = Linear(parameters, f"{name}.weight_hh{suffix}")
            self._ways.append((inputs, Cells(recurrent, recurrent.inputs, (LSTM_GATES, 4, 0))))

    def forward(self, x: Matrix, text: Sequences) -> Matrix:
        """The last (h, c) of each sequence. A vector that is read again is projected once."""
        longest_first, states = np.argsort(-text.lengths, kind="stable"), []
        for way, (inputs, cells) in enumerate(self._ways):
            graph, lasts = chains(text.order, text.lengths, longest_first, way == 1)
            states.append(cells.forward(graph, lasts, inputs.forward(x, text.items)))
        return reduce(add, states)

    def backward(self, d_last: Matrix, to_inputs: bool) -> Matrix:
        dx = [inputs.backward(cells.backward(d_last)[0], to_inputs) for inputs, cells in self._ways]
        return reduce(add, dx)


class TreeLstm:
    def __init__(self, parameters: Parameters, plan: Plan) -> None:
        self._size, self._label_gates = plan.hidden, plan.architecture.label_gates
        design = TREE_GATES, self._label_gates, 0 if plan.has_leaf_cells else 1
        self._cells = Cells(Linear(parameters, "tree.from_children.weight"), plan.hidden, design)
        self._labels = self._inputs = None
        if plan.label_count:
            self._labels = Linear(parameters, "tree.labels.weight", is_table=True)
            self._one_hot = np.eye(plan.label_count + 1, plan.label_count, dtype=np.float32)
        if plan.has_gate_bias:
            weight = "tree.from_labels.weight" if plan.label_count else None
            self._inputs = Linear(parameters, weight, "tree.bias")

    def forward(self, shape: Shape, leaves: Matrix | None) -> Matrix:
        """The root's children's hidden states (1 x 2H). `leaves` is each EDU's (h, c)."""
        graph = shape.children, shape.level_ends, shape.label_set_of
        top = self._cells.forward(graph, shape.top, self._project(shape.label_sets), leaves)
        return top[:, : self._size].reshape(1, -1)

    def backward(self, d_top: Matrix) -> Matrix:
        """The gradient of the leaves' (h, c)."""
        d_inputs, d_leaves = self._cells.backward(d_top.reshape(2, -1))
        if self._inputs:
            d_labels = self._inputs.backward(d_inputs, self._labels is not None)
            if self._labels:
                self._labels.backward(d_labels.reshape(-1, self._labels.outputs), False)
        return d_leaves

    def _project(self, labels: Numbers) -> Matrix:
        if not self._inputs:
            return zeros(len(labels), self._label_gates * self._size)
        embedded = zeros(len(labels), 0)
        if self._labels:
            embedded = self._labels.forward(self._one_hot, labels.ravel())
            embedded = embedded[:, : self._labels.outputs]
        return self._inputs.forward(embedded.reshape(len(labels), self._inputs.inputs))
