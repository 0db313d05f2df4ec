"""The `export` settings."""

from pydantic import PositiveInt

from rst_coherence.storage.section import Section


class ExportSettings(Section):
    variant: str = "encoder_rst"
    seeds: PositiveInt = 3
