"""Any variant, composed from the engine's layers. It mirrors `CoherenceModel`."""

from collections.abc import Callable
from functools import reduce
from operator import add
from typing import Any

import numpy as np

from rst_coherence.models.learner import Weights
from rst_coherence.models.losses import Floats, loss_and_gradient
from rst_coherence.models.paper.engine.layers import Linear, Lstm, Parameters, TreeLstm, first_rows
from rst_coherence.models.paper.engine.products import Matrix
from rst_coherence.models.paper.engine.simd import set_float_mode
from rst_coherence.models.paper.examples import Example, Numbers, Sequences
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


class ParSeq:
    def __init__(self, parameters: Parameters, plan: Plan) -> None:
        ways = (False, True)[: plan.architecture.directions]
        self._levels = [
            [Lstm(parameters, f"parseq.{n}", way) for way in ways] for n in PARSEQ_LEVELS
        ]
        self._size = plan.hidden

    def forward(self, text: Sequences, paragraph_sizes: Numbers, vectors: Matrix) -> Matrix:
        x = vectors
        for level, lengths in zip(
            self._levels, (None, paragraph_sizes, [len(paragraph_sizes)]), strict=True
        ):
            if lengths is not None:
                rows = first_rows(len(x))
                text = Sequences(rows, rows, np.asarray(lengths, np.int32))
            x = reduce(add, (lstm.forward(x, text)[:, : self._size] for lstm in level))
        return x

    def backward(self, dy: Matrix) -> None:
        for level in reversed(self._levels):
            above_words = level is not self._levels[0]  # word vectors are frozen
            dy = reduce(add, [lstm.backward(dy, above_words)[:, : self._size] for lstm in level])


class CompiledTrainer:
    def __init__(self, plan: Plan, weights: Weights, vectors: Matrix) -> None:
        flags, self._vectors = plan.variant, vectors
        self._loss = flags.train.loss
        self._tree_size = 2 * plan.hidden if flags.tree else 0
        self.parameters = parameters = Parameters(weights, flags.train.learning_rate)
        self._edus = Lstm(parameters, "tree.edus") if flags.edus else None
        self._tree = TreeLstm(parameters, plan) if flags.tree else None
        self._parseq = ParSeq(parameters, plan) if flags.parseq else None
        self._parseq_layer = Dense(parameters, "parseq_layer") if plan.has_parseq_layer else None
        self._ensemble = Dense(parameters, "ensemble_layer") if plan.has_ensemble_layer else None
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
        if self._parseq and example.sentences and example.paragraph_sizes is not None:
            text = self._parseq.forward(example.sentences, example.paragraph_sizes, self._vectors)
            parts.append(self._parseq_layer.forward(text, mask) if self._parseq_layer else text)
        document = np.concatenate(parts, 1)
        if self._ensemble:
            document = self._ensemble.forward(document, mask)
        return self._output.forward(document)[:, :CLASSES]

    def _backward(self, d_outputs: Matrix) -> None:
        d_document = self._output.backward(d_outputs)
        if self._ensemble:
            d_document = self._ensemble.backward(d_document)
        if self._parseq:
            d_text = d_document[:, self._tree_size :]
            self._parseq.backward(
                self._parseq_layer.backward(d_text) if self._parseq_layer else d_text
            )
        if self._tree:
            d_leaves = self._tree.backward(d_document[:, : self._tree_size])
            if self._edus:
                self._edus.backward(d_leaves, False)
