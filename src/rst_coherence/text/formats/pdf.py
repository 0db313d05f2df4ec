"""The text of a PDF, which holds only letters and their places.

Paragraphs, headings, notes and tables are told from the size and spacing of the type. Page numbers,
running headers and broken words are left in, for the rules that any text goes through.
"""

import ctypes
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from statistics import median_low, mode
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from rst_coherence.errors import InputError
from rst_coherence.text.formats.parts import Part, as_text, could_be_heading, raised
from rst_coherence.text.layout import ends_in_stop, has_stops
from rst_coherence.text.traced import Kind

_LINE_END_HYPHENS = "\x02\ufffe"  # PDFium's marks, after which it gives no line break
_BOLD = re.compile(r"bold|black|medi|cmbx", re.I)
_TYPEWRITER = re.compile(r"cour|consol|menlo|mono(?!type)|cmtt|sftt", re.I)
_NOTE_MARK = re.compile(r"[*\u2217†‡⁰¹²³⁴-⁹]|\[?\d{1,3}[].)]? ?[A-Z]")
_MAX_CHARACTERS, _LETTERS_SAMPLED = 500_000, 50
_MARGIN = 0.07  # of a page's height; running text does not reach so far
_SMALL = 0.92  # of the running text's size
_SHORT_LINE = 20  # characters
_SCANNED = (
    "Images with little or no text were not read, on {}. If they are scans, run OCR, as with "
    "ocrmypdf --redo-ocr."
)
_SMALL_PRINT = (
    "Small type was left out as a note or header, on {}. If it is prose, set it in the size of "
    "the rest, or save the file as plain text."
)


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


def pdf_text(data: bytes, warn: Callable[[str], None]) -> str:
    """Form feeds separate the pages, on lines of their own so that they hide no mark."""
    try:
        with closing(pdfium.PdfDocument(data)) as document:
            _require_within_limit(document)
            pages = [_lines(page) for page in document]
            scans = [at + 1 for at, page in enumerate(pages) if _is_scan(document[at], page)]
    except pdfium.PdfiumError:
        raise InputError(
            "it is not a readable PDF. Remove any password, or save it again."
        ) from None
    lines = [line for page in pages for line in page]
    if all(line.is_in_margin and not has_stops(line.text) for line in lines):
        raise InputError(
            "this PDF has no text, perhaps only images. Run OCR on it, as with ocrmypdf."
        )
    body = _body_line(lines)
    steps = [a.baseline - b.baseline for a, b in pairwise(lines) if a.size == b.size == body.size]
    leading = _leading([step for step in steps if step > 0], body.size)
    texts, doubtful = [], []
    for number, page in enumerate(pages, 1):
        left_out = list(_notes_and_headers(page, body))
        if any(
            _reads_as_prose(block) and not _NOTE_MARK.match(block[0].text) for block in left_out
        ):
            doubtful.append(number)
        unread = {line for block in left_out for line in block}
        texts.append(as_text(_parts([ln for ln in page if ln not in unread], body, leading)))
    for warning, numbers in ((_SCANNED, scans), (_SMALL_PRINT, doubtful)):
        if numbers:
            warn(warning.format(f"page{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers))}"))
    return "\n\f\n".join(texts)


def _require_within_limit(document: Any) -> None:
    characters = 0
    for page in document:
        with closing(page):
            characters += page.get_textpage().count_chars()
        if characters > _MAX_CHARACTERS:
            raise InputError(f"the text is over {_MAX_CHARACTERS:,} characters; split it.")


def _is_scan(page: Any, lines: list[_Line]) -> bool:
    """A scan may be stamped with a number or a header. A blank page is none."""
    texts = [line.text for line in lines if not line.is_in_margin]
    with closing(page):
        has_text = any(len(text) > _SHORT_LINE or ends_in_stop(text) for text in texts)
        return not has_text and any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))


def _lines(page: Any) -> list[_Line]:
    """Places are complex numbers here, so that multiplying by `turn` sets the page upright."""
    with closing(page):
        text, box = page.get_textpage(), page.get_bbox()
        sample = range(0, text.count_chars(), text.count_chars() // _LETTERS_SAMPLED + 1)
        quarters = [round(raw.FPDFText_GetCharAngle(text, at) / (math.pi / 2)) for at in sample]
        turn = 1j ** mode(quarters or [0])
        bottom, top = sorted(corner.imag for corner in _corners(box, turn))
        return [_line(letters, bottom, top) for letters in _letters_by_line(text, turn)]


def _corners(box: tuple[float, ...], turn: complex) -> list[complex]:
    return [complex(*box[:2]) * turn, complex(*box[2:]) * turn]


def _letters_by_line(text: Any, turn: complex) -> Iterator[list[_Letter]]:
    line: list[_Letter] = []
    gap = ""
    for index in range(text.count_chars()):
        character = chr(raw.FPDFText_GetUnicode(text, index))
        if character.isspace():
            gap += character
            continue
        letter = _letter(text, index, "-" if character in _LINE_END_HYPHENS else character, turn)
        if letter is None:
            continue
        last = line[-1] if line else letter
        if abs(letter.baseline - last.baseline) > 0.7 * max(letter.size, last.size):
            yield line
            line = []
        # PDFium also makes up a line break beside a raised letter.
        if line and gap and (gap.strip("\r\n") or letter.left - last.right > 0.1 * letter.size):
            letter = replace(letter, text=f" {letter.text}")
        line.append(letter)
        gap = ""
    if line:
        yield line


def _letter(text: Any, index: int, shown: str, turn: complex) -> _Letter | None:
    """None for one set at an angle to the rest, as in a watermark."""
    x, y, matrix = ctypes.c_double(), ctypes.c_double(), raw.FS_MATRIX()
    font = ctypes.create_string_buffer(128)
    raw.FPDFText_GetCharOrigin(text, index, x, y)
    raw.FPDFText_GetMatrix(text, index, matrix)
    raw.FPDFText_GetFontInfo(text, index, font, len(font), None)
    direction, origin = complex(matrix.a, matrix.b) * turn, complex(x.value, y.value) * turn
    if abs(direction.imag) > 0.2 * abs(direction.real):
        return None
    left, right = sorted(c.real for c in _corners(text.get_charbox(index, loose=True), turn))
    size = raw.FPDFText_GetFontSize(text, index) * math.hypot(matrix.c, matrix.d)
    return _Letter(shown, left, right, origin.imag, round(size, 1), font.value.decode("latin-1"))


def _line(letters: list[_Letter], bottom: float, top: float) -> _Line:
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
        is_in_margin=not _MARGIN < (baseline - bottom) / (top - bottom) < 1 - _MARGIN,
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


def _notes_and_headers(page: list[_Line], body: _Line) -> Iterator[list[_Line]]:
    """Blocks of small type over or under the running text, but for such as an abstract."""
    large = [ln for ln in page if ln.size >= _SMALL * body.size and len(ln.text) > _SHORT_LINE]
    running = [line.baseline for line in large if _kind(line, body) != "heading"]
    top, foot = max(running, default=math.inf), min(running, default=-math.inf)
    small = [ln for ln in page if ln.size < _SMALL * body.size and not foot <= ln.baseline <= top]
    for block in _blocks(small):
        is_brief = len(block) <= len(running)
        is_note = block[0].baseline < foot and (is_brief or _NOTE_MARK.match(block[0].text))
        if is_note or all(line.is_in_margin for line in block) or not _reads_as_prose(block):
            yield block


def _blocks(lines: list[_Line]) -> Iterator[list[_Line]]:
    steps = enumerate(pairwise(lines), 1)
    cuts = [at for at, (a, b) in steps if abs(a.baseline - b.baseline) > 2.5 * b.size]
    return (lines[start:end] for start, end in pairwise([0, *cuts, len(lines)]) if lines)


def _reads_as_prose(block: list[_Line]) -> bool:
    """Whether it has more words than a label, such as "Smith et al." or a title."""
    text = " ".join(line.text for line in block)
    words = [word for word in text.split() if any(map(str.isalpha, word))]
    return len(words) > (3 if ends_in_stop(text) else 11)


def _parts(page: list[_Line], body: _Line, leading: float) -> Iterator[Part]:
    lines = [line for at, line in enumerate(page) if not _is_header(page, at, leading)]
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
