"""What a variant's network consists of. The modules and the engine are both built from this."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rst_coherence.models.learner import Weights
from rst_coherence.models.settings import Variant
from rst_coherence.trees.tree import RELATIONS

CLASSES = 3
GATES = 5  # of a tree's cell
PARSEQ_LEVELS = ("words", "sentences", "paragraphs")

_ROLELESS = ("Contrast", "Joint", "Same-Unit", "TextualOrganization")
_NAMES = {(r, role): r if r in _ROLELESS else f"{r}_{role}" for r in RELATIONS for role in "NS"}
LABEL_NAMES = tuple(dict.fromkeys(_NAMES.values()))
LABEL_NUMBERS = {key: LABEL_NAMES.index(name) for key, name in _NAMES.items()}


class Gates(NamedTuple):
    """Where each gate lies in a cell's weights. From `keep` on, each child has a forget gate."""

    admit: int
    update: int
    expose: int
    keep: int


LSTM_GATES = Gates(admit=0, keep=1, update=2, expose=3)  # PyTorch's order
TREE_GATES = Gates(admit=0, expose=1, update=2, keep=3)


@dataclass(frozen=True)
class Architecture:
    """Where the paper's text and its released code differ."""

    labels_a_cell: int  # 2: both children's labels. 1: the node's own.
    label_gates: int  # 4: the two forget gates share one projection and bias
    bias_without_labels: bool
    cell_at_leaves: bool
    directions: int
    deep_head: bool


ARCHITECTURES = {
    "described": Architecture(2, 5, True, False, 1, False),
    "released": Architecture(1, 4, False, True, 2, True),
}


@dataclass(frozen=True)
class Plan:
    variant: Variant
    word_size: int

    @property
    def architecture(self) -> Architecture:
        return ARCHITECTURES[self.variant.model.architecture]

    @property
    def hidden(self) -> int:
        return self.variant.model.hidden_size

    @property
    def label_count(self) -> int:
        return len(LABEL_NAMES) if self.variant.relations else 2 if self.variant.nuclearity else 0

    @property
    def has_gate_bias(self) -> bool:
        return self.variant.nuclearity or self.architecture.bias_without_labels

    @property
    def has_leaf_cells(self) -> bool:
        return self.architecture.cell_at_leaves and not self.variant.edus

    @property
    def dense_layers(self) -> dict[str, tuple[int, int]]:
        """The inputs and outputs of each hidden layer. Dropout comes before and after it."""
        layers = {}
        if self.variant.parseq and self.architecture.deep_head:
            layers["parseq_layer"] = self.hidden, 2 * self.hidden
            if self.variant.tree:
                layers["ensemble_layer"] = 4 * self.hidden, 2 * self.hidden
        return layers

    @property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        return {name: shape for name, shape, _ in self._parameters()}

    @property
    def parameter_count(self) -> int:
        return sum(int(np.prod(shape)) for _, shape, _ in self._parameters())

    def initial_weights(self, rng: np.random.Generator) -> Weights:
        """PyTorch's default distributions, as if each gate matrix were a layer of its own."""
        return {
            name: (
                rng.uniform(-1, 1, shape) / np.sqrt(fan_in) if fan_in else rng.normal(size=shape)
            ).astype(np.float32)
            for name, shape, fan_in in self._parameters()
        }

    def _parameters(self) -> Iterator[tuple[str, tuple[int, ...], int]]:
        """Name, shape, and the input size that bounds its values (0: standard normal)."""
        hidden, architecture = self.hidden, self.architecture
        if self.variant.tree:
            label_size = self.variant.model.label_size
            inputs = architecture.labels_a_cell * label_size
            gates = architecture.label_gates * hidden
            yield "tree.from_children.weight", (GATES * hidden, 2 * hidden), hidden
            if self.label_count:
                yield "tree.labels.weight", (self.label_count, label_size), 0
                yield "tree.from_labels.weight", (gates, inputs), inputs
            if self.has_gate_bias:
                yield "tree.bias", (gates,), inputs if self.label_count else hidden
        if self.variant.edus:
            yield from self._lstm("tree.edus", self.word_size, 1)
        if self.variant.parseq:
            for level, size in zip(PARSEQ_LEVELS, (self.word_size, hidden, hidden), strict=True):
                yield from self._lstm(f"parseq.{level}", size, architecture.directions)
        joined = (2 * hidden if self.variant.tree else 0) + (hidden if self.variant.parseq else 0)
        output = {"output": (2 * hidden if self.dense_layers else joined, CLASSES)}
        for name, (inputs, outputs) in (output | self.dense_layers).items():
            yield f"{name}.weight", (outputs, inputs), inputs
            yield f"{name}.bias", (outputs,), inputs

    def _lstm(self, name: str, size: int, ways: int) -> Iterator[tuple[str, tuple[int, ...], int]]:
        gates = 4 * self.hidden
        shapes = {
            "weight_ih": (gates, size),
            "weight_hh": (gates, self.hidden),
            "bias_ih": (gates,),
            "bias_hh": (gates,),
        }
        for suffix in ("", "_reverse")[:ways]:
            for part, shape in shapes.items():
                yield f"{name}.{part}_l0{suffix}", shape, self.hidden
