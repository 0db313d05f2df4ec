"""The choices in how a text is read."""

from dataclasses import dataclass
from typing import Literal, get_args

from rst_coherence.errors import InputError

Paragraphs = Literal["blank_lines", "lines"]
Markup = Literal["auto", "none"]
_RULES_VERSION = 1  # raised by any release whose rules find other sentences


@dataclass(frozen=True)
class Reading:
    """None leaves the choice to whoever reads: a model reads as its own corpus was read."""

    paragraphs: Paragraphs | None = None
    markup: Markup | None = None

    def __post_init__(self) -> None:
        if self.paragraphs not in (None, *get_args(Paragraphs)):
            raise InputError('paragraphs is "blank_lines" or "lines".')
        if self.markup not in (None, *get_args(Markup)):
            raise InputError('markup is "auto" or "none".')

    def with_defaults(
        self, paragraphs: Paragraphs = "blank_lines", markup: Markup = "auto"
    ) -> "Reading":
        return Reading(self.paragraphs or paragraphs, self.markup or markup)

    @property
    def signature(self) -> str:
        chosen = self.with_defaults()
        return f"reading:{_RULES_VERSION}|paragraphs:{chosen.paragraphs}|markup:{chosen.markup}"


USUAL_READING = Reading()
