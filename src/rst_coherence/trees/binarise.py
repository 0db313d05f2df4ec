"""Turning a node with any number of nuclei and satellites into binary nodes."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from rst_coherence.trees.tree import Node, Nuclearity, TreeError


@dataclass(frozen=True, slots=True)
class Part:
    """A child over `edus[start:end]`. `relation` is its class, or "" for a plain span."""

    start: int
    end: int
    is_nucleus: bool
    relation: str = ""
    source_relation: str = ""


def binarise(parts: Sequence[Part]) -> list[Node]:
    """Nuclei branch to the right. Satellites attach nearest first, those on the right first."""
    ordered = sorted(parts, key=lambda part: part.start)
    for left, right in pairwise(ordered):
        if left.end != right.start:
            raise TreeError(f"EDUs {left.end} and {right.start + 1} are joined but not adjacent.")
    if len(ordered) == 1:
        return []
    nuclei = [part for part in ordered if part.is_nucleus]
    if not nuclei:
        raise TreeError("a node has satellites and no nucleus.")
    nodes: list[Node] = []

    def join(start: int, split: int, end: int, nuclearity: Nuclearity, *sources: Part) -> None:
        named = next((part for part in sources if part.relation), None)
        if named is None:
            raise TreeError(f"no relation joins EDUs {split} and {split + 1}.")
        nodes.append(Node(start, split, end, nuclearity, named.relation, named.source_relation))

    # A satellite between two nuclei goes with the one before it.
    reach = {nucleus.start: nucleus.end for nucleus in nuclei}
    owner = nuclei[0]
    for part in ordered:
        if part.is_nucleus:
            owner = part
        elif nuclei[0].start < part.start < nuclei[-1].start:
            join(owner.start, part.start, part.end, "NS", part, owner)
            reach[owner.start] = part.end
    start, end = nuclei[0].start, nuclei[-1].end
    for nucleus in nuclei[:-1]:
        join(nucleus.start, reach[nucleus.start], end, "NN", nucleus, nuclei[-1])
    for part in ordered:
        if part.start >= end:
            join(start, part.start, part.end, "NS", part, nuclei[0])
    for part in reversed(ordered):
        if part.end <= start:
            join(part.start, part.end, ordered[-1].end, "SN", part, nuclei[0])
    return nodes
