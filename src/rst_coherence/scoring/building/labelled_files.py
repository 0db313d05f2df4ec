"""The files that a scorer is trained or measured on: labelled texts, or tables of rated ones."""

from pathlib import Path

from pydantic import BaseModel

from rst_coherence.corpus.entries import Entry
from rst_coherence.errors import InputError
from rst_coherence.evaluation.rated_table import read_rated
from rst_coherence.evaluation.source import Source
from rst_coherence.scorers.general_2.training.labelled import (
    LabelledText,
    is_json_lines,
    read_records,
)
from rst_coherence.text.blocks import read_prose

_LOWEST, _HIGHEST = 30, 98  # where a table's ratings are put, near the labels of like texts


class _AnyRecord(BaseModel):
    sentences: object = None


def is_labelled(path: Path) -> bool:
    """A table can be JSON Lines too."""
    first = next(read_records(path, _AnyRecord), None) if is_json_lines(path) else None
    return first is not None and first.sentences is not None


def read_labelled(path: Path) -> list[LabelledText]:
    if is_labelled(path):
        return list(read_records(path, LabelledText))
    entries = read_table(path)
    low, high = min(entry.rating for entry in entries), max(entry.rating for entry in entries)
    return [
        LabelledText(
            sentences=sentences,
            rating=_LOWEST + (_HIGHEST - _LOWEST) * (entry.rating - low) / (high - low),
        )
        for entry in entries
        if (sentences := [sentence.words for sentence in read_prose(entry.text).sentences])
    ]


def read_table(path: Path) -> list[Entry]:
    table = read_rated(Source.of(path, "utf-8"), {"text": "text"})
    if table.kind != "ratings" or len({entry.rating for entry in table.entries}) < 3:
        raise InputError(f"{path} needs a column text, and a column score with varied ratings.")
    return table.entries
