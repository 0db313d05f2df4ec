"""A tree as it is drawn down the page: its units in order, with brackets around some runs.

A satellite is bracketed and indented, while its nucleus stays where it is. The nuclei of a
multinuclear relation share one bracket.
"""

from dataclasses import dataclass
from typing import Literal

from rst_coherence.trees.lettering import sureness
from rst_coherence.trees.nodes import Drawable, Nuclearity

Span = tuple[int, int]

# More levels would leave a phone no room for the text. Where a tree has more, the outermost and
# the innermost are drawn, and those between are only labelled.
MAX_LEVELS = 10
_OUTER_LEVELS = 3


@dataclass(frozen=True, slots=True)
class Bracket:
    """Around a satellite after (NS) or before (SN) its nucleus, or around nuclei (NN)."""

    nuclearity: Nuclearity
    relation: str
    units: str  # which it joins, as in "4–6 → 3" or "1 + 2–3"
    is_one_unit: bool = False
    probability: float | None = None  # of the outermost node that it stands for

    @property
    def detail(self) -> str:
        return self.units + ("" if self.probability is None else f" ·{sureness(self.probability)}")


@dataclass(frozen=True, slots=True)
class Stroke:
    """`open` and `close` bound a bracket, and `divide` parts its nuclei.

    `label` stands for a bracket that there is no room to draw.
    """

    kind: Literal["open", "divide", "close", "label"]
    bracket: Bracket


@dataclass(frozen=True, slots=True)
class _Subtree:
    index: int  # as in Tree.children
    level: int
    bracket: Bracket | None = None  # if it is a satellite


def strokes_and_units(tree: Drawable) -> list[Stroke | int]:
    """From top to bottom. A number is that unit's text."""
    count = len(tree.edus)
    spans = [(i, i + 1) for i in range(count)] + [(node.start, node.end) for node in tree.nodes]
    levels_within = _levels_within(tree)
    result: list[Stroke | int] = []
    pending: list[Stroke | _Subtree] = [_Subtree(len(spans) - 1, 0)]
    while pending:
        entry = pending.pop()
        if isinstance(entry, Stroke):
            result.append(entry)
        elif entry.bracket:
            levels = 1 + levels_within[entry.index]
            pending += reversed(_enclose(entry.bracket, [entry.index], entry.level, levels))
        elif entry.index < count:
            result.append(entry.index)
        elif (node := tree.nodes[entry.index - count]).nuclearity == "NN":
            nuclei = _nuclei(tree, entry.index)
            units = _sum_of([spans[index] for index in nuclei])
            bracket = Bracket("NN", node.relation, units, False, node.probability)
            pending += reversed(_enclose(bracket, nuclei, entry.level, levels_within[entry.index]))
        else:
            left, right = tree.children[entry.index - count]
            nucleus, satellite = (left, right) if node.nuclearity == "NS" else (right, left)
            units = f"{_numbers(spans[satellite])} → {_numbers(spans[nucleus])}"
            bracket = Bracket(
                node.nuclearity, node.relation, units, satellite < count, node.probability
            )
            for child in (right, left):
                pending.append(_Subtree(child, entry.level, None if child == nucleus else bracket))
    return result


def _enclose(
    bracket: Bracket, parts: list[int], level: int, levels: int
) -> list[Stroke | _Subtree]:
    """`levels` is how many this bracket and those inside it would take."""
    if level >= _OUTER_LEVELS and level + levels > MAX_LEVELS:
        return [Stroke("label", bracket), *(_Subtree(part, level) for part in parts)]
    enclosed: list[Stroke | _Subtree] = [Stroke("open", bracket), _Subtree(parts[0], level + 1)]
    for part in parts[1:]:
        enclosed += [Stroke("divide", bracket), _Subtree(part, level + 1)]
    return [*enclosed, Stroke("close", bracket)]


def _continues_on_the_right(tree: Drawable, index: int) -> bool:
    """Whether a multinuclear node's right child is more of the same list."""
    count = len(tree.edus)
    right = tree.children[index - count][1]
    if right < count:
        return False
    child = tree.nodes[right - count]
    return child.nuclearity == "NN" and child.relation == tree.nodes[index - count].relation


def _nuclei(tree: Drawable, index: int) -> list[int]:
    nuclei = []
    while _continues_on_the_right(tree, index):
        left, index = tree.children[index - len(tree.edus)]
        nuclei.append(left)
    return [*nuclei, *tree.children[index - len(tree.edus)]]


def _levels_within(tree: Drawable) -> list[int]:
    """How deeply brackets nest in each subtree."""
    levels = [0] * len(tree.edus)
    for node, (left, right) in zip(tree.nodes, tree.children, strict=True):
        if node.nuclearity == "NS":
            levels.append(max(levels[left], 1 + levels[right]))
        elif node.nuclearity == "SN" or _continues_on_the_right(tree, len(levels)):
            levels.append(max(1 + levels[left], levels[right]))
        else:
            levels.append(1 + max(levels[left], levels[right]))
    return levels


def _numbers(span: Span) -> str:
    start, end = span
    return str(end) if end - start == 1 else f"{start + 1}–{end}"


def _sum_of(spans: list[Span]) -> str:
    if len(spans) > 4 and all(end - start == 1 for start, end in spans):
        return f"{_numbers(spans[0])} + {_numbers(spans[1])} + … + {_numbers(spans[-1])}"
    return " + ".join(map(_numbers, spans))
