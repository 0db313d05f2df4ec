"""Characters that differ with the program that saved a text, and that no reader sees."""

import re
import unicodedata

from rst_coherence.text.traced import Traced

_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
_LINE_END = re.compile("\r\n?|[\v\x85\u2028]")
_PARAGRAPH_END = re.compile("\u2029")
_SOFT_HYPHEN = re.compile(r"\xad(?![^\S\n]*\n)")  # at a line's end it shows, as a broken word
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\u200b\u200c\u200e\u200f\u202a-\u202e\u2060\ufeff]+")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_SEPARATE_ACCENTS = re.compile(r"\w[\u0300-\u036f]+")
_ESCAPED_LINE_END = re.compile(r"(?:\\r)?\\n(?![a-z])|(?<=[.!?])\\n|(?<=\\n)\\n")


def with_plain_characters(traced: Traced) -> Traced:
    traced = traced.sub(_COLOUR_CODE, "").sub(_LINE_END, "\n").sub(_PARAGRAPH_END, "\n\n")
    traced = traced.sub(_INVISIBLE, "").sub(_SOFT_HYPHEN, "")
    if "\n" not in traced.text.strip():  # as programs write a text that must stay on one line
        traced = traced.sub(_ESCAPED_LINE_END, "\n")
    traced = traced.sub(_SEPARATE_ACCENTS, lambda letter: unicodedata.normalize("NFC", letter[0]))
    return traced.sub(_LIGATURE, lambda ligature: unicodedata.normalize("NFKC", ligature[0]))
