"""Edited prose, and labelled texts constructed from it."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pydantic import BaseModel

from rst_coherence.errors import InputError
from rst_coherence.scorers.general_2.training.labelled import (
    WORSE,
    Edit,
    LabelledText,
    Mark,
    is_json_lines,
    read_records,
)
from rst_coherence.storage.files import read_text
from rst_coherence.text.structure import sentence_spans

_SENTENCE_WORDS = range(2, 56)
_SIZES = (3, 4, 4, 5, 5, 6, 7, 8, 10, 13)  # of passages, in sentences
_MAX_WORDS = 260
# Ratings as the labelling model gives such texts on average. They are guesses, so count for less.
_SOUND_RATING, _JUMP_RATING, _HEAP_RATING, _RATING_WEIGHT = 92, 42, 10, 0.4
_LINKS = (
    ("However,", "Nevertheless,", "Instead,", "On the other hand,", "Even so,", "In contrast,"),
    ("Therefore,", "As a result,", "Thus,", "Consequently,", "Hence,"),
    ("For example,", "For instance,", "In other words,"),
    ("In addition,", "Moreover,", "Similarly,", "Furthermore,", "Likewise,"),
)
_ENDS_AS_PROSE = re.compile(r"[.!?][\"')\u201d\u2019 ]*$")


class _Record(BaseModel):
    text: str
    genre: str = ""


@dataclass(frozen=True)
class Prose:
    genre: str
    text: str

    @cached_property
    def paragraphs(self) -> list[list[str]]:
        """Without headings."""
        found = [[self.text[a:b] for a, b in spans] for spans in sentence_spans(self.text)]
        return [sentences for sentences in found if _ENDS_AS_PROSE.search(sentences[-1])]

    def sentences_from(self, paragraph: int) -> list[str]:
        return [sentence for sentences in self.paragraphs[paragraph:] for sentence in sentences]


def read_prose(folder: Path) -> Iterator[Prose]:
    """From .txt files, whose folder is their genre, and JSON Lines with `text` and `genre`."""
    for path in sorted(folder.rglob("*")):
        if path.suffix == ".txt":
            yield Prose(path.parent.name, read_text(path))
        elif is_json_lines(path):
            yield from (Prose(r.genre or path.name, r.text) for r in read_records(path, _Record))


class Library:
    """Draws passages so that small genres are not drowned by large ones."""

    def __init__(self, documents: Sequence[Prose]) -> None:
        if len(documents) < 2:
            raise InputError("The prose needs two documents or more, as .txt or .jsonl files.")
        self._by_genre: dict[str, list[Prose]] = defaultdict(list)
        for document in documents:
            self._by_genre[document.genre].append(document)
        self._shares = [min(len(genre), 300) ** 0.5 for genre in self._by_genre.values()]

    def constructed(self, rng: random.Random) -> LabelledText:
        make = rng.choices([self._with_edits, self._with_jump, self._heap], [75, 21, 4])[0]
        return make(rng)

    def _with_edits(self, rng: random.Random) -> LabelledText:
        size = rng.choice(_SIZES)
        source, run = self._run(rng, size)
        sentences, places = run[:size], range(1, size)
        later = [s for s in run[size : size + 6] if len(s.split()) in _SENTENCE_WORDS]
        stranger = self._run(rng, 3, unlike=source)[1][rng.randrange(3)]
        edits = [Edit(at=rng.choice(places), kind="off_topic", sentence=stranger)]
        for at in rng.sample(range(size), 3):
            if ahead := [*sentences[at + 2 :], *later[1:]]:
                edits.append(Edit(at=at, kind=WORSE, sentence=rng.choice(ahead)))
        if rng.random() < 0.35:
            first, at = sorted(rng.sample(range(size), 2))
            edits.append(Edit(at=at, kind="repetition", related=first, sentence=sentences[first]))
        for at in places:
            if swapped := _with_another_link(sentences[at], rng):
                edits.append(Edit(at=at, kind="connective", sentence=swapped))
        return LabelledText(
            sentences=sentences, edits=edits, rating=_SOUND_RATING, weight=_RATING_WEIGHT
        )

    def _with_jump(self, rng: random.Random) -> LabelledText:
        """Only the sentence that jumps is at fault, and not those that carry on from it."""
        before, after = rng.randint(2, 7), rng.randint(2, 3)
        source, first = self._run(rng, before)
        return LabelledText(
            sentences=first[:before] + self._run(rng, after, unlike=source)[1][:after],
            faults=[Mark(at=before, kind="off_topic")],
            rating=_JUMP_RATING,
            weight=_RATING_WEIGHT,
        )

    def _heap(self, rng: random.Random) -> LabelledText:
        sentences = [self._run(rng, 1)[1][0] for _ in range(rng.randint(3, 6))]
        faults = [Mark(at=at, kind="off_topic") for at in range(1, len(sentences))]
        return LabelledText(
            sentences=sentences, faults=faults, rating=_HEAP_RATING, weight=_RATING_WEIGHT
        )

    def _run(
        self, rng: random.Random, size: int, unlike: Prose | None = None
    ) -> tuple[Prose, list[str]]:
        """A document from a paragraph on, where the first `size` sentences are ordinary ones."""
        for _ in range(1000):
            genre = rng.choices(list(self._by_genre), self._shares)[0]
            if unlike and rng.random() < 0.7:  # or its style would give it away
                genre = unlike.genre
            source = rng.choice(self._by_genre[genre])
            if source is unlike or not source.paragraphs:
                continue
            start = 0 if rng.random() < 0.45 else rng.randrange(len(source.paragraphs))
            run = source.sentences_from(start)
            words = [len(sentence.split()) for sentence in run[:size]]
            is_ordinary = all(count in _SENTENCE_WORDS for count in words)
            if len(run) >= size and sum(words) <= _MAX_WORDS and is_ordinary:
                return source, run
        raise InputError(f"The prose needs documents of {max(_SIZES)} ordinary sentences or more.")


def _with_another_link(sentence: str, rng: random.Random) -> str | None:
    for group in _LINKS:
        for link in group:
            if sentence.startswith(link):
                other = rng.choice([other for other in _LINKS[:3] if other is not group])
                return rng.choice(other) + sentence.removeprefix(link)
    return None
