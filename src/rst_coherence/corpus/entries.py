"""A rated text as read from a user's file, and the cell values that make one."""

import math
from dataclasses import dataclass, field

from rst_coherence.corpus.rows import fold
from rst_coherence.errors import InputError

_LABEL_WORDS = {
    **dict.fromkeys(("low", "incoherent"), 1),
    **dict.fromkeys(("medium", "mid", "neutral"), 2),
    **dict.fromkeys(("high", "coherent"), 3),
}
SPLIT_WORDS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("dev", "development", "val", "valid", "validation"), "dev"),
    **dict.fromkeys(("test", "testing"), "test"),
}
_PROBLEMS_SHOWN = 15


@dataclass(slots=True)
class Entry:
    """`place` is the file and row, for messages."""

    place: str
    text: str
    id: str = ""
    domain: str = "all"
    split: str = "test"
    label: int = 0
    score: float | None = None
    group: str | None = None
    system: str | None = None
    ratings: list[float] = field(default_factory=list)  # each rater's
    others: dict[str, float] = field(default_factory=dict)  # other systems' scores

    @property
    def rating(self) -> float:
        return self.label if self.score is None else self.score


class Problems:
    """Gathers faults, so that a user can mend them all in one go."""

    def __init__(self) -> None:
        self.messages: list[str] = []

    def add(self, place: str, message: str) -> None:
        self.messages.append(f"{place}: {message}")

    def summary(self) -> list[str]:
        more = len(self.messages) - _PROBLEMS_SHOWN
        return self.messages[:_PROBLEMS_SHOWN] + ([f"... and {more:,} more."] if more > 0 else [])

    def raise_any(self) -> None:
        if self.messages:
            raise InputError("\n".join(self.summary()))


def parse_number(cell: str) -> float | None:
    """A rating, written with a decimal point or comma."""
    try:
        number = float(cell.replace(",", ".").replace("_", " ").replace("\u2212", "-"))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def parse_label(cell: str) -> int | None:
    number = parse_number(cell)
    return int(number) if number and number in (1, 2, 3) else _LABEL_WORDS.get(fold(cell))
