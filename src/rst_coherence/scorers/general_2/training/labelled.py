"""Labelled texts: JSON Lines of sentences, with a rating, faults and edits."""

import lzma
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal, Self, TypeVar

from pydantic import BaseModel, Field, StringConstraints, ValidationError, model_validator

from rst_coherence.errors import InputError
from rst_coherence.scorers.faults import KINDS
from rst_coherence.storage.cache import fingerprint

SOUND = "sound"
WORSE = "worse"  # than the sentence that it replaces, in no particular way
_HELD_OUT = 16  # one text in this many
Sentence = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Record = TypeVar("Record", bound=BaseModel)


class Mark(BaseModel):
    at: int
    kind: str
    related: int | None = None


class Edit(Mark):
    """A sentence that could stand in the place of sentence `at`."""

    sentence: Sentence


class LabelledText(BaseModel):
    """`faults` is None if nobody looked for them. A text with edits is sound as it stands."""

    version: Literal[1] = 1
    sentences: list[Sentence] = Field(min_length=1)
    rating: float | None = Field(None, ge=0, le=100)
    faults: list[Mark] | None = None
    edits: list[Edit] = []
    weight: float = Field(1, gt=0)  # of its rating

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.rating is None and self.faults is None and not self.edits:
            raise ValueError("it needs a rating, faults or edits")
        for mark in [*(self.faults or ()), *self.edits]:
            kinds = (*KINDS, SOUND, WORSE) if mark in self.edits else KINDS
            if mark.kind not in kinds:
                raise ValueError(f"a kind is one of {', '.join(kinds)}, not {mark.kind!r}")
            if not 0 <= mark.at < len(self.sentences):
                raise ValueError(f"there is no sentence {mark.at}; they are counted from 0")
            if mark.related is not None and not 0 <= mark.related < mark.at:
                raise ValueError(f"related must be a sentence before {mark.at}")
        return self

    def with_edit(self, edit: Edit) -> "LabelledText":
        sentences = [*self.sentences[: edit.at], edit.sentence, *self.sentences[edit.at + 1 :]]
        return LabelledText(sentences=sentences, faults=[] if edit.kind == SOUND else [edit])

    @property
    def is_held_out(self) -> bool:
        """By its first sentence, so that versions of one passage stay together."""
        return is_held_out(self.sentences[0].lower())


def is_held_out(text: str) -> bool:
    return int(fingerprint(text), 16) % _HELD_OUT == 0


def is_json_lines(path: Path) -> bool:
    return path.name.endswith((".jsonl", ".jsonl.xz"))


def read_records(path: Path, kind: type[Record]) -> Iterator[Record]:
    opener = lzma.open if path.suffix == ".xz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            lines = list(file)
    except (UnicodeError, lzma.LZMAError, EOFError):
        raise InputError(f"{path} is not whole JSON Lines in UTF-8; save it again.") from None
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            yield kind.model_validate_json(line)
        except ValidationError as error:
            first = error.errors()[0]
            cause = " ".join([*map(str, first["loc"]), first["msg"].removeprefix("Value error, ")])
            raise InputError(f"{path}, line {number}: {cause}.") from None
