"""Any variant, composed from the engine's layers. It mirrors `CoherenceModel`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rst_coherence.models.learner import Weights
from rst_coherence.models.losses import Floats, loss_and_gradient
from rst_coherence.models.paper.engine.layers import Linear, Lstm, Parameters, TreeLstm
from rst_coherence.models.paper.engine.products import Matrix
from rst_coherence.models.paper.engine.simd import set_float_mode
from rst_coherence.models.paper.examples import Example
from rst_coherence.models.paper.plan import CLASSES, PARSEQ_LEVELS, Plan

Mask = Callable[[int], Any]
# Adam's moments decay into denormal numbers, which x86 handles a hundred times slower.
_FLUSH_DENORMALS = 0x9FC0


class Dense:
    """Dropout, a linear layer, ReLU, and dropout again."""

    def __init__(self, parameters: Parameters, name: str) -> None:
        self._linear = Linear(parameters, f"{name}.weight", f"{name}.bias")

    def forward(self, x: Matrix, mask: Mask) -> Matrix:
        self._before = mask(x.shape[1])
        y = self._linear.forward(x * self._before)[:, : self._linear.outputs]
        self._after = np.where(y > 0, mask(y.shape[1]), 0)
        return y * self._after

    def backward(self, dy: Matrix) -> Matrix:
        return self._linear.backward(dy * self._after) * self._before


class CompiledTrainer:
    def __init__(self, plan: Plan, weights: Weights, vectors: Matrix) -> None:
        flags, self._vectors, self._size = plan.variant, vectors, plan.hidden
        self._loss = flags.train.loss
        self.parameters = parameters = Parameters(weights, flags.train.learning_rate)
        self._edus = Lstm(parameters, "tree.edus", 1) if flags.edus else None
        self._tree = TreeLstm(parameters, plan) if flags.tree else None
        levels, directions = PARSEQ_LEVELS if flags.parseq else (), plan.architecture.directions
        self._parseq = [Lstm(parameters, f"parseq.{level}", directions) for level in levels]
        dense = {name: Dense(parameters, name) for name in plan.dense_layers}
        self._parseq_layer, self._ensemble = dense.get("parseq_layer"), dense.get("ensemble_layer")
        self._output = Linear(parameters, "output.weight", "output.bias")

    def step(self, example: Example, target: Floats, mask: Mask) -> float:
        mode = set_float_mode(_FLUSH_DENORMALS)
        try:
            loss, gradient = loss_and_gradient(self._loss, self._forward(example, mask), target)
            self.parameters.tick()
            self._backward(gradient.astype(np.float32))
        finally:
            set_float_mode(mode)
        return loss

    def outputs(self, example: Example) -> Floats:
        return self._forward(example, lambda size: np.ones(size, np.float32))[0].copy()

    def weights(self) -> Weights:
        layers = self.parameters.layers
        return {name: v for layer in layers for name, v in layer.unpack(layer.packed).items()}

    def _forward(self, example: Example, mask: Mask) -> Matrix:
        parts, leaves = [], None
        if self._edus and example.edus:
            leaves = self._edus.forward(self._vectors, example.edus)
        if self._tree and example.shape:
            parts.append(self._tree.forward(example.shape, leaves))
        if self._parseq:
            text = self._vectors
            for lstm, level in zip(self._parseq, example.text, strict=True):
                text = lstm.forward(text, level)[:, : self._size]
            parts.append(self._parseq_layer.forward(text, mask) if self._parseq_layer else text)
        document = np.concatenate(parts, 1)
        if self._ensemble:
            document = self._ensemble.forward(document, mask)
        return self._output.forward(document)[:, :CLASSES]

    def _backward(self, d_outputs: Matrix) -> None:
        d_document = self._output.backward(d_outputs)
        if self._ensemble:
            d_document = self._ensemble.backward(d_document)
        tree_size = 2 * self._size if self._tree else 0
        d_text = d_document[:, tree_size:]
        if self._parseq_layer:
            d_text = self._parseq_layer.backward(d_text)
        for lstm in reversed(self._parseq):
            d_text = lstm.backward(d_text, lstm is not self._parseq[0])  # word vectors are frozen
        if self._tree:
            d_leaves = self._tree.backward(d_document[:, :tree_size])
            if self._edus:
                self._edus.backward(d_leaves, False)
