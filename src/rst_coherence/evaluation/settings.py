"""The `evaluation` and `statistics` settings."""

from typing import Literal

from pydantic import Field, NonNegativeInt

from rst_coherence.storage.section import Section

Evaluation = Literal["test", "dev", "cross_validation", "leave_one_domain_out", "transfer"]


class StatisticsSettings(Section):
    resamples: int = Field(2000, ge=200, le=100_000)
    seed: NonNegativeInt = 0
