"""The text of a PDF, which holds only letters and their places.

Paragraphs, headings, notes and tables are told from the size and spacing of the type. Page numbers,
running headers and broken words are left in, for the rules that any text goes through.
"""

import ctypes
import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from statistics import median_low
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from rst_coherence.errors import InputError
from rst_coherence.text.formats.parts import Part, as_text, could_be_heading, raised
from rst_coherence.text.layout import ends_in_stop, has_stops
from rst_coherence.text.traced import Kind

_LINE_END_HYPHENS = "\x02\ufffe"  # PDFium's marks, after which it gives no line break
_BOLD = re.compile(r"bold|black|medi|cmbx", re.I)
_TYPEWRITER = re.compile(r"cour|consol|menlo|mono|cmtt|sftt", re.I)
_MARGIN = 0.07  # of a page's height; running text does not reach so far


@dataclass(frozen=True)
class _Letter:
    text: str
    left: float
    right: float
    baseline: float
    size: float
    font: str


@dataclass(frozen=True)
class _Line:
    text: str
    left: float
    baseline: float
    size: float
    is_bold: bool
    is_typewritten: bool
    has_columns: bool
    is_in_margin: bool


def pdf_text(data: bytes, max_characters: int) -> str:
    """Form feeds separate the pages."""
    try:
        with closing(pdfium.PdfDocument(data)) as document:
            pages = list(_pages(document, max_characters))
    except pdfium.PdfiumError:
        raise InputError(
            "it is not a readable PDF. Remove any password, or save it again."
        ) from None
    lines = [line for page in pages for line in page]
    if all(line.is_in_margin and not has_stops(line.text) for line in lines):
        raise InputError(
            "this PDF has no upright text, perhaps only images. Run OCR on it, as with ocrmypdf."
        )
    body = _body_line(lines)
    steps = [a.baseline - b.baseline for a, b in pairwise(lines) if a.size == b.size == body.size]
    leading = _leading([step for step in steps if step > 0], body.size)
    return "\n\f".join(as_text(_parts(page, body, leading)) for page in pages)


def _pages(document: Any, max_characters: int) -> Iterator[list[_Line]]:
    characters = 0
    for page in document:
        with closing(page), closing(page.get_textpage()) as text:
            characters += text.count_chars()
            if characters > max_characters:
                raise InputError(f"the text is over {max_characters:,} characters; split it.")
            yield [_line(letters, page.get_height()) for letters in _rows_of_letters(text)]


def _rows_of_letters(text: Any) -> Iterator[list[_Letter]]:
    row: list[_Letter] = []
    gap = ""
    for index in range(text.count_chars()):
        character = chr(raw.FPDFText_GetUnicode(text, index))
        if character.isspace():
            gap += character
            continue
        letter = _letter(text, index, "-" if character in _LINE_END_HYPHENS else character)
        if letter is None:
            continue
        if row and abs(letter.baseline - row[-1].baseline) > 0.7 * max(letter.size, row[-1].size):
            yield row
            row = []
        # PDFium also makes up a line break beside a raised letter.
        if row and gap and (gap.strip("\r\n") or letter.left - row[-1].right > 0.1 * letter.size):
            letter = replace(letter, text=f" {letter.text}")
        row.append(letter)
        gap = ""
    if row:
        yield row


def _letter(text: Any, index: int, shown: str) -> _Letter | None:
    """None for one set at an angle, as in a watermark."""
    left, _, right, _ = text.get_charbox(index, loose=True)
    x, y, matrix = ctypes.c_double(), ctypes.c_double(), raw.FS_MATRIX()
    font = ctypes.create_string_buffer(128)
    raw.FPDFText_GetCharOrigin(text, index, x, y)
    raw.FPDFText_GetMatrix(text, index, matrix)
    raw.FPDFText_GetFontInfo(text, index, font, len(font), None)
    if abs(matrix.b) > 0.2 * abs(matrix.a):
        return None
    size = raw.FPDFText_GetFontSize(text, index) * math.hypot(matrix.c, matrix.d)
    return _Letter(shown, left, right, y.value, round(size, 1), font.value.decode("latin-1"))


def _line(letters: list[_Letter], height: float) -> _Line:
    size = median_low(letter.size for letter in letters)
    baseline = median_low(letter.baseline for letter in letters)
    words = [letter for letter in letters if letter.text.strip().isalpha()] or letters
    gaps = [b.left - a.right for a, b in pairwise(letters) if b.text.startswith(" ")]
    wide = [gap for gap in gaps[1:] if gap > 2 * size]  # the first may follow a bullet
    text = "".join(
        " " * letter.text.startswith(" ") + raised(letter.text)
        if letter.baseline > baseline + 0.2 * size
        else letter.text
        for letter in letters
    )
    return _Line(
        text=text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"),
        left=letters[0].left,
        baseline=baseline,
        size=size,
        is_bold=all(_BOLD.search(letter.font) for letter in words),
        is_typewritten=all(_TYPEWRITER.search(letter.font) for letter in words),
        has_columns=bool(wide) or (0 < len(gaps) < 4 and gaps[0] > 2 * size and len(words) > 3),
        is_in_margin=not _MARGIN < baseline / height < 1 - _MARGIN,
    )


def _body_line(lines: list[_Line]) -> _Line:
    """One in the type that most of the text is set in."""
    amounts: Counter[tuple[float, bool, bool]] = Counter()
    examples = {}
    for line in lines:
        style = line.size, line.is_bold, line.is_typewritten
        amounts[style] += len(line.text)
        examples[style] = line
    return examples[amounts.most_common(1)[0][0]]


def _leading(steps: list[float], size: float) -> float:
    """The usual distance between a paragraph's lines, which may be set double."""
    return min(sorted(steps)[len(steps) // 4], 2.5 * size) if steps else size


def _parts(page: list[_Line], body: _Line, leading: float) -> Iterator[Part]:
    in_body = [line for line in page if line.size >= 0.92 * body.size and len(line.text) > 20]
    top = max((line.baseline for line in in_body), default=math.inf)
    foot = min((line.baseline for line in in_body), default=-math.inf)
    # Small type under or over the running text is a note or a header.
    lines = [ln for ln in page if ln.size >= 0.92 * body.size or foot <= ln.baseline <= top]
    lines = [ln for at, ln in enumerate(lines) if not _is_header(lines, at, leading)]
    for kind, group in groupby(lines, lambda line: _kind(line, body)):
        first, *others = group
        text = first.text
        for before, line in pairwise([first, *others]):
            is_apart = kind == "paragraph" and _opens_paragraph(before, line, leading)
            text += ("\n\n" if is_apart else "\n") + line.text
        if kind == "heading" and all(could_be_heading(line.text) for line in (first, *others)):
            yield from (("heading", line.text) for line in (first, *others))
        elif kind == "code" or (kind == "table" and others):
            yield kind, text
        else:
            yield "paragraph", text


def _is_header(lines: list[_Line], at: int, leading: float) -> bool:
    """A line that stands alone in a margin."""
    line = lines[at]
    if not line.is_in_margin or ends_in_stop(line.text):
        return False
    distances = (abs(other.baseline - line.baseline) for other in lines)
    return not any(1 < distance < 1.6 * leading for distance in distances)


def _kind(line: _Line, body: _Line) -> Kind:
    if line.is_typewritten and not body.is_typewritten:
        return "code"
    if line.has_columns:
        return "table"
    stands_out = line.size > 1.12 * body.size or (line.is_bold and not body.is_bold)
    return "heading" if stands_out else "paragraph"


def _opens_paragraph(before: _Line, line: _Line, leading: float) -> bool:
    step = before.baseline - line.baseline
    is_indented = step > 0 and line.left > before.left + 0.7 * line.size
    return step > 1.25 * leading or (is_indented and ends_in_stop(before.text))
