"""The `report` settings."""

from rst_coherence.core.section import Section


class ReportSettings(Section):
    show_text: bool = False
