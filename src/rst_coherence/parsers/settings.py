"""The `parser` settings."""

from typing import Literal

from pydantic import Field, PositiveFloat, PositiveInt

from rst_coherence.storage.section import NO_PATH, Section


class CodraSettings(Section):
    base_image: str = "nlpbox/codra:2018-05-22"
    timeout_seconds: PositiveFloat = 300
    memory_mb: PositiveInt = 4096


class FilesSettings(Section):
    path: str = NO_PATH
    encoding: str = "utf-8"
    relations: dict[str, str] = {}


class ParserSettings(Section):
    backend: Literal["builtin", "codra", "files"] = "builtin"
    max_failure_rate: float = Field(0.1, ge=0, le=1)
    also_unrepaired: bool = False
    codra: CodraSettings = CodraSettings()
    files: FilesSettings = FilesSettings()
