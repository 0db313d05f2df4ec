"""Telling an .rs3 group's nuclei from its satellites.

Both name the group as their parent. The header should tell them apart, but exporters leave
relations out of it, or declare one type for a relation that they use both ways.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rst_coherence.trees.binarise import Part
from rst_coherence.trees.relations import ALWAYS_MULTINUCLEAR
from rst_coherence.trees.tree import TreeError


@dataclass(frozen=True)
class Header:
    """The names, in lower case, that a file declares with each type."""

    satellite: frozenset[str]
    multinuclear: frozenset[str]

    def is_only_satellite(self, part: Part) -> bool:
        return _name(part) in self.satellite and _name(part) not in self.multinuclear

    def is_only_multinuclear(self, part: Part) -> bool:
        return _name(part) in self.multinuclear and _name(part) not in self.satellite


def _name(part: Part) -> str:
    return part.source_relation.casefold()


def find_nuclei(children: Sequence[Part], is_multinuclear: bool, header: Header) -> list[Part]:
    """Those of a group's children that are inside it. `is_multinuclear` is the group's own type."""
    spans = [child for child in children if not child.relation]
    if spans and not is_multinuclear:
        return spans
    related = sorted((child for child in children if child.relation), key=lambda c: c.start)
    possible = [child for child in related if not header.is_only_satellite(child)]
    if nuclei := _sharing_a_relation(possible, header):
        return spans + nuclei
    if is_multinuclear and not spans and not possible:
        return _sharing_a_relation(related, header)
    declared = [child for child in possible if _name(child) in header.multinuclear]
    if is_multinuclear and len(declared) < 2:
        return spans + possible
    return spans + declared


def _sharing_a_relation(children: Sequence[Part], header: Header) -> list[Part]:
    """A multinuclear relation joins at least two, so a child with another name is a satellite."""
    counts = Counter(map(_name, children))
    sets: dict[str, list[Part]] = defaultdict(list)
    for child in children:
        if counts[_name(child)] > 1:
            sets[_name(child)].append(child)
    if not sets:
        return []
    chosen = _likeliest(sets, header)

    def belongs(child: Part) -> bool:
        cannot_be_satellite = child.relation in (chosen.relation, *ALWAYS_MULTINUCLEAR)
        is_variant = header.is_only_multinuclear(child) and cannot_be_satellite
        return _name(child) == _name(chosen) or is_variant

    return [child for child in children if belongs(child)]


def _likeliest(sets: Mapping[str, Sequence[Part]], header: Header) -> Part:
    """One of the nuclei, where several names are each shared by two children or more."""

    def evidence(name: str) -> tuple[bool, ...]:
        parts = sets[name]
        are_adjacent = sum(p.end - p.start for p in parts) == parts[-1].end - parts[0].start
        return (
            name in header.multinuclear,
            header.is_only_multinuclear(parts[0]),
            are_adjacent,
            parts[0].relation in ALWAYS_MULTINUCLEAR,
        )

    best, *others = sorted(sets, key=evidence, reverse=True)
    for other in others:
        if evidence(other) == evidence(best) and sets[other][0].relation != sets[best][0].relation:
            raise TreeError(
                f"either {best!r} or {other!r} could join its nuclei; in the header, declare "
                'only that one with type="multinuc".'
            )
    return sets[best][0]
