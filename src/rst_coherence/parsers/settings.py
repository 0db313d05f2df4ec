"""The `parser` settings."""

from pathlib import Path
from typing import Literal

from pydantic import Field, JsonValue, PositiveFloat, PositiveInt, field_validator

from rst_coherence.compute.user_code import CLASS_NAME
from rst_coherence.storage.section import NO_PATH, Section
from rst_coherence.text.settings import Splitter

Size = Literal["fast", "accurate"]


class CodraSettings(Section):
    base_image: str = "nlpbox/codra:2018-05-22"
    timeout_seconds: PositiveFloat = 300
    memory_mb: PositiveInt = 4096


class FilesSettings(Section):
    path: str = NO_PATH
    encoding: str = "utf-8"
    relations: dict[str, str] = {}


class ParserSettings(Section):
    backend: str = "builtin"
    size: Size = "fast"
    options: dict[str, JsonValue] = {}
    sentences: Splitter = "learned"
    max_failure_rate: float = Field(0.1, ge=0, le=1)
    also_unrepaired: bool = False
    codra: CodraSettings = CodraSettings()
    files: FilesSettings = FilesSettings()

    @property
    def user_class(self) -> str | None:
        return self.backend if ":" in self.backend else None

    @field_validator("backend")
    @classmethod
    def _is_known(cls, backend: str) -> str:
        names = sorted(path.parent.name for path in Path(__file__).parent.glob("*/backend.py"))
        if backend not in names and not CLASS_NAME.fullmatch(backend):
            raise ValueError(f'Choose {", ".join(names)}, or your own class as "module:Class"')
        return backend
