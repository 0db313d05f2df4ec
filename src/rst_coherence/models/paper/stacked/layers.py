"""Layers with a leading axis of runs. `backward` undoes `forward` and stores the gradients."""

import torch
import torch.nn.functional as F
from torch import Tensor

from rst_coherence.models.paper.plan import GATES, Plan
from rst_coherence.models.paper.stacked.cells import LSTM_GATES, TREE_GATES, Cells
from rst_coherence.models.paper.stacked.parameters import Parameters
from rst_coherence.models.paper.stacked.schedule import Schedule


class Linear:
    """From runs x rows x inputs to runs x rows x outputs."""

    def __init__(self, parameters: Parameters, weight: str, *biases: str) -> None:
        self._parameters, self._weight, self._biases = parameters, weight, biases

    def forward(self, x: Tensor) -> Tensor:
        self._x, values = x, self._parameters.values
        bias = values[self._biases[0]]
        for name in self._biases[1:]:
            bias = bias + values[name]
        return torch.baddbmm(bias[:, None], x, values[self._weight].mT)

    def store_gradients(self, dy: Tensor) -> None:
        gradients = self._parameters.gradients
        torch.bmm(dy.mT, self._x, out=gradients[self._weight])
        d_bias = torch.sum(dy, 1, out=gradients[self._biases[0]])
        for name in self._biases[1:]:
            gradients[name].copy_(d_bias)

    def backward(self, dy: Tensor) -> Tensor:
        self.store_gradients(dy)
        return torch.bmm(dy, self._parameters.values[self._weight])


class Dense:
    """Dropout, a linear layer, ReLU, and dropout again."""

    def __init__(self, parameters: Parameters, name: str) -> None:
        self._linear = Linear(parameters, f"{name}.weight", f"{name}.bias")

    def forward(self, x: Tensor, before: Tensor, after: Tensor) -> Tensor:
        y = self._linear.forward(x * before)
        self._before, self._after = before, after.masked_fill(y <= 0, 0)
        return y * self._after

    def backward(self, dy: Tensor) -> Tensor:
        return self._linear.backward(dy * self._after) * self._before


class Lstm:
    def __init__(self, parameters: Parameters, name: str) -> None:
        biases = f"{name}.bias_ih_l0", f"{name}.bias_hh_l0"
        self._inputs = Linear(parameters, f"{name}.weight_ih_l0", *biases)
        self._cells = Cells(parameters, f"{name}.weight_hh_l0", LSTM_GATES, first_level=0)

    def forward(self, schedule: Schedule, x: Tensor) -> Tensor:
        """From runs x items x inputs to each sequence's last (h, c), runs x sequences x 2 x H."""
        return self._cells.forward(schedule, self._inputs.forward(x))

    def store_gradients(self, d_final: Tensor) -> None:
        self._inputs.store_gradients(self._cells.backward(d_final)[0])

    def backward(self, d_final: Tensor) -> Tensor:
        return self._inputs.backward(self._cells.backward(d_final)[0])


class TreeLstm:
    def __init__(self, parameters: Parameters, plan: Plan) -> None:
        self._parameters, self._plan = parameters, plan
        first_level = 0 if plan.has_leaf_cells else 1
        self._cells = Cells(parameters, "tree.from_children.weight", TREE_GATES, first_level)
        self._from_labels = Linear(parameters, "tree.from_labels.weight", "tree.bias")
        self._shares_forget_gate = plan.architecture.label_gates < GATES

    def forward(self, schedule: Schedule, leaves: Tensor | None) -> Tensor:
        """The root's children's hidden states (seeds x 1 x 2H). `leaves` is each EDU's (h, c)."""
        self._leaves = 0 if leaves is None else leaves.shape[1]
        inputs = self._inputs(schedule.features)
        if self._shares_forget_gate:
            inputs = torch.cat([inputs, inputs[..., -self._plan.hidden :]], 2)
        return self._cells.forward(schedule, inputs, leaves)[:, :, 0].flatten(1)[:, None]

    def backward(self, d_top: Tensor) -> Tensor:
        """The gradient of the leaves' (h, c)."""
        size, gradients = self._plan.hidden, self._parameters.gradients
        d_states = with_zero_memory(d_top.reshape(-1, 2, size))
        d_inputs, d_leaves = self._cells.backward(d_states, self._leaves)
        if self._shares_forget_gate:
            d_inputs, d_shared = d_inputs[..., :-size], d_inputs[..., -size:]
            d_inputs[..., -size:].add_(d_shared)
        if self._plan.label_count:
            d_embedded = self._from_labels.backward(d_inputs).view(*self._one_hot.shape[:2], -1)
            torch.bmm(self._one_hot.mT, d_embedded, out=gradients["tree.labels.weight"])
        elif self._plan.has_gate_bias:
            torch.sum(d_inputs, 1, out=gradients["tree.bias"])
        return d_leaves

    def _inputs(self, labels: Tensor) -> Tensor:
        """From seeds x nodes x labels per cell to seeds x nodes x (label gates x H)."""
        plan, values, (seeds, nodes, _) = self._plan, self._parameters.values, labels.shape
        if plan.label_count:
            # A product, whose gradient sums in a fixed order, unlike a look-up's.
            numbers = torch.arange(plan.label_count, device=labels.device)
            self._one_hot = (labels.reshape(seeds, -1, 1) == numbers).float()
            embedded = torch.bmm(self._one_hot, values["tree.labels.weight"])
            return self._from_labels.forward(embedded.view(seeds, nodes, -1))
        if plan.has_gate_bias:
            return values["tree.bias"][:, None].expand(-1, nodes, -1)
        width = plan.architecture.label_gates * plan.hidden
        return self._parameters.flat.new_zeros(seeds, nodes, width)


def with_zero_memory(d_hidden: Tensor) -> Tensor:
    """From the gradient of h (runs x outputs x H) to that of (h, c)."""
    return F.pad(d_hidden[:, :, None], (0, 0, 0, 1))
