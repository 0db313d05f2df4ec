"""The `encoder` settings."""

from pydantic import PositiveInt

from rst_coherence.core.pretrained import MINILM
from rst_coherence.core.section import Section


class EncoderSettings(Section):
    name: str = MINILM
    layers: PositiveInt | None = None
    sentences_in_context: bool = False
