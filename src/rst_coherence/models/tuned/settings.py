"""A tuned variant's `options`."""

from typing import Literal

from pydantic import PositiveFloat, PositiveInt

from rst_coherence.storage.section import Section

GENERAL = "general"


class TunedOptions(Section):
    """From `general`, the layers and the rank are that scorer's own."""

    start: str = GENERAL  # or a BERT or RoBERTa model's name or folder
    layers: PositiveInt | None = None
    adapted_layers: PositiveInt = 6
    rank: PositiveInt = 16
    adapt: bool = True  # if not, only the head learns
    right_branching: bool = False
    learning_rate: PositiveFloat = 3e-4
    max_epochs: PositiveInt = 4
    patience: PositiveInt = 2  # epochs without a gain on held-out ratings
    precision: Literal["float32", "int8"] = "int8"
