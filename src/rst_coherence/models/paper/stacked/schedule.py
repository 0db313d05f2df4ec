"""Where each item of each run's document goes in a step.

A level is a rectangle of *slots*, runs x width, so that one batched product serves it. Runs are
sorted deepest first, and a level holds only those that reach it: a long sentence in one seed's
document costs the other seeds nothing. The levels lie end to end after slot 0, which is NONE.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from rst_coherence.models.paper.examples import NONE
from rst_coherence.models.paper.stacked.graphs import Graph, Integers


@dataclass(frozen=True)
class Outline:
    """A step's sizes, which the host works out ahead so that it never asks the device."""

    rectangles: list[list[int]]  # each level's runs and width
    items: int  # the most in any run's document
    outputs: int  # likewise
    by_run: Tensor  # 3 x runs: its document; the runs, deepest first; its place in that order
    by_level: Tensor  # 2 x levels: its first slot; its width


@dataclass(frozen=True)
class Schedule:
    rectangles: list[list[int]]
    order: Tensor  # the runs, deepest first
    features: Tensor  # runs x items x any number
    slots: Tensor  # runs x items: each item's slot
    outputs: Tensor  # runs x outputs: their slots
    items: Tensor  # for each slot: its item, counted through all runs
    children: Tensor  # slots x children per cell: their slots

    @cached_property
    def sizes(self) -> list[int]:
        """Slots in each level."""
        return [runs * width for runs, width in self.rectangles]

    def by_level(self, values: Tensor) -> tuple[Tensor, ...]:
        """Each level's part of `values`, which has an entry for each slot."""
        return values[1:].split(self.sizes)


class _Ragged:
    """Each document's integers, kept on the device without padding."""

    def __init__(self, arrays: list[Integers], device: torch.device) -> None:
        self.lengths = np.array([len(array) for array in arrays])
        padding = np.full((1, *arrays[0].shape[1:]), NONE)
        self._values = torch.as_tensor(np.concatenate([*arrays, padding]), device=device).long()
        self._edges = torch.as_tensor(np.append(0, self.lengths.cumsum())[:, None], device=device)

    def take(self, documents: Tensor, length: int) -> Tensor:
        """Documents x length x the rest of an array's shape, padded with NONE."""
        places = self._edges[documents] + torch.arange(length, device=documents.device)
        return self._values[places.masked_fill_(places >= self._edges[1:][documents], NONE)]


class Scheduler:
    """One recurrent layer's view of all documents. `graphs` is directions x documents."""

    def __init__(self, graphs: list[list[Graph]], device: torch.device) -> None:
        self.directions, self._documents, self._device = len(graphs), len(graphs[0]), device
        every = [graph for direction in graphs for graph in direction]
        self._children = every[0].children.shape[1]
        self._items = _Ragged([_item_table(graph) for graph in every], device)
        self._outputs = _Ragged([graph.outputs for graph in every], device)
        depth = 1 + max(graph.levels.max(initial=0) for graph in every)
        self._widths = np.array([np.bincount(g.levels, minlength=depth) for g in every], np.int32)
        self._widths[:, 0] = self._widths[:, 0].clip(1)  # a document without words has a level too
        self._depths = np.count_nonzero(self._widths, axis=1)
        self.most_slots, self.most_items = self._widths.max(0).sum(), self._items.lengths.max()

    def outlines(self, documents: Integers) -> list[Outline]:
        """For a block of steps: `documents` is steps x seeds."""
        documents = np.hstack([documents + n * self._documents for n in range(self.directions)])
        depths = self._depths[documents]
        order = np.argsort(-depths, axis=1, kind="stable")
        needed = self._widths[:, : depths.max()]
        widths = np.array([needed[step].max(0) for step in documents], np.int64)
        runs = np.array([np.count_nonzero(needed[step], axis=0) for step in documents])
        starts = 1 + (runs * widths).cumsum(1) - runs * widths
        by_run = self._upload(documents, order, np.argsort(order, axis=1))
        by_level = self._upload(starts, widths)
        return [
            Outline(
                rectangles=np.stack([runs[step], widths[step]], 1)[: depths[step].max()].tolist(),
                items=int(self._items.lengths[chosen].max(initial=1)),
                outputs=int(self._outputs.lengths[chosen].max(initial=1)),
                by_run=by_run[step],
                by_level=by_level[step],
            )
            for step, chosen in enumerate(documents)
        ]

    def schedule(self, outline: Outline) -> Schedule:
        """The indices, made on the device: the host could not make them fast enough."""
        documents, order, places = outline.by_run.unbind()
        starts, widths = outline.by_level.unbind()
        table = self._items.take(documents, outline.items)
        levels, columns = table[..., 0], table[..., 1]
        children, features = table[..., 2 : 2 + self._children], table[..., 2 + self._children :]
        slots = starts[levels] + places[:, None] * widths[levels] + columns
        slots.masked_fill_(levels == NONE, 0)

        slot_of = F.pad(slots, (0, 1))  # the last column answers for NONE
        runs = torch.arange(len(slots), device=self._device)[:, None]
        child_slots = slot_of[runs, children.flatten(1)].view(-1, self._children)
        count = 1 + sum(height * width for height, width in outline.rectangles)
        used, numbers = slots.flatten(), torch.arange(slots.numel(), device=self._device)
        # A spare slot computes on any item, but has no children and is nobody's child.
        return Schedule(
            rectangles=outline.rectangles,
            order=order,
            features=features,
            slots=slots,
            outputs=slot_of[runs, self._outputs.take(documents, outline.outputs)],
            items=used.new_zeros(count).index_copy_(0, used, numbers),
            children=used.new_zeros(count, self._children).index_copy_(0, used, child_slots),
        )

    def _upload(self, *arrays: Integers) -> Tensor:
        return torch.as_tensor(np.stack(arrays, 1), dtype=torch.long, device=self._device)


def _item_table(graph: Graph) -> Integers:
    """For each item: its level, its column within the level, its children and its features."""
    widths = np.bincount(graph.levels)
    places = np.argsort(np.argsort(graph.levels, kind="stable"))
    columns = places - (widths.cumsum() - widths)[graph.levels]
    return np.column_stack([graph.levels, columns, graph.children, graph.features])
