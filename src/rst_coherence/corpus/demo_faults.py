"""How the demonstration's passages are damaged. Class 3 is a passage as written.

Every replacement has as many words as what it replaces, so that their number gives nothing away.
"""

import random
import re
from collections.abc import Callable, Mapping, Sequence

Donors = Callable[[int], Sequence[str]]  # other addresses' sentences with this many words
Damage = Callable[[list[str], int, Donors, random.Random], list[str]]

_REPLACED_SHARE, _LINKED_SHARE = 0.7, 0.7
_CLAUSE_WORDS = range(4, 10)
_PLAIN_CLAUSE = re.compile(r"(?!(?:And|But|Yet|So|Or)\b)[\w' -]+\.")
_ENDINGS, _ENDING_SHARE = {1: ", but only if", 2: ", and so forth"}, 0.3
_FALSE_LINKS = ("although", "if", "because", "unless", "while")


def _shuffled(original: list[str], label: int, rng: random.Random) -> list[str]:
    sentences = list(original)
    while label < 3 and sentences == original:
        rng.shuffle(sentences)
    return sentences


def _order_faults(original: list[str], label: int, donors: Donors, rng: random.Random) -> list[str]:
    """Class 2 is shuffled, and class 1 also has most of its sentences replaced."""
    sentences = _shuffled(original, label, rng)
    if label == 1:
        for index in rng.sample(range(len(sentences)), round(len(sentences) * _REPLACED_SHARE)):
            same_length = donors(len(sentences[index].split()))
            sentences[index] = rng.choice(same_length or [sentences[index]])
    return sentences


def _link_faults(original: list[str], label: int, donors: Donors, rng: random.Random) -> list[str]:
    """Both are shuffled, and some of their sentences become strings of unrelated clauses.

    Class 2 rambles: "A, and B, and so forth." Class 1 claims a logic that is not there, and breaks
    off: "Although A, B, but only if."
    """
    sentences = _shuffled(original, label, rng)
    if label < 3:
        for index in rng.sample(range(len(sentences)), round(len(sentences) * _LINKED_SHARE)):
            ending = _ENDINGS[label] if rng.random() < _ENDING_SHARE else ""
            sizes = _clause_sizes(len(sentences[index].split()) - len(ending.split()[1:]), rng)
            choices = [[s for s in donors(size) if _PLAIN_CLAUSE.fullmatch(s)] for size in sizes]
            if all(choices):
                linked = _linked([rng.choice(among) for among in choices], label, rng)
                sentences[index] = f"{linked}{ending}."
    return sentences


def _clause_sizes(words: int, rng: random.Random) -> list[int]:
    """With one linking word between each two, they come to `words`."""
    sizes = []
    while words > _CLAUSE_WORDS[-1]:
        sizes.append(rng.choice([n for n in _CLAUSE_WORDS if words - n - 1 >= _CLAUSE_WORDS[0]]))
        words -= sizes[-1] + 1
    return [*sizes, words]


def _linked(sentences: list[str], label: int, rng: random.Random) -> str:
    clauses = [s[:-1] if s.startswith(("I ", "I'")) else s[0].lower() + s[1:-1] for s in sentences]
    if label == 2:
        text = ", and ".join(clauses)
    else:
        conditions = [f"{rng.choice(_FALSE_LINKS)} {clause}" for clause in clauses[:-1]]
        text = ", ".join([*conditions, clauses[-1]])
    return f"{text[0].upper()}{text[1:]}"


DAMAGES: Mapping[str, Damage] = {"links": _link_faults, "order": _order_faults}
