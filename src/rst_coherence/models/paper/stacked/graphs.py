"""Trees and sequences in one form: items in levels, each reading items of earlier levels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rst_coherence.models.paper.examples import NONE, Example, Sequences, Shape
from rst_coherence.models.paper.plan import PARSEQ_LEVELS, Plan

Integers = NDArray[np.integer[Any]]


@dataclass(frozen=True, slots=True)
class Graph:
    """One document, as one recurrent layer sees it."""

    levels: Integers  # for each item
    children: Integers  # items x children per cell: the items whose states it reads, or NONE
    features: Integers  # items x any number: its word, or the labels that feed it
    outputs: Integers  # the items whose states the layer returns, or NONE


def make_graphs(plan: Plan, examples: Sequence[Example]) -> dict[str, list[list[Graph]]]:
    """For each recurrent layer, directions x documents."""
    graphs = {}
    if plan.variant.tree:
        graphs["tree"] = [[_tree(example.shape) for example in examples if example.shape]]
    if plan.variant.edus:
        graphs["tree.edus"] = _texts([example.edus for example in examples if example.edus], 1)
    for at, level in enumerate(PARSEQ_LEVELS if plan.variant.parseq else ()):
        texts = [example.text[at] for example in examples]
        graphs[f"parseq.{level}"] = _texts(texts, plan.architecture.directions)
    return graphs


def _tree(shape: Shape) -> Graph:
    widths = np.diff(shape.level_ends, prepend=0)
    levels = np.repeat(np.arange(len(widths)), widths)
    return Graph(levels, shape.children, shape.labels, shape.top)


def _texts(texts: Sequence[Sequences], directions: int) -> list[list[Graph]]:
    # As many lanes as a typical document fills in the time that its longest sequence takes.
    filled = [text.lengths.sum() / text.lengths.max(initial=1) for text in texts]
    lanes = max(1, math.ceil(np.median(filled)))
    return [
        [_chains(text, lanes, reverse) for text in texts] for reverse in (False, True)[:directions]
    ]


def _chains(text: Sequences, lanes: int, reverse: bool) -> Graph:
    """Each item reads the one before it. An empty sequence's output is NONE."""
    lengths = text.lengths
    items, starts = np.arange(lengths.sum()), lengths.cumsum() - lengths
    lasts = starts + lengths - 1
    if reverse:
        positions, previous, outputs = np.repeat(lasts, lengths) - items, items + 1, starts
    else:
        positions, previous, outputs = items - np.repeat(starts, lengths), items - 1, lasts
    return Graph(
        levels=np.repeat(_first_levels(lengths.tolist(), lanes), lengths) + positions,
        children=np.where(positions > 0, previous, NONE)[:, None],
        features=text.items[text.order][:, None],
        outputs=np.where(lengths > 0, outputs, NONE),
    )


def _first_levels(lengths: list[int], lanes: int) -> Integers:
    """Sequences queue in lanes, so that a document with many does not widen the whole stack."""
    firsts, ends = np.zeros(len(lengths), np.int64), [0] * lanes
    for sequence in sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True):
        lane = ends.index(min(ends))
        firsts[sequence] = ends[lane]
        ends[lane] += lengths[sequence]
    return firsts
