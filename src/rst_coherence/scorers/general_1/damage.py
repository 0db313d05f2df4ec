"""Constructed faults in a passage, with a label for each sentence."""

import random
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from rst_coherence.scorers.general_1.prose import Library, Passage

UNKNOWN = -1.0
_NEARBY = 12  # sentences
_MAX_WORDS = 60
_SWAPS = [
    group.split()
    for group in (
        "he she they it we",
        "his her their its our",
        "but so because although unless",
        "however therefore instead finally",
        "before after",
        "more less",
        "always never",
    )
]
_AUXILIARY = re.compile(r"\b(?:is|was|were|are|could|would|did|does|has|had)\b(?! not)")


@dataclass(frozen=True)
class Line:
    """A sentence, and its number in the source document if it is from there."""

    text: str
    number: int | None
    foreign: bool = False
    repeat: bool = False
    garbled: bool = False


def as_written(passage: Passage) -> list[Line]:
    return [Line(passage.source.sentences[n], n) for n in range(passage.start, passage.end)]


def fault_labels(lines: list[Line], passage: Passage) -> list[list[float]]:
    """For each line, FAULTS as 0, 1 or UNKNOWN."""
    labels = []
    for at, line in enumerate(lines):
        if at:
            previous = lines[at - 1].number
            is_break = float(previous is None or line.number != previous + 1)
        elif line.number == 0:
            is_break = 0.0
        elif line.number in passage.source.openings or line.number in (None, passage.start):
            is_break = UNKNOWN  # it may or may not lean on what came before
        else:
            is_break = 1.0
        labels.append([float(line.foreign), is_break, float(line.repeat), float(line.garbled)])
    return labels


def damaged(passage: Passage, library: Library, rng: random.Random) -> list[Line]:
    original = [line.text for line in as_written(passage)]
    while True:
        damage = rng.choices(list(_DAMAGES), list(_DAMAGES.values()))[0]
        lines = damage(as_written(passage), passage, library, rng)
        if [line.text for line in lines] != original:
            return lines


def _shuffled(lines: list[Line], _: Passage, __: Library, rng: random.Random) -> list[Line]:
    return rng.sample(lines, len(lines))


def _blocks(lines: list[Line], _: Passage, __: Library, rng: random.Random) -> list[Line]:
    start, middle, end = sorted(rng.sample(range(len(lines) + 1), 3))
    return lines[:start] + lines[middle:end] + lines[start:middle] + lines[end:]


def _scattered(lines: list[Line], passage: Passage, _: Library, rng: random.Random) -> list[Line]:
    """As a poor extractive summary is."""
    sentences = passage.source.sentences
    near = range(max(0, passage.start - 2), min(len(sentences), passage.end + _NEARBY))
    numbers = rng.sample(near, len(lines))
    if rng.random() < 0.6:
        numbers.sort()
    if rng.random() < 0.4 and passage.start not in numbers:
        numbers[0] = passage.start
    return [Line(_clipped(sentences[number]), number) for number in numbers]


def _beheaded(lines: list[Line], passage: Passage, _: Library, rng: random.Random) -> list[Line]:
    """Without the sentences that introduce what the rest refers to."""
    start = passage.start + rng.choice([1, 1, 2])
    if passage.start not in passage.source.openings or start in passage.source.openings:
        return lines
    rest = passage.source.sentences[start : start + len(lines)]
    return [Line(_clipped(text), n) for n, text in enumerate(rest, start)] or lines


def _intruded(
    lines: list[Line], passage: Passage, library: Library, rng: random.Random
) -> list[Line]:
    kind = rng.random()
    source = passage.source
    if kind > 0.35:
        source = library.document(rng, source.genre if kind < 0.8 else None)
    number = rng.randrange(len(source.sentences))
    if source is passage.source and passage.start - 4 < number < passage.end + 3:
        return lines
    intruder = Line(_clipped(source.sentences[number]), None, foreign=True)
    at = rng.randrange(len(lines) + 1)
    replaced = 1 if len(lines) > 2 and rng.random() < 0.5 else 0
    return [*lines[:at], intruder, *lines[at + replaced :]]


def _repeated(lines: list[Line], _: Passage, __: Library, rng: random.Random) -> list[Line]:
    first = rng.randrange(len(lines))
    words = lines[first].text.split()
    if len(words) > 9 and rng.random() < 0.5:  # a clause of it, under another sentence's start
        opening = rng.choice(lines).text.split()[: rng.randint(1, 4)]
        words = opening + words[rng.randint(2, len(words) // 3) :]
    at = rng.randint(first + 1, len(lines))
    replaced = 1 if rng.random() < 0.4 else 0
    return [*lines[:at], Line(" ".join(words), None, repeat=True), *lines[at + replaced :]]


def _spliced(lines: list[Line], passage: Passage, _: Library, rng: random.Random) -> list[Line]:
    """One sentence ends as another does, stops short, or starts late."""
    at = rng.randrange(len(lines))
    words = lines[at].text.split()
    near = passage.source.sentences[max(0, passage.start - 3) : passage.end + _NEARBY]
    other = _clipped(rng.choice(near)).split()
    if len(words) < 6 or len(other) < 4:
        return lines
    cut, kind = rng.randint(2, len(words) - 3), rng.random()
    if kind < 0.7:
        text = " ".join(words[:cut] + other[rng.randint(1, len(other) - 2) :])
    elif kind < 0.85:
        text = " ".join(words[:cut]).rstrip(",;:") + "."
    else:
        text = " ".join([words[cut].capitalize(), *words[cut + 1 :]])
    return _garbled(lines, at, text)


def _reworded(lines: list[Line], _: Passage, __: Library, rng: random.Random) -> list[Line]:
    """Pronouns, connectives and long words are swapped, or a claim is denied."""
    at = rng.randrange(1, len(lines))
    others = [word for line in lines for word in line.text.split()[1:] if _is_long(word)]
    words, changes = lines[at].text.split(), 0
    for index in rng.sample(range(len(words)), len(words)):
        word = words[index]
        group = next((group for group in _SWAPS if word.lower() in group), None)
        if group:
            words[index] = rng.choice(group) if index else rng.choice(group).capitalize()
        elif index and _is_long(word):
            words[index] = rng.choice([w for w in others if w[-1:] == word[-1:]] or others)
        elif _AUXILIARY.fullmatch(word) and rng.random() < 0.3:
            words[index] += " not"
        changes += words[index] != word
        if changes == 3:
            break
    return _garbled(lines, at, " ".join(words)) if changes > 1 else lines


def _garbled(lines: list[Line], at: int, text: str) -> list[Line]:
    return [*lines[:at], replace(lines[at], text=text, garbled=True), *lines[at + 1 :]]


def _is_long(word: str) -> bool:
    return word.isalpha() and len(word) > 4


def _clipped(sentence: str) -> str:
    return " ".join(sentence.split()[:_MAX_WORDS])


_DAMAGES: dict[Callable[[list[Line], Passage, Library, random.Random], list[Line]], int] = {
    _shuffled: 20,
    _blocks: 9,
    _scattered: 20,
    _beheaded: 10,
    _intruded: 24,
    _repeated: 9,
    _spliced: 9,
    _reworded: 7,
}
