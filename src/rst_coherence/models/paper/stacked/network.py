"""Any variant, with a leading axis of runs on every layer. It mirrors `CoherenceModel`."""

from collections.abc import Iterator, Mapping

import torch
from torch import Tensor

from rst_coherence.models.paper.plan import GATES, PARSEQ_LEVELS, Plan
from rst_coherence.models.paper.stacked.cells import LSTM_GATES, TREE_GATES, Cells, take
from rst_coherence.models.paper.stacked.parameters import Parameters
from rst_coherence.models.paper.stacked.schedule import Schedule

Schedules = Mapping[str, Schedule]


def mask_sizes(plan: Plan) -> list[int]:
    """Of a step's dropout masks, in the order in which they are drawn."""
    sizes = []
    if plan.has_parseq_layer:
        sizes += [plan.hidden, 2 * plan.hidden]
    if plan.has_ensemble_layer:
        sizes += [plan.document_size, 2 * plan.hidden]
    return sizes


class Network:
    def __init__(self, plan: Plan, parameters: Parameters, vectors: Tensor) -> None:
        self._plan, self._weights, self._vectors = plan, parameters.values, vectors

    def forward(self, schedules: Schedules, masks: Tensor) -> Tensor:
        """Seeds x 3. `masks` is each seed's scaled dropout masks, end to end."""
        plan, sizes = self._plan, mask_sizes(self._plan)
        each_mask = iter(masks[:, None].split(sizes, 2) if sizes else ())
        parts = [self._tree(schedules)] if plan.variant.tree else []
        if plan.variant.parseq:
            text = self._parseq(schedules)
            if plan.has_parseq_layer:
                text = self._dense("parseq_layer", text, each_mask)
            parts.append(text)
        document = torch.cat(parts, 2)
        if plan.has_ensemble_layer:
            document = self._dense("ensemble_layer", document, each_mask)
        return self._linear(document, "output.weight", self._weights["output.bias"])[:, 0]

    def _tree(self, schedules: Schedules) -> Tensor:
        """The root's children's hidden states (seeds x 1 x 2H)."""
        plan, schedule = self._plan, schedules["tree"]
        leaves = self._lstm("tree.edus", schedules) if plan.variant.edus else None
        inputs = self._label_gates(schedule.features)
        if plan.architecture.label_gates < GATES:  # the two forget gates share one
            inputs = torch.cat([inputs, inputs[..., -plan.hidden :]], 2)
        cells = Cells(schedule, TREE_GATES, first_level=0 if plan.has_leaf_cells else 1)
        states = cells(inputs, self._weights["tree.from_children.weight"], leaves)
        return states[:, :, 0].flatten(1)[:, None]

    def _label_gates(self, labels: Tensor) -> Tensor:
        """From seeds x nodes x labels per cell to seeds x nodes x (label gates x H)."""
        plan, weights, (seeds, nodes, _) = self._plan, self._weights, labels.shape
        if plan.label_count:
            # A product, whose gradient sums in a fixed order, unlike a look-up's.
            numbers = torch.arange(plan.label_count, device=labels.device)
            one_hot = (labels.reshape(seeds, -1, 1) == numbers).float()
            embedded = torch.bmm(one_hot, weights["tree.labels.weight"]).view(seeds, nodes, -1)
            return self._linear(embedded, "tree.from_labels.weight", weights["tree.bias"])
        if plan.has_gate_bias:
            return weights["tree.bias"][:, None].expand(-1, nodes, -1)
        return self._vectors.new_zeros(seeds, nodes, plan.architecture.label_gates * plan.hidden)

    def _parseq(self, schedules: Schedules) -> Tensor:
        """The document's vector (seeds x 1 x H). Each level sums its directions."""
        directions, below = self._plan.architecture.directions, None
        for level in PARSEQ_LEVELS:
            by_run = self._lstm(f"parseq.{level}", schedules, below)[:, :, 0]
            by_seed = by_run.unflatten(0, (directions, -1)).sum(0)
            below = by_seed.repeat(directions, 1, 1)
        return by_seed

    def _lstm(self, name: str, schedules: Schedules, x: Tensor | None = None) -> Tensor:
        """Each sequence's last (h, c), runs x sequences x 2 x H. Without `x` it reads words."""
        schedule, weights = schedules[name], self._weights
        if x is None:  # NONE is the last row
            x = take(self._vectors, schedule.features[..., 0] % len(self._vectors))
        bias = weights[f"{name}.bias_ih_l0"] + weights[f"{name}.bias_hh_l0"]
        inputs = self._linear(x, f"{name}.weight_ih_l0", bias)
        return Cells(schedule, LSTM_GATES, first_level=0)(inputs, weights[f"{name}.weight_hh_l0"])

    def _dense(self, name: str, x: Tensor, masks: Iterator[Tensor]) -> Tensor:
        y = self._linear(x * next(masks), f"{name}.weight", self._weights[f"{name}.bias"])
        return y.relu() * next(masks)

    def _linear(self, x: Tensor, weight: str, bias: Tensor) -> Tensor:
        return torch.baddbmm(bias[:, None], x, self._weights[weight].mT)
