"""A binary RST tree, held flat so that no operation recurses."""

from dataclasses import dataclass
from functools import cached_property
from importlib import import_module

from rst_coherence.errors import InputError
from rst_coherence.trees.nodes import Edu, Node
from rst_coherence.trees.nodes import Nuclearity as Nuclearity

# CODRA's classes. Models index this tuple, so its order is part of the stored formats.
RELATIONS = (
    "Attribution",
    "Background",
    "Cause",
    "Comparison",
    "Condition",
    "Contrast",
    "Elaboration",
    "Enablement",
    "Evaluation",
    "Explanation",
    "Joint",
    "Manner-Means",
    "Same-Unit",
    "Summary",
    "Temporal",
    "TextualOrganization",
    "Topic-Change",
    "Topic-Comment",
)


class TreeError(InputError):
    """Something that does not hold exactly one valid tree."""

    def at(self, text: str, position: int) -> "TreeError":
        """The same error, with the line and column of `text[position]` in front."""
        line = text.count("\n", 0, position) + 1
        column = position - text.rfind("\n", 0, position)
        return type(self)(f"line {line}, column {column}: {self}")


class UnknownFormatError(TreeError):
    """A file in none of the formats that are read."""


@dataclass(frozen=True)
class Tree:
    """n EDUs and the n - 1 nodes over them, validated and put in post-order (root last)."""

    edus: tuple[Edu, ...]
    nodes: tuple[Node, ...]

    def __post_init__(self) -> None:
        ordered = sorted(self.nodes, key=lambda node: (node.end, -node.start))
        object.__setattr__(self, "edus", tuple(self.edus))
        object.__setattr__(self, "nodes", tuple(ordered))
        if not self.edus:
            raise TreeError("A tree needs at least one EDU.")
        if len(self.nodes) != len(self.edus) - 1:
            raise TreeError(
                f"{len(self.edus)} EDUs need {len(self.edus) - 1} nodes, not {len(self.nodes)}."
            )
        for node in self.nodes:
            if node.relation not in RELATIONS or node.nuclearity not in ("NS", "SN", "NN"):
                raise TreeError(f"Unknown relation {node.relation!r} ({node.nuclearity}).")
        _ = self.children

    @cached_property
    def children(self) -> tuple[tuple[int, int], ...]:
        """Each node's (left, right): i < n is EDU i, and n + k is `nodes[k]`."""
        unattached = {(i, i + 1): i for i in range(len(self.edus))}
        pairs = []
        for index, node in enumerate(self.nodes, len(self.edus)):
            left = unattached.pop((node.start, node.split), None)
            right = unattached.pop((node.split, node.end), None)
            if left is None or right is None:
                raise TreeError(f"The node over EDUs {node.start + 1}-{node.end} lacks a child.")
            unattached[node.start, node.end] = index
            pairs.append((left, right))
        return tuple(pairs)

    @property
    def depth(self) -> int:
        """Edges on the longest path from the root to an EDU."""
        heights = [0] * len(self.edus)
        for left, right in self.children:
            heights.append(1 + max(heights[left], heights[right]))
        return heights[-1]

    def _repr_html_(self) -> str:
        """How a notebook shows a tree."""
        # By name, since cache keys follow imports and no result depends on how trees are drawn.
        return str(import_module("rst_coherence.trees.outline").notebook_html(self))
