"""The `statistics` settings."""

from pydantic import Field, NonNegativeInt

from rst_coherence.storage.section import Section


class StatisticsSettings(Section):
    resamples: int = Field(2000, ge=200, le=100_000)
    seed: NonNegativeInt = 0
