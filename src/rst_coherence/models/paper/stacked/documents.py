"""All documents on the device, from which each seed takes its own at each step."""

from collections.abc import Mapping, Sequence

import torch

from rst_coherence.models.losses import Floats
from rst_coherence.models.paper.examples import Example
from rst_coherence.models.paper.plan import Plan
from rst_coherence.models.paper.stacked.graphs import Integers, make_graphs
from rst_coherence.models.paper.stacked.schedule import Outline, Schedule, Scheduler

Outlines = Mapping[str, Outline]


def make_schedulers(
    plan: Plan, examples: Sequence[Example], device: torch.device
) -> dict[str, Scheduler]:
    return {name: Scheduler(graphs, device) for name, graphs in make_graphs(plan, examples).items()}


class Documents:
    def __init__(
        self, plan: Plan, examples: Sequence[Example], vectors: Floats, device: str
    ) -> None:
        self.count = len(examples)
        self.vectors = torch.tensor(vectors, dtype=torch.float32, device=device)
        self.device = self.vectors.device  # with its index, which another thread would not know
        self.schedulers = make_schedulers(plan, examples, self.device)

    def outlines(self, chosen: Integers) -> list[Outlines]:
        """For each step of a block: `chosen` is steps x seeds."""
        layers = {name: each.outlines(chosen) for name, each in self.schedulers.items()}
        return [{name: layers[name][step] for name in layers} for step in range(len(chosen))]

    def schedules(self, outlines: Outlines) -> dict[str, Schedule]:
        return {name: each.schedule(outlines[name]) for name, each in self.schedulers.items()}
