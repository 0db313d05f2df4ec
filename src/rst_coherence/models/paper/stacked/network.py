"""Any variant, with a leading axis of runs on every layer. It mirrors `CoherenceModel`."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import torch
from torch import Tensor

from rst_coherence.models.learner import Weights
from rst_coherence.models.paper.plan import GATES, LSTM_GATES, PARSEQ_LEVELS, TREE_GATES
from rst_coherence.models.paper.stacked.cells import Cells, take
from rst_coherence.models.paper.stacked.documents import Documents, Outlines
from rst_coherence.models.paper.stacked.schedule import Schedule

Schedules = Mapping[str, Schedule]
_REVERSE = "_reverse"


class Network:
    """`weights[name]` is runs x its shape. An LSTM's reverse runs follow its forward ones."""

    def __init__(self, documents: Documents, stack: Sequence[Weights]) -> None:
        self._documents, self._plan, self._vectors = documents, documents.plan, documents.vectors
        self.mask_sizes = [size for sizes in self._plan.dense_layers.values() for size in sizes]
        self.weights, self._seeds, names = dict[str, Tensor](), len(stack), self._plan.shapes
        for name in names:
            if not name.endswith(_REVERSE):
                ways = [way for way in (name, name + _REVERSE) if way in names]
                runs = [seed[way] for way in ways for seed in stack]
                self.weights[name] = self._vectors.new_tensor(np.stack(runs), requires_grad=True)

    def weights_of(self, position: int) -> Weights:
        """One seed's, as the other engines name them."""
        found = {}
        for name in self._plan.shapes:
            run = self._seeds + position if name.endswith(_REVERSE) else position
            found[name] = self.weights[name.removesuffix(_REVERSE)][run].numpy(force=True)
        return found

    def forward(self, outlines: Outlines, masks: Tensor) -> Tensor:
        """Seeds x 3. `masks` is each seed's scaled dropout masks, end to end."""
        flags, schedules = self._plan.variant, self._documents.schedules(outlines)
        each_mask = iter(masks[:, None].split(self.mask_sizes, 2) if self.mask_sizes else ())
        parts = [self._tree(schedules)] if flags.tree else []
        if flags.parseq:
            parts.append(self._dense("parseq_layer", self._parseq(schedules), each_mask))
        document = self._dense("ensemble_layer", torch.cat(parts, 2), each_mask)
        return self._linear(document, "output.weight", self.weights["output.bias"])[:, 0]

    def _tree(self, schedules: Schedules) -> Tensor:
        """The root's children's hidden states (seeds x 1 x 2H)."""
        plan, schedule = self._plan, schedules["tree"]
        leaves = self._lstm("tree.edus", schedules) if plan.variant.edus else None
        inputs = self._label_gates(schedule.features)
        if plan.architecture.label_gates < GATES:  # the two forget gates share one
            inputs = torch.cat([inputs, inputs[..., -plan.hidden :]], 2)
        layer = schedule, TREE_GATES, 0 if plan.has_leaf_cells else 1
        states = Cells.apply(layer, inputs, self.weights["tree.from_children.weight"], leaves)
        return states[:, :, 0].flatten(1)[:, None]

    def _label_gates(self, labels: Tensor) -> Tensor:
        """From seeds x nodes x labels per cell to seeds x nodes x (label gates x H)."""
        plan, weights, (seeds, nodes, _) = self._plan, self.weights, labels.shape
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
        schedule, weights = schedules[name], self.weights
        if x is None:  # NONE is the last vector
            x = take(self._vectors, schedule.features[..., 0] % len(self._vectors))
        bias = weights[f"{name}.bias_ih_l0"] + weights[f"{name}.bias_hh_l0"]
        inputs = self._linear(x, f"{name}.weight_ih_l0", bias)
        return Cells.apply((schedule, LSTM_GATES, 0), inputs, weights[f"{name}.weight_hh_l0"], None)

    def _dense(self, name: str, x: Tensor, masks: Iterator[Tensor]) -> Tensor:
        if name not in self._plan.dense_layers:
            return x
        y = self._linear(x * next(masks), f"{name}.weight", self.weights[f"{name}.bias"])
        return y.relu() * next(masks)

    def _linear(self, x: Tensor, weight: str, bias: Tensor) -> Tensor:
        return torch.baddbmm(bias[:, None], x, self.weights[weight].mT)
