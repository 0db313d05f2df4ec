"""The `report` settings, which are here because the report reads all the others."""

from pydantic import NonNegativeInt

from rst_coherence.storage.section import Section


class ReportSettings(Section):
    show_text: bool = False
    probes: NonNegativeInt = 0
