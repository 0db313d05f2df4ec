"""A text that remembers, through any edits, where each of its characters was typed."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from rst_coherence.text.lines import Span

Kind = Literal["paragraph", "item", "turn", "heading", "code", "table", "note", "page"]
Edit = tuple[int, int, str]  # start, end and what stands there instead
Region = tuple[Kind, int, int]
_SPACES = re.compile(r"\s\s+|[^\S ]")
SENTENCE_BREAK = "\u2028"  # what marks such as <br> become


@dataclass(frozen=True)
class Traced:
    """`text[i]` stands for `typed[starts[i]:ends[i]]`. `asides` are typed regions, not prose."""

    text: str
    starts: Sequence[int]
    ends: Sequence[int]
    asides: tuple[Region, ...] = ()

    @classmethod
    def of(cls, typed: str) -> "Traced":
        return cls(typed, range(len(typed)), range(1, len(typed) + 1))

    def typed_span(self, start: int, end: int) -> Span:
        return self.starts[start], self.ends[end - 1]

    def part(self, start: int, end: int) -> "Traced":
        return Traced(self.text[start:end], self.starts[start:end], self.ends[start:end])

    def on_one_line(self) -> "Traced":
        return self.sub(_SPACES, " ")

    def followed_by(self, added: str) -> "Traced":
        """What is added stands for nothing that was typed."""
        nowhere = [self.ends[-1]] * len(added)
        return Traced(self.text + added, [*self.starts, *nowhere], [*self.ends, *nowhere])

    def without_additions(self) -> str:
        places = zip(self.text, self.starts, self.ends, strict=True)
        return "".join(letter for letter, start, end in places if start < end or letter.isspace())

    def edited(self, edits: Iterable[Edit]) -> "Traced":
        """The edits are in order, and each replaces at least one character."""
        pieces: list[str] = []
        starts: list[int] = []
        ends: list[int] = []
        done = 0
        for start, end, new in edits:
            pieces += [self.text[done:start], new]
            starts += [*self.starts[done:start], *[self.starts[start]] * len(new)]
            ends += [*self.ends[done:start], *[self.ends[end - 1]] * len(new)]
            done = end
        if not pieces:
            return self
        text = "".join(pieces) + self.text[done:]
        return Traced(text, [*starts, *self.starts[done:]], [*ends, *self.ends[done:]], self.asides)

    def sub(self, pattern: re.Pattern[str], new: str | Callable[[re.Match[str]], str]) -> "Traced":
        found = ((m, new if isinstance(new, str) else new(m)) for m in pattern.finditer(self.text))
        return self.edited((*match.span(), text) for match, text in found if text != match[0])

    def set_aside(self, regions: Iterable[Region]) -> "Traced":
        """A paragraph break takes each region's place."""
        regions = list(regions)
        return self.noting(regions).edited((start, end, "\n\n") for _, start, end in regions)

    def noting(self, regions: Iterable[Region]) -> "Traced":
        typed = [(kind, *self.typed_span(start, end)) for kind, start, end in regions]
        return replace(self, asides=(*self.asides, *typed))


def joined(parts: Sequence[Traced], separator: str) -> Traced:
    starts: list[int] = []
    ends: list[int] = []
    for part in parts:
        gap = ends[-1:] * len(separator)
        starts += [*gap, *part.starts]
        ends += [*gap, *part.ends]
    return Traced(separator.join(part.text for part in parts), starts, ends)
