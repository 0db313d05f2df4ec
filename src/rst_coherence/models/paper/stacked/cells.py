"""LSTM cells over a schedule, a level at a time, and their gradient.

An LSTM's cell is a tree's cell with one child. Autograd would form the recurrent weights' gradient
at every level; by hand it is one product per step. No sum ever runs across slots of two runs, and
each state has one reader, so the gradient needs no atomic additions.
"""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from rst_coherence.models.paper.stacked.parameters import Parameters
from rst_coherence.models.paper.stacked.schedule import Schedule

# Each takes a factor and the function's output, and gives the factor times the function's slope.
_sigmoid_slope = torch.ops.aten.sigmoid_backward.grad_input
_tanh_slope = torch.ops.aten.tanh_backward.grad_input


@dataclass(frozen=True)
class Gates:
    """Where each gate lies among the weights' rows."""

    admit: int
    update: int
    expose: int
    keep: slice  # one gate per child


LSTM_GATES = Gates(admit=0, keep=slice(1, 2), update=2, expose=3)
TREE_GATES = Gates(admit=0, expose=1, update=2, keep=slice(3, 5))


class _Saved(NamedTuple):
    schedule: Schedule
    weights: Tensor  # in the schedule's order
    gates: Tensor  # slots x gates x H, after the sigmoid
    update: Tensor  # slots x H: the update gate, after tanh
    squashed: Tensor  # slots x H: tanh of c
    below: Tensor  # slots x 2 x children x H: the children's h, then their c
    below_rows: Tensor  # slots x (2 x children): where those are among the states' rows


def take(table: Tensor, rows: Tensor) -> Tensor:
    """`table[rows]`, by the kernel that copies whole rows."""
    return table.index_select(0, rows.flatten()).unflatten(0, rows.shape)


class Cells:
    """With `first_level` 1, level 0 has no cells: its states are given, or zero."""

    def __init__(self, parameters: Parameters, name: str, gates: Gates, first_level: int) -> None:
        self._parameters, self._name = parameters, name
        self._at, self._first_level = gates, first_level
        self._children = gates.keep.stop - gates.keep.start
        self._size = parameters.values[name].shape[2] // self._children
        self._saved: list[_Saved] = []

    def forward(self, schedule: Schedule, inputs: Tensor, leaves: Tensor | None = None) -> Tensor:
        """The outputs' (h, c), runs x outputs x 2 x H.

        `inputs` is runs x items x (gates x H), and `leaves` is the first items' (h, c).
        """
        at, size, slots = self._at, self._size, len(schedule.items)
        weights = take(self._parameters.values[self._name], schedule.order)
        gates = take(inputs.flatten(0, 1), schedule.items).view(slots, -1, size)
        update, squashed = gates.new_empty(2, slots, size).unbind()
        states = gates.new_empty(slots, 2, size)
        below = gates.new_empty(slots, 2, self._children, size)
        below_rows = torch.cat([2 * schedule.children, 2 * schedule.children + 1], 1)
        states[: self._idle(schedule)].zero_()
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
        self._saved = [_Saved(schedule, weights, gates, update, squashed, below, below_rows)]
        return take(states, schedule.outputs)

    def backward(self, d_outputs: Tensor, leaves: int = 0) -> tuple[Tensor, Tensor]:
        """The gradients of `inputs`, and of this many `leaves`. Stores the weights' gradient."""
        saved, at, size = self._saved.pop(), self._at, self._size
        schedule = saved.schedule
        d_gates, h_to_c = self._slopes(saved)
        d_below = torch.empty_like(saved.below)
        d_states = d_gates.new_zeros(len(d_gates), 2, size)
        d_states.index_copy_(0, schedule.outputs.flatten(), d_outputs.flatten(0, 1))

        levels = schedule.by_level
        state_rows, sources = d_states.view(-1, size), levels(saved.below_rows)
        dh, dc, through = levels(d_states[:, :1]), levels(d_states[:, 1:]), levels(h_to_c[:, None])
        before, exposing, after = d_gates.tensor_split([at.expose, at.expose + 1], 1)
        into_c = [levels(part) for part in (before, after) if part.numel()]
        into_h, totals, keep = levels(exposing), levels(d_gates), levels(saved.gates[:, at.keep])
        sent, sent_h, sent_c = levels(d_below), levels(d_below[:, 0]), levels(d_below[:, 1])
        for n in reversed(range(self._first_level, len(schedule.sizes))):
            runs, width = schedule.rectangles[n]
            dc[n].addcmul_(dh[n], through[n])
            into_h[n].mul_(dh[n])
            for part in into_c:
                part[n].mul_(dc[n])
            if n > 0:
                d_children = sent_h[n].view(runs, width, -1)
                torch.bmm(totals[n].view(runs, width, -1), saved.weights[:runs], out=d_children)
                torch.mul(keep[n], dc[n], out=sent_c[n])
                state_rows.index_copy_(0, sources[n].view(-1), sent[n].view(-1, size))

        d_inputs = take(d_gates.flatten(1), schedule.slots)
        children = take(saved.below[:, 0].flatten(1), schedule.slots)
        torch.bmm(d_inputs.mT, children, out=self._parameters.gradients[self._name])
        return d_inputs, take(d_states, schedule.slots[:, :leaves])

    def _slopes(self, saved: _Saved) -> tuple[Tensor, Tensor]:
        """Of c by each gate's input (of h, for the exposing gate), and of h by c, in all slots."""
        at, gates = self._at, saved.gates
        slopes, h_to_c = torch.empty_like(gates), torch.empty_like(saved.squashed)
        _sigmoid_slope(saved.update, gates[:, at.admit], grad_input=slopes[:, at.admit])
        _sigmoid_slope(saved.below[:, 1], gates[:, at.keep], grad_input=slopes[:, at.keep])
        _sigmoid_slope(saved.squashed, gates[:, at.expose], grad_input=slopes[:, at.expose])
        _tanh_slope(gates[:, at.admit], saved.update, grad_input=slopes[:, at.update])
        _tanh_slope(gates[:, at.expose], saved.squashed, grad_input=h_to_c)
        slopes[: self._idle(saved.schedule)].zero_()
        return slopes, h_to_c

    def _idle(self, schedule: Schedule) -> int:
        """The leading slots, in which no cell runs."""
        return 1 + sum(schedule.sizes[: self._first_level])
