"""The straightforward implementation of the `released` architecture, as the authors built it.

One nn.Linear a gate matrix, Python recursion a node at a time, and one nn.LSTM call a sentence or
EDU. The benchmark times the engine against it, and the tests check the modules against it.
"""

import torch
from torch import Tensor, nn

from rst_coherence.models.learner import Weights
from rst_coherence.models.paper.examples import NONE, Example, Sequences, Shape
from rst_coherence.models.paper.modules import CoherenceModel, State, final_state, vectors_of
from rst_coherence.models.paper.plan import GATES, Plan


def _layer(weight: Tensor, bias: Tensor | None = None) -> nn.Linear:
    layer = nn.Linear(weight.shape[1], len(weight), bias is not None)
    layer.weight = nn.Parameter(weight.detach().clone())
    if bias is not None:
        layer.bias = nn.Parameter(bias.detach().clone())
    return layer


class RecursiveTree(nn.Module):
    def __init__(self, fused: nn.Module, plan: Plan) -> None:
        super().__init__()
        self.plan = plan
        gates = [g.chunk(2, 1) for g in fused.get_parameter("from_children.weight").chunk(GATES)]
        self.left, self.right = (nn.ModuleList(_layer(g[side]) for g in gates) for side in (0, 1))
        if plan.label_count:
            self.labels = fused.get_submodule("labels")
            parts = (fused.get_parameter(name).chunk(4) for name in ("from_labels.weight", "bias"))
            self.inputs = nn.ModuleList(map(_layer, *parts))
        if plan.variant.edus:
            self.edus = fused.edus

    def forward(self, shape: Shape, edus: Sequences | None, vectors: Tensor) -> Tensor:
        words = vectors_of(edus, vectors) if edus else None
        return torch.cat([self._state(shape, node, words)[0][0] for node in shape.top.tolist()])

    def _state(self, shape: Shape, node: int, words: tuple[Tensor, ...] | None) -> State:
        if node == NONE:
            return torch.zeros(1, self.plan.hidden), torch.zeros(1, self.plan.hidden)
        left, right = shape.children[node].tolist()
        if words and left == NONE:
            hidden, memory = final_state(self.edus, words[node])  # type: ignore[arg-type]
            return hidden[None], memory[None]
        (h_left, c_left), (h_right, c_right) = (self._state(shape, n, words) for n in (left, right))
        gates = [self.left[g](h_left) + self.right[g](h_right) for g in range(GATES)]
        if self.plan.label_count:
            number = int(shape.label_sets[shape.label_set_of[node], 0])
            label = self.labels(torch.tensor([max(number, 0)]))
            inputs = [layer(label if number != NONE else 0 * label) for layer in self.inputs]
            gates = [gate + inputs[min(g, 3)] for g, gate in enumerate(gates)]
        memory = gates[0].sigmoid() * gates[2].tanh()
        memory = memory + gates[3].sigmoid() * c_left + gates[4].sigmoid() * c_right
        return gates[1].sigmoid() * memory.tanh(), memory


class Baseline:
    def __init__(self, plan: Plan, weights: Weights, vectors: Tensor) -> None:
        self.model, self._vectors = CoherenceModel(plan, weights), vectors
        self._dropout = nn.Dropout(plan.variant.model.dropout)
        if plan.variant.tree:
            self.model.tree = RecursiveTree(self.model.tree, plan)  # type: ignore[assignment]
        self._adam = torch.optim.Adam(self.model.parameters(), plan.variant.train.learning_rate)

    def step(self, example: Example, label: int) -> None:
        self._adam.zero_grad()
        outputs = self.model(example, self._vectors, self._dropout)
        nn.functional.cross_entropy(outputs, torch.tensor(label - 1)).backward()
        self._adam.step()
