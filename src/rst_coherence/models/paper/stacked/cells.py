"""LSTM cells over a schedule, a level at a time, and their gradient.

An LSTM's cell is a tree's cell with one child. Autograd would form the recurrent weights' gradient
at every level; by hand it is one product per step. No sum ever runs across slots of two runs, and
each state has one reader, so the gradient needs no atomic additions.
"""

from typing import Any

import torch
from torch import Tensor

from rst_coherence.models.paper.plan import Gates
from rst_coherence.models.paper.stacked.schedule import Schedule


def take(table: Tensor, indices: Tensor) -> Tensor:
    """`table[indices]`, by the kernel that copies whole vectors."""
    return table.index_select(0, indices.flatten()).unflatten(0, indices.shape)


class Cells(torch.autograd.Function):
    """One step of one layer. With `first_level` 1, level 0's states are `leaves`, or zero."""

    @staticmethod
    def forward(
        context: Any,
        layer: tuple[Schedule, Gates, int],
        inputs: Tensor,  # runs x items x (gates x H)
        weights: Tensor,
        leaves: Tensor | None,  # the first items' (h, c)
    ) -> Tensor:
        """The outputs' (h, c), runs x outputs x 2 x H."""
        schedule, at, first_level = layer
        slots, sides = schedule.children.shape
        size = weights.shape[2] // sides
        idle = 1 + sum(schedule.sizes[:first_level])  # leading slots, in which no cell runs
        weights = take(weights, schedule.order)
        gates = take(inputs.flatten(0, 1), schedule.items).view(slots, -1, size)
        update, squashed = gates.new_empty(2, slots, size).unbind()
        states = gates.new_empty(slots, 2, size)
        below = gates.new_empty(slots, 2, sides, size)  # the children's h, then their c
        below_at = torch.cat([2 * schedule.children, 2 * schedule.children + 1], 1)
        states[:idle].zero_()
        below[: 1 + schedule.sizes[0]].zero_()
        context.leaf_slots = None
        if leaves is not None:
            context.leaf_slots = schedule.slots[:, : leaves.shape[1]]
            states.index_copy_(0, context.leaf_slots.flatten(), leaves.flatten(0, 1))

        # Views are cut once for all levels, since slicing at each level would hold up the host.
        levels = schedule.by_level
        halves, transposed = states.view(-1, size), weights.mT  # h and c by turns
        sources, fetched, totals = levels(below_at), levels(below), levels(gates)
        below_h, updates, tanh_c = levels(below[:, 0]), levels(update), levels(squashed)
        admit, expose = levels(gates[:, at.admit]), levels(gates[:, at.expose])
        proposal, h, c = levels(gates[:, at.update]), levels(states[:, 0]), levels(states[:, 1])
        keeps = [levels(gates[:, at.keep + side]) for side in range(sides)]
        below_c = [levels(child) for child in below[:, 1].unbind(1)]
        for n in range(first_level, len(schedule.sizes)):
            runs, width = schedule.rectangles[n]
            if n > 0:
                torch.index_select(halves, 0, sources[n].view(-1), out=fetched[n].view(-1, size))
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
        context.layer, context.idle = layer, idle
        context.save_for_backward(weights, gates, update, squashed, below, below_at)
        return take(states, schedule.outputs)

    @staticmethod
    def backward(context: Any, d_outputs: Tensor) -> tuple[Tensor | None, ...]:
        (schedule, at, first_level), size = context.layer, d_outputs.shape[3]
        weights, gates, update, squashed, below, below_at = context.saved_tensors
        keeps = slice(at.keep, at.keep + schedule.children.shape[1])
        # The slope of c by each gate's input (of h, for the exposing gate), and of h by c.
        d_gates = torch.addcmul(gates, gates, gates, value=-1)
        d_gates[:, at.admit].mul_(update)
        d_gates[:, keeps].mul_(below[:, 1])
        d_gates[:, at.expose].mul_(squashed)
        d_gates[:, at.update] = gates[:, at.admit] * (1 - update.square())
        d_gates[: context.idle].zero_()
        h_to_c = gates[:, at.expose] * (1 - squashed.square())
        d_below = torch.empty_like(below)
        d_states = d_gates.new_zeros(len(d_gates), 2, size)
        d_states.index_copy_(0, schedule.outputs.flatten(), d_outputs.flatten(0, 1))

        levels = schedule.by_level
        halves, sources = d_states.view(-1, size), levels(below_at)
        dh, dc, through = levels(d_states[:, :1]), levels(d_states[:, 1:]), levels(h_to_c[:, None])
        before, exposing, after = d_gates.tensor_split([at.expose, at.expose + 1], 1)
        into_c = [levels(part) for part in (before, after) if part.numel()]
        into_h, totals, keep = levels(exposing), levels(d_gates), levels(gates[:, keeps])
        sent, sent_h, sent_c = levels(d_below), levels(d_below[:, 0]), levels(d_below[:, 1])
        for n in reversed(range(first_level, len(schedule.sizes))):
            runs, width = schedule.rectangles[n]
            dc[n].addcmul_(dh[n], through[n])
            into_h[n].mul_(dh[n])
            for part in into_c:
                part[n].mul_(dc[n])
            if n > 0:
                d_children = sent_h[n].view(runs, width, -1)
                torch.bmm(totals[n].view(runs, width, -1), weights[:runs], out=d_children)
                torch.mul(keep[n], dc[n], out=sent_c[n])
                halves.index_copy_(0, sources[n].view(-1), sent[n].view(-1, size))

        d_inputs = take(d_gates.flatten(1), schedule.slots)
        d_weights = torch.bmm(d_inputs.mT, take(below[:, 0].flatten(1), schedule.slots))
        d_leaves = None if context.leaf_slots is None else take(d_states, context.leaf_slots)
        return None, d_inputs, d_weights, d_leaves
