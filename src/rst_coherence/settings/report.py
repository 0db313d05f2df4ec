"""The `report` settings."""

from rst_coherence.storage.section import Section


class ReportSettings(Section):
    show_text: bool = False
