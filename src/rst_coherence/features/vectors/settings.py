"""The `vectors` settings."""

from typing import Literal

from rst_coherence.storage.section import NO_PATH, Section


class VectorSettings(Section):
    source: Literal["encoder", "glove"] = "encoder"
    path: str = NO_PATH
    download: bool = False
