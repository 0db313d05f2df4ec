"""RST dependencies (.rsd), as GUM publishes them: one unit per line, each naming its head."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from heapq import merge

from rst_coherence.trees.binarise import Part, binarise
from rst_coherence.trees.headlines import join_headlines
from rst_coherence.trees.relations import ALWAYS_MULTINUCLEAR, relation_class
from rst_coherence.trees.tree import Edu, Node, Tree, TreeError

_COLUMNS_READ = 8
_NO_HEAD = "0"


@dataclass(frozen=True)
class _Unit:
    line: int
    id: str
    text: str
    height: int  # among the dependents of one head, the lowest attaches first
    head: str
    name: str
    relation: str

    @property
    def is_nucleus(self) -> bool:
        if self.name.endswith(("_m", "_r")):
            return self.name.endswith("_m")
        return self.relation in ALWAYS_MULTINUCLEAR


@dataclass(frozen=True)
class _Step:
    """What joins a head at once: a satellite, or the other nuclei of one relation."""

    height: int
    parts: list[Part]


def read_rsd(text: str, relations: Mapping[str, str] | None = None, source: str = "rsd") -> Tree:
    """`source` names the file in warnings."""
    units = [
        _read_unit(number, line, relations)
        for number, line in enumerate(text.split("\n"), 1)
        if line.strip() and not line.startswith("#")
    ]
    if not units:
        raise TreeError("there is no unit, so no tree.")
    order, dependents = _bottom_up(units)
    spans = {unit.id: (index, index + 1) for index, unit in enumerate(units)}
    nodes: list[Node] = []
    for unit in order:
        start, end = spans[unit.id]
        for step in _steps(start, dependents[unit.id], spans):
            parts = [Part(start, end, True), *step.parts]
            try:
                nodes += binarise(parts)
            except TreeError as error:
                raise TreeError(f"line {unit.line}: dependencies cross here; {error}") from None
            start, end = min(p.start for p in parts), max(p.end for p in parts)
        spans[unit.id] = start, end
    nodes += join_headlines({top.id: spans[top.id] for top in dependents[_NO_HEAD]}, source)
    return Tree(tuple(Edu(unit.text) for unit in units), tuple(nodes))


def _read_unit(number: int, line: str, relations: Mapping[str, str] | None) -> _Unit:
    columns = [" ".join(column.split()) for column in line.split("\t")]
    if len(columns) < _COLUMNS_READ:
        raise TreeError(
            f"line {number}: an .rsd line needs {_COLUMNS_READ} or more columns separated by tabs, "
            f"and this has {len(columns)}."
        )
    unit_id, text, height, _, _, _, head, name = columns[:_COLUMNS_READ]
    try:
        relation = "" if head == _NO_HEAD else relation_class(name, relations)
    except TreeError as error:
        raise type(error)(f"line {number}: {error}") from None
    has_height = height.isdecimal() and len(height) < 10
    return _Unit(number, unit_id, text, int(height) if has_height else 0, head, name, relation)


def _bottom_up(units: Sequence[_Unit]) -> tuple[list[_Unit], dict[str, list[_Unit]]]:
    ids = {_NO_HEAD}
    for unit in units:
        if unit.id in ids:
            raise TreeError(f"line {unit.line}: id {unit.id} is taken; number the units from 1.")
        ids.add(unit.id)
    dependents: dict[str, list[_Unit]] = defaultdict(list)
    for unit in units:
        if unit.head not in ids:
            raise TreeError(f"line {unit.line}: its head, {unit.head}, is missing.")
        dependents[unit.head].append(unit)
    order = list(dependents[_NO_HEAD])
    for unit in order:  # grows as it goes
        order += dependents[unit.id]
    if len(order) < len(units):
        raise TreeError("some units are their own ancestors.")
    return order[::-1], dependents


def _steps(
    head: int, dependents: Sequence[_Unit], spans: Mapping[str, tuple[int, int]]
) -> list[_Step]:
    """Outwards from the head: the lower side first, and the right if they are level."""
    left = _one_side([unit for unit in reversed(dependents) if spans[unit.id][0] < head], spans)
    right = _one_side([unit for unit in dependents if spans[unit.id][0] > head], spans)
    return list(merge(right, left, key=lambda step: step.height))


def _one_side(nearest_first: Sequence[_Unit], spans: Mapping[str, tuple[int, int]]) -> list[_Step]:
    steps: list[_Step] = []
    previous = None
    for unit in nearest_first:
        part = Part(*spans[unit.id], unit.is_nucleus, unit.relation, unit.name)
        if unit.is_nucleus and (unit.name, unit.height) == previous:
            steps[-1].parts.append(part)
        else:
            steps.append(_Step(unit.height, [part]))
        previous = unit.name, unit.height
    return steps
