"""LSTM cells over a schedule, a level at a time, and their gradient.

An LSTM's cell is a tree's cell with one child. Autograd would form the recurrent weights' gradient
at every level; by hand it is one product per step. No sum ever runs across slots of two runs, and
each state has one reader, so the gradient needs no atomic additions.
"""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from rst_coherence.models.paper.stacked.schedule import Schedule


@dataclass(frozen=True)
class Gates:
    """Where each gate lies among the weights' rows."""

    admit: int
    update: int
    expose: int
    keep: slice  # one gate per child


LSTM_GATES = Gates(admit=0, keep=slice(1, 2), update=2, expose=3)
TREE_GATES = Gates(admit=0, expose=1, update=2, keep=slice(3, 5))


def take(table: Tensor, rows: Tensor) -> Tensor:
    """`table[rows]`, by the kernel that copies whole rows."""
    return table.index_select(0, rows.flatten()).unflatten(0, rows.shape)


class Cells:
    """One step of one layer. With `first_level` 1, level 0's states are given, or zero."""

    def __init__(self, schedule: Schedule, gates: Gates, first_level: int) -> None:
        self._schedule, self._at, self._first_level = schedule, gates, first_level
        self._children = gates.keep.stop - gates.keep.start
        self._idle = 1 + sum(schedule.sizes[:first_level])  # leading slots, in which no cell runs

    def __call__(self, inputs: Tensor, weights: Tensor, leaves: Tensor | None = None) -> Tensor:
        """The outputs' (h, c), runs x outputs x 2 x H.

        `inputs` is runs x items x (gates x H), and `leaves` is the first items' (h, c).
        """
        states: Tensor = _ByHand.apply(self, inputs, weights, leaves)
        return states

    def forward(self, inputs: Tensor, weights: Tensor, leaves: Tensor | None) -> Tensor:
        schedule, at = self._schedule, self._at
        size, slots = weights.shape[2] // self._children, len(schedule.items)
        weights = take(weights, schedule.order)
        gates = take(inputs.flatten(0, 1), schedule.items).view(slots, -1, size)
        update, squashed = gates.new_empty(2, slots, size).unbind()
        states = gates.new_empty(slots, 2, size)
        below = gates.new_empty(slots, 2, self._children, size)  # the children's h, then their c
        below_rows = torch.cat([2 * schedule.children, 2 * schedule.children + 1], 1)
        states[: self._idle].zero_()
        below[: 1 + schedule.sizes[0]].zero_()
        if leaves is not None:
            first_items = schedule.slots[:, : leaves.shape[1]]
            states.index_copy_(0, first_items.flatten(), leaves.flatten(0, 1))

        # Views are cut once for all levels, since slicing at each level would hold up the host.
        levels = schedule.by_level
        state_rows, transposed = states.view(-1, size), weights.mT
        sources, fetched, totals = levels(below_rows), levels(below), levels(gates)
        below_h, updates, tanh_c = levels(below[:, 0]), levels(update), levels(squashed)
        admit, expose = levels(gates[:, at.admit]), levels(gates[:, at.expose])
        proposal, h, c = levels(gates[:, at.update]), levels(states[:, 0]), levels(states[:, 1])
        keeps = [levels(gate) for gate in gates[:, at.keep].unbind(1)]
        below_c = [levels(child) for child in below[:, 1].unbind(1)]
        for n in range(self._first_level, len(schedule.sizes)):
            runs, width = schedule.rectangles[n]
            if n > 0:
                torch.index_select(
                    state_rows, 0, sources[n].view(-1), out=fetched[n].view(-1, size)
                )
                children = below_h[n].view(runs, width, -1)
                totals[n].view(runs, width, -1).baddbmm_(children, transposed[:runs])
            torch.tanh(proposal[n], out=updates[n])
            totals[n].sigmoid_()
            torch.mul(admit[n], updates[n], out=c[n])
            if n > 0:
                for keep, child in zip(keeps, below_c, strict=True):
                    c[n].addcmul_(keep[n], child[n])
            torch.tanh(c[n], out=tanh_c[n])
            torch.mul(expose[n], tanh_c[n], out=h[n])
        self._leaves = None if leaves is None else leaves.shape[1]
        self._saved = weights, gates, update, squashed, below, below_rows
        return take(states, schedule.outputs)

    def backward(self, d_outputs: Tensor) -> tuple[Tensor, Tensor, Tensor | None]:
        """The gradients of the inputs, the weights and the leaves."""
        schedule, at, size = self._schedule, self._at, d_outputs.shape[3]
        weights, gates, update, squashed, below, below_rows = self._saved
        del self._saved
        # The slope of c by each gate's input (of h, for the exposing gate), and of h by c.
        d_gates = torch.addcmul(gates, gates, gates, value=-1)
        d_gates[:, at.admit].mul_(update)
        d_gates[:, at.keep].mul_(below[:, 1])
        d_gates[:, at.expose].mul_(squashed)
        d_gates[:, at.update] = gates[:, at.admit] * (1 - update.square())
        d_gates[: self._idle].zero_()
        h_to_c = gates[:, at.expose] * (1 - squashed.square())
        d_below = torch.empty_like(below)
        d_states = d_gates.new_zeros(len(d_gates), 2, size)
        d_states.index_copy_(0, schedule.outputs.flatten(), d_outputs.flatten(0, 1))

        levels = schedule.by_level
        state_rows, sources = d_states.view(-1, size), levels(below_rows)
        dh, dc, through = levels(d_states[:, :1]), levels(d_states[:, 1:]), levels(h_to_c[:, None])
        before, exposing, after = d_gates.tensor_split([at.expose, at.expose + 1], 1)
        into_c = [levels(part) for part in (before, after) if part.numel()]
        into_h, totals, keep = levels(exposing), levels(d_gates), levels(gates[:, at.keep])
        sent, sent_h, sent_c = levels(d_below), levels(d_below[:, 0]), levels(d_below[:, 1])
        for n in reversed(range(self._first_level, len(schedule.sizes))):
            runs, width = schedule.rectangles[n]
            dc[n].addcmul_(dh[n], through[n])
            into_h[n].mul_(dh[n])
            for part in into_c:
                part[n].mul_(dc[n])
            if n > 0:
                d_children = sent_h[n].view(runs, width, -1)
                torch.bmm(totals[n].view(runs, width, -1), weights[:runs], out=d_children)
                torch.mul(keep[n], dc[n], out=sent_c[n])
                state_rows.index_copy_(0, sources[n].view(-1), sent[n].view(-1, size))

        d_inputs = take(d_gates.flatten(1), schedule.slots)
        d_weights = torch.bmm(d_inputs.mT, take(below[:, 0].flatten(1), schedule.slots))
        if self._leaves is None:
            return d_inputs, d_weights, None
        return d_inputs, d_weights, take(d_states, schedule.slots[:, : self._leaves])


class _ByHand(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, cells: Cells, *arguments: Any) -> Tensor:
        context.cells = cells
        return cells.forward(*arguments)

    @staticmethod
    def backward(context: Any, d_outputs: Tensor) -> tuple[Tensor | None, ...]:
        return None, *context.cells.backward(d_outputs)
