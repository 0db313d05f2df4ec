"""Sentences as one sequence of word pieces, in which each sentence sees only earlier ones.

A reader stumbles over a sentence given what came before it, so that is all the network is shown.
Alternatives to a sentence can then share one reading of their context, which makes them cheap to
train on.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import torch
from torch import Tensor

Pieces = Sequence[int]


@dataclass(frozen=True)
class Layout:
    """The text's sentences come first, and then the alternatives."""

    pieces: list[int]
    lengths: list[int]  # of each sentence, in pieces
    positions: Tensor  # of each piece
    precedes: Tensor  # sentences x sentences: whether the column's comes before the row's

    @property
    def owners(self) -> Tensor:
        """Each piece's sentence."""
        return torch.repeat_interleave(torch.tensor(self.lengths))

    @property
    def sees(self) -> Tensor:
        """Pieces x pieces."""
        owners = self.owners
        return self.precedes[owners][:, owners] | (owners[:, None] == owners)


def lay_out(
    sentences: Sequence[Pieces],
    markers: Pieces,
    alternatives: Sequence[tuple[int, Pieces]] = (),
) -> Layout:
    """`markers` open the text and close a sentence. An alternative is a place and its pieces."""
    opening, closing = markers
    placed = [*enumerate(sentences), *alternatives]
    marked = [[*([] if at else [opening]), *pieces, closing] for at, pieces in placed]
    starts = [0, *accumulate(map(len, marked))]
    positions = [
        starts[at] + offset
        for (at, _), pieces in zip(placed, marked, strict=True)
        for offset in range(len(pieces))
    ]
    places = torch.tensor([at for at, _ in placed])
    return Layout(
        pieces=[piece for pieces in marked for piece in pieces],
        lengths=[len(pieces) for pieces in marked],
        positions=torch.tensor(positions),
        precedes=torch.arange(len(placed)) < places[:, None],
    )
