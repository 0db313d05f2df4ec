"""The `punctuation` settings: one switch per rule."""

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
    square_pairs: bool = True
    closing_brackets: bool = True
    no_stop_after_symbols: bool = True


# A model that was exported without these switches was trained with them off.
ADDED_IN_VERSION_2 = ("square_pairs", "closing_brackets", "no_stop_after_symbols")
