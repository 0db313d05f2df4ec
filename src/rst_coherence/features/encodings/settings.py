"""The `encoder` settings."""

from pydantic import PositiveInt

from rst_coherence.features.pretrained import MINILM
from rst_coherence.storage.section import Section


class EncoderSettings(Section):
    name: str = MINILM
    layers: PositiveInt | None = None
    sentences_in_context: bool = False
