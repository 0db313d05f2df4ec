"""A document as arrays, holding only what its variant may see."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rst_coherence.corpus.document import Document
from rst_coherence.models.paper.plan import LABEL_NUMBERS, Plan
from rst_coherence.trees.tree import Tree

Numbers = NDArray[np.int32]
NONE = -1  # in place of a node or label: all zeros


@dataclass(frozen=True, slots=True)
class Sequences:
    """Sequences end to end. `items[order]` say which vectors they read, each named once."""

    items: Numbers
    order: Numbers
    lengths: Numbers


@dataclass(frozen=True, slots=True)
class Shape:
    """Every node but the root, by height, so that a level can be computed together."""

    children: Numbers  # nodes x 2
    level_ends: Numbers  # the first level is the leaves
    top: Numbers  # the root's two children
    label_sets: Numbers  # each distinct set of `labels`
    label_set_of: Numbers  # for each node

    @property
    def labels(self) -> Numbers:
        """Nodes x labels a cell: the labels that feed each node's cell."""
        return self.label_sets[self.label_set_of]


@dataclass(frozen=True, slots=True)
class Example:
    shape: Shape | None
    edus: Sequences | None
    text: tuple[Sequences, ...]  # for each of ParSeq's levels, which reads the one below it


def make_example(plan: Plan, document: Document, word_numbers: Mapping[str, int]) -> Example:
    """A word that `word_numbers` lacks is NONE: the vector table ends in zeros."""
    flags, text = plan.variant, []
    if flags.parseq:
        text = [
            _sequences([sentence.words for sentence in document.sentences], word_numbers),
            _in_order([len(paragraph) for paragraph in document.paragraphs]),
            _in_order([len(document.paragraphs)]),
        ]
    edus = _sequences(document.edu_words, word_numbers) if flags.edus else None
    return Example(make_shape(plan, document.tree) if flags.tree else None, edus, tuple(text))


def _numbers(values: Iterable[int]) -> Numbers:
    return np.fromiter(values, np.int32)


def _sequences(units: Sequence[Sequence[str]], word_numbers: Mapping[str, int]) -> Sequences:
    words = _numbers(word_numbers.get(word.lower(), NONE) for unit in units for word in unit)
    items, order = np.unique(words, return_inverse=True)
    return Sequences(items, order.astype(np.int32), _numbers(map(len, units)))


def _in_order(lengths: Sequence[int]) -> Sequences:
    items = np.arange(sum(lengths), dtype=np.int32)
    return Sequences(items, items, _numbers(lengths))


def make_shape(plan: Plan, tree: Tree) -> Shape:
    leaves = len(tree.edus)
    pairs = [(NONE, NONE)] * leaves + list(tree.children or [(0, NONE)])
    heights = [0] * leaves
    for left, right in tree.children[:-1]:
        heights.append(1 + max(heights[left], heights[right]))
    # `labels` and `position` end in an entry for NONE.
    labels = np.full(len(pairs), NONE, np.int32)
    if plan.label_count:
        for node, children in zip(tree.nodes, tree.children, strict=True):
            for child, role in zip(children, node.nuclearity, strict=True):
                whole = LABEL_NUMBERS[node.relation, role]
                labels[child] = whole if plan.variant.relations else "NS".index(role)
    order = np.argsort(heights, kind="stable")
    position = np.append(np.argsort(order), NONE).astype(np.int32)
    below = np.array(pairs)[order]
    feeding = order[:, None] if plan.architecture.labels_a_cell == 1 else below
    label_sets, label_set_of = np.unique(labels[feeding], axis=0, return_inverse=True)
    return Shape(
        children=position[below],
        level_ends=np.bincount(heights).cumsum().astype(np.int32),
        top=position[list(pairs[-1])],
        label_sets=label_sets,
        label_set_of=label_set_of.astype(np.int32),
    )
