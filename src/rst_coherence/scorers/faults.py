"""The kinds of fault that a sentence can have, and what to do about each."""

from dataclasses import dataclass
from textwrap import shorten

_QUOTED_CHARACTERS = 60
# A trained network's outputs are in this order. {earlier} is the sentence concerned.
_MESSAGES = {
    "contradiction": "This conflicts with {earlier}. Correct one of them, or say what changed.",
    "connective": "A linking word signals the wrong relation. Change it, or leave it out.",
    "reference": "This refers to someone or something that the reader has not met. Name or "
    "introduce it.",
    "repetition": "This repeats {earlier}. Cut it, or add something new.",
    "off_topic": "This leaves the subject. Cut it, move it, or say how it connects.",
    "gap": "This does not follow from what came before. Add the missing step, or reorder.",
    "garbled": "This is hard to make sense of in itself. Rewrite it.",
}
KINDS = tuple(_MESSAGES)
KINDS_WITH_RELATED = tuple(kind for kind in KINDS if "{earlier}" in _MESSAGES[kind])


@dataclass(frozen=True)
class Fault:
    """`related` is the index of the earlier sentence that this one repeats or conflicts with."""

    kind: str
    chance: float
    message: str
    related: int | None = None


def message(kind: str, earlier: str) -> str:
    start = shorten(earlier.removesuffix("."), _QUOTED_CHARACTERS, placeholder="...")
    return _MESSAGES[kind].format(earlier=f'"{start}"')
