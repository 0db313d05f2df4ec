"""The `encoder` settings."""

from typing import Literal

from pydantic import PositiveInt

from rst_coherence.features.pretrained import MINILM
from rst_coherence.storage.section import Section


class EncoderSettings(Section):
    name: str = MINILM
    revision: str | None = None
    layers: PositiveInt | None = None
    sentences_in_context: bool = False
    precision: Literal["float32", "bfloat16", "int8"] = "float32"
