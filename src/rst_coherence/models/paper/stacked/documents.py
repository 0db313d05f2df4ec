"""All documents on the device, from which each seed takes its own at each step."""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor

from rst_coherence.models.losses import Floats
from rst_coherence.models.paper.examples import Example
from rst_coherence.models.paper.plan import Plan
from rst_coherence.models.paper.stacked.graphs import Integers, make_graphs
from rst_coherence.models.paper.stacked.schedule import Outline, Schedule, Scheduler

Outlines = dict[str, Outline]
STEPS_PER_BLOCK = 32


class Documents:
    def __init__(
        self, plan: Plan, examples: Sequence[Example], vectors: Floats, device: str
    ) -> None:
        self.plan, self.count = plan, len(examples)
        self.vectors = torch.as_tensor(vectors, dtype=torch.float32, device=device)
        self.device = self.vectors.device  # with its index, which another thread would not know
        layers = make_graphs(plan, examples)
        self.schedulers = {name: Scheduler(graphs, self.device) for name, graphs in layers.items()}

    def blocks(self, order: Integers) -> Iterator[tuple[Tensor, list[Outlines]]]:
        """`order` is steps x seeds. Each block of it comes with its steps' outlines."""
        for start in range(0, len(order), STEPS_PER_BLOCK):
            block = order[start : start + STEPS_PER_BLOCK]
            layers = {name: each.outlines(block) for name, each in self.schedulers.items()}
            steps = [{name: layers[name][step] for name in layers} for step in range(len(block))]
            yield torch.as_tensor(block, device=self.device), steps

    def schedules(self, outlines: Outlines) -> dict[str, Schedule]:
        return {name: each.schedule(outlines[name]) for name, each in self.schedulers.items()}
