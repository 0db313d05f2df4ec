"""The `export` settings."""

from pydantic import PositiveInt

from rst_coherence.core.section import Section


class ExportSettings(Section):
    variant: str = "encoder_rst"
    seeds: PositiveInt = 3
