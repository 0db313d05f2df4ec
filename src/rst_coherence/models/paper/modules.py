"""The readable definition of every variant, in PyTorch. H is the hidden size."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn

from rst_coherence.models.learner import Weights
from rst_coherence.models.paper.examples import NONE, Example, Sequences, Shape
from rst_coherence.models.paper.plan import CLASSES, GATES, Plan

State = tuple[Tensor, Tensor]
Dropout = Callable[[Tensor], Tensor]


def final_state(lstm: nn.LSTM, sequence: Tensor) -> State:
    """(h, c) after a sequence (length x size), with a two-way LSTM's directions summed."""
    if not len(sequence):
        zero = lstm.get_parameter("bias_ih_l0").new_zeros(lstm.hidden_size)
        return zero, zero
    hidden, memory = lstm(sequence)[1]
    return hidden.sum(0), memory.sum(0)


def vectors_of(sequences: Sequences, vectors: Tensor) -> tuple[Tensor, ...]:
    return vectors[sequences.items[sequences.order].tolist()].split(sequences.lengths.tolist())


class RstRecursive(nn.Module):
    """A binary Tree-LSTM (Tai et al. 2015) over the RST tree."""

    def __init__(self, plan: Plan) -> None:
        super().__init__()
        self.plan = plan
        hidden, label_size = plan.hidden, plan.variant.model.label_size
        gates = plan.architecture.label_gates * hidden
        self.from_children = nn.Linear(2 * hidden, GATES * hidden, bias=False)
        if plan.label_count:
            self.labels = nn.Embedding(plan.label_count, label_size)
            self.from_labels = nn.Linear(plan.architecture.labels_a_cell * label_size, gates, False)
        if plan.has_gate_bias:
            self.bias = nn.Parameter(torch.zeros(gates))
        if plan.variant.edus:
            self.edus = nn.LSTM(plan.word_size, hidden)

    def cell(self, labels: list[int], left: State, right: State) -> State:
        gates = self.from_children(torch.cat([left[0], right[0]])).view(GATES, -1)
        if self.plan.has_gate_bias:
            inputs: Tensor = self.bias
            if self.plan.label_count and labels[0] != NONE:
                inputs = inputs + self.from_labels(self.labels.weight[labels].flatten())
            # With four label gates, the last serves both forget gates.
            gates = gates + inputs.view(-1, self.plan.hidden)[[0, 1, 2, 3, -1]]
        admit, expose, update, keep_left, keep_right = gates
        memory = admit.sigmoid() * update.tanh()
        memory = memory + keep_left.sigmoid() * left[1] + keep_right.sigmoid() * right[1]
        return expose.sigmoid() * memory.tanh(), memory

    def forward(self, shape: Shape, edus: Sequences | None, vectors: Tensor) -> Tensor:
        words = vectors_of(edus, vectors) if edus else ()
        return self.top(shape, [final_state(self.edus, edu) for edu in words])

    def top(self, shape: Shape, leaves: Sequence[State]) -> Tensor:
        """The root's children's hidden states, joined (2H). `leaves` may be left empty."""
        zero = self.from_children.weight.new_zeros(self.plan.hidden)
        states, labels = defaultdict(lambda: (zero, zero), enumerate(leaves)), shape.labels.tolist()
        for node, (left, right) in enumerate(shape.children.tolist()):
            if left != NONE or self.plan.has_leaf_cells:
                states[node] = self.cell(labels[node], states[left], states[right])
        return torch.cat([states[node][0] for node in shape.top.tolist()])


class ParSeq(nn.Module):
    """Three stacked LSTMs (Lai and Tetreault 2018), over words, sentences and paragraphs."""

    def __init__(self, plan: Plan) -> None:
        super().__init__()
        self.words, self.sentences, self.paragraphs = (
            nn.LSTM(size, plan.hidden, bidirectional=plan.architecture.directions == 2)
            for size in (plan.word_size, plan.hidden, plan.hidden)
        )

    def forward(self, text: Sequence[Sequences], vectors: Tensor) -> Tensor:
        """The document's vector (H)."""
        for lstm, level in zip((self.words, self.sentences, self.paragraphs), text, strict=True):
            vectors = torch.stack([final_state(lstm, x)[0] for x in vectors_of(level, vectors)])
        return vectors[0]


class CoherenceModel(nn.Module):
    """RST-Recursive, ParSeq or both, under a classifier."""

    def __init__(self, plan: Plan, weights: Weights) -> None:
        super().__init__()
        self.plan = plan
        if plan.variant.tree:
            self.tree = RstRecursive(plan)
        if plan.variant.parseq:
            self.parseq = ParSeq(plan)
        for name, sizes in plan.dense_layers.items():
            self.add_module(name, nn.Linear(*sizes))
        self.output = nn.Linear(weights["output.weight"].shape[1], CLASSES)
        self.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})

    def forward(self, example: Example, vectors: Tensor, drop: Dropout = lambda x: x) -> Tensor:
        """Three outputs. `vectors` (words x size) is frozen."""
        parts = [self.tree(example.shape, example.edus, vectors)] if example.shape else []
        if example.text:
            parts.append(self._dense("parseq_layer", self.parseq(example.text, vectors), drop))
        return self.output(self._dense("ensemble_layer", torch.cat(parts), drop))

    def _dense(self, name: str, x: Tensor, drop: Dropout) -> Tensor:
        if name not in self.plan.dense_layers:
            return x
        return drop(self.get_submodule(name)(drop(x)).relu())
