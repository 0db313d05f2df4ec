"""The `punctuation` settings: one switch a rule."""

from typing import Literal

from rst_coherence.storage.section import Section

Splitter = Literal["learned", "punkt"]


class PunctuationSettings(Section):
    rule_lines: bool = True
    dash_runs: bool = True
    emoticons: bool = True
    square_brackets: bool = True
    fused_brackets: bool = True
    empty_quotes: bool = True
    final_stops: bool = True
