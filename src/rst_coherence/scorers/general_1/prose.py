"""Edited prose as lists of sentences, and passages drawn from it."""

import json
import lzma
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from rst_coherence.errors import InputError
from rst_coherence.scorers.general_1.spelling import Speller
from rst_coherence.storage.cache import fingerprint
from rst_coherence.storage.files import read_text
from rst_coherence.text.structure import sentence_spans

_SENTENCE_WORDS = range(2, 61)
_MIN_SENTENCES = 8
_SIZES = {2: 5, 3: 25, 4: 25, 5: 15, 6: 10, 8: 10, 11: 7, 15: 3}  # sentences: percent of passages
_MAX_WORDS = 270
_GENRE_WORDS = 150_000  # more than this does not make a genre likelier
_HELD_OUT = 20  # one document in this many


@dataclass(frozen=True)
class Prose:
    """`openings` are the sentences that begin a paragraph."""

    genre: str
    sentences: list[str]
    openings: list[int]
    is_held_out: bool


@dataclass(frozen=True)
class Passage:
    source: Prose
    start: int
    end: int


def read_prose(folder: Path, spell: Speller) -> list[Prose]:
    """From .txt files, whose folder is their genre, and JSON Lines with `text` and `genre`."""
    documents = []
    for genre, text in _texts(folder):
        sentences: list[str] = []
        openings = []
        for spans in sentence_spans(text):
            paragraph = [text[start:end] for start, end in spans]
            if paragraph[-1].rstrip(" \"')\u201d\u2019").endswith((".", "!", "?")):  # no heading
                openings.append(len(sentences))
                sentences += spell(paragraph)
        if len(sentences) >= _MIN_SENTENCES:
            is_held_out = int(fingerprint(text), 16) % _HELD_OUT == 0
            documents.append(Prose(genre, sentences, openings, is_held_out))
    if len(documents) < 2:
        raise InputError(
            f"{folder} needs .txt or .jsonl documents of {_MIN_SENTENCES} sentences or more."
        )
    return documents


def _texts(folder: Path) -> Iterator[tuple[str, str]]:
    for path in sorted(folder.rglob("*")):
        if path.suffix == ".txt":
            yield path.parent.name, read_text(path)
        elif path.name.endswith((".jsonl", ".jsonl.xz")):
            with lzma.open(path) if path.suffix == ".xz" else path.open("rb") as lines:
                for number, line in enumerate(lines, 1):
                    try:
                        record = json.loads(line)
                        yield str(record.get("genre", path.name)), str(record["text"])
                    except (ValueError, KeyError, AttributeError):
                        raise InputError(
                            f"{path}, line {number}: expected a JSON object with a text."
                        ) from None


class Library:
    """Draws passages so that small genres are not drowned by large ones."""

    def __init__(self, documents: Sequence[Prose]) -> None:
        self._by_genre: dict[str, list[Prose]] = defaultdict(list)
        for document in documents:
            self._by_genre[document.genre].append(document)
        self._shares = [
            min(sum(len(s.split()) for d in genre for s in d.sentences), _GENRE_WORDS) ** 0.5
            for genre in self._by_genre.values()
        ]

    def document(self, rng: random.Random, genre: str | None = None) -> Prose:
        chosen = self._by_genre[genre or rng.choices(list(self._by_genre), self._shares)[0]]
        return rng.choices(chosen, [len(document.sentences) for document in chosen])[0]

    def passage(self, rng: random.Random) -> Passage:
        for _ in range(10_000):
            source = self.document(rng)
            if rng.random() < 0.15:
                source, start = rng.choice(self._by_genre[source.genre]), 0
            elif len(source.openings) > len(source.sentences) / 12:
                start = rng.choice(source.openings)
            else:  # its paragraph breaks were lost
                start = rng.randrange(len(source.sentences))
            end = start + rng.choices(list(_SIZES), list(_SIZES.values()))[0]
            words = [len(sentence.split()) for sentence in source.sentences[start:end]]
            fits = end <= len(source.sentences) and sum(words) <= _MAX_WORDS
            if fits and all(count in _SENTENCE_WORDS for count in words):
                return Passage(source, start, end)
        raise InputError("The prose has too few runs of ordinary sentences to train on.")
