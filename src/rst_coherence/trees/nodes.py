"""What a tree is made of."""

from dataclasses import dataclass, field
from typing import Literal, Protocol

Nuclearity = Literal["NS", "SN", "NN"]


@dataclass(frozen=True, slots=True)
class Edu:
    """An elementary discourse unit, with its character offsets in the text where known."""

    text: str
    start: int | None = None
    end: int | None = None


@dataclass(frozen=True, slots=True)
class Node:
    """A relation that joins `edus[start:split]` and `edus[split:end]`."""

    start: int
    split: int
    end: int
    nuclearity: Nuclearity
    relation: str
    # The finer name that a file gave the relation, such as GUM's "causal-result".
    source_relation: str | None = field(default=None, compare=False)
    # How likely the built-in parser thinks it that the span, nuclearity and relation are all right.
    probability: float | None = field(default=None, compare=False)


class Drawable(Protocol):
    """A `Tree`, to the drawing that it shows itself with in a notebook."""

    @property
    def edus(self) -> tuple[Edu, ...]: ...
    @property
    def nodes(self) -> tuple[Node, ...]: ...
    @property
    def children(self) -> tuple[tuple[int, int], ...]: ...
