"""The readable definition of every variant, in PyTorch. H is the hidden size."""

from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from rst_coherence.models.learner import Weights
from rst_coherence.models.paper.examples import NONE, Example, Sequences, Shape
from rst_coherence.models.paper.plan import CLASSES, GATES, Plan

State = tuple[Tensor, Tensor]


def final_state(lstm: nn.LSTM, sequence: Tensor) -> State:
    """(h, c) after a sequence (length x size), with a two-way LSTM's directions summed."""
    if not len(sequence):
        zero = lstm.get_parameter("bias_ih_l0").new_zeros(lstm.hidden_size)
        return zero, zero
    hidden, memory = lstm(sequence)[1]
    return hidden.sum(0), memory.sum(0)


def word_vectors(sequences: Sequences, vectors: Tensor) -> tuple[Tensor, ...]:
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
        """The root's children's hidden states, joined (2H)."""
        zero = vectors.new_zeros(self.plan.hidden)
        states = {NONE: (zero, zero)}
        if edus:
            states |= enumerate(final_state(self.edus, edu) for edu in word_vectors(edus, vectors))
        labels = shape.labels.tolist()
        for node, (left, right) in enumerate(shape.children.tolist()):
            if left != NONE or self.plan.has_leaf_cells:
                states[node] = self.cell(labels[node], states[left], states[right])
            elif not edus:
                states[node] = states[NONE]
        return torch.cat([states[node][0] for node in shape.top.tolist()])


class ParSeq(nn.Module):
    """Three stacked LSTMs (Lai and Tetreault 2018), over words, sentences and paragraphs."""

    def __init__(self, plan: Plan) -> None:
        super().__init__()
        self.words, self.sentences, self.paragraphs = (
            nn.LSTM(size, plan.hidden, bidirectional=plan.architecture.directions == 2)
            for size in (plan.word_size, plan.hidden, plan.hidden)
        )

    def forward(self, text: Sequences, paragraph_sizes: list[int], vectors: Tensor) -> Tensor:
        """The document's vector (H)."""
        sentences = [final_state(self.words, words)[0] for words in word_vectors(text, vectors)]
        groups = torch.stack(sentences).split(paragraph_sizes)
        paragraphs = [final_state(self.sentences, group)[0] for group in groups]
        return final_state(self.paragraphs, torch.stack(paragraphs))[0]


class CoherenceModel(nn.Module):
    """RST-Recursive, ParSeq or both, under a classifier."""

    def __init__(self, plan: Plan, weights: Weights) -> None:
        super().__init__()
        self.plan = plan
        if plan.variant.tree:
            self.tree = RstRecursive(plan)
        if plan.variant.parseq:
            self.parseq = ParSeq(plan)
        if plan.has_parseq_layer:
            self.parseq_layer = nn.Linear(plan.hidden, 2 * plan.hidden)
        if plan.has_ensemble_layer:
            self.ensemble_layer = nn.Linear(plan.document_size, 2 * plan.hidden)
        self.output = nn.Linear(weights["output.weight"].shape[1], CLASSES)
        self.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})

    def forward(
        self, example: Example, vectors: Tensor, dropout: Callable[[Tensor], Tensor] | None = None
    ) -> Tensor:
        """Three outputs. `vectors` (words x size) is frozen; `dropout` replaces PyTorch's."""
        drop = dropout or (lambda x: F.dropout(x, self.plan.variant.model.dropout, self.training))
        parts = []
        if example.shape:
            parts.append(self.tree(example.shape, example.edus, vectors))
        if example.sentences and example.paragraph_sizes is not None:
            text = self.parseq(example.sentences, example.paragraph_sizes.tolist(), vectors)
            if self.plan.has_parseq_layer:
                text = drop(self.parseq_layer(drop(text)).relu())
            parts.append(text)
        document = torch.cat(parts)
        if self.plan.has_ensemble_layer:
            document = drop(self.ensemble_layer(drop(document)).relu())
        return self.output(document)
