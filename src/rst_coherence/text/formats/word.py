"""The text of a Word document, with changes accepted, and without its notes and headers."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any

import docx
from docx.opc.exceptions import OpcError
from docx.oxml.ns import qn
from docx.text.paragraph import Paragraph
from docx.text.run import Run

from rst_coherence.errors import InputError
from rst_coherence.text.formats.parts import Part, as_text, could_be_heading, raised
from rst_coherence.text.traced import Kind

_MAX_UNPACKED_BYTES = 256 * 2**20
_STYLE_KINDS: dict[Kind, re.Pattern[str]] = {
    "heading": re.compile(r"heading|title|caption|^toc|^author$|^date$"),
    "code": re.compile(r"code|preformatted|macro|verbatim"),
    "item": re.compile(r"^list"),
}
_TYPEWRITER = re.compile(r"courier|consolas|menlo|mono", re.I)
_SHOWN_RUNS = ".//w:r[not(ancestor::w:del | ancestor::w:moveFrom | ancestor::w:txbxContent)]"


def word_text(data: bytes) -> str:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MAX_UNPACKED_BYTES:
                raise InputError("it unpacks to over 256 MB; save the text alone.")
        document = docx.Document(io.BytesIO(data))
    except (zipfile.BadZipFile, OpcError, KeyError, ValueError, SyntaxError):
        raise InputError(
            "it is not a readable Word document. Remove any password, and save it again as .docx."
        ) from None
    parts = list(_parts(document.element.body, document))
    if all(kind != "paragraph" for kind, text in parts if text.strip()):  # a typed manuscript
        parts = [("paragraph" if kind == "code" else kind, text) for kind, text in parts]
    return as_text(parts)


def _parts(container: Any, document: Any) -> Iterator[Part]:
    for element in container:
        if element.tag == qn("w:p"):
            yield _paragraph(element, document)
        elif element.tag == qn("w:tbl") and element.xpath("w:tr[w:tc[2]]"):
            yield "table", "\n".join(_row(row, document) for row in element.findall(qn("w:tr")))
        else:  # a content control, or a table that only frames its text
            yield from _parts(element, document)


def _row(row: Any, document: Any) -> str:
    cells = (" ".join(text for _, text in _parts(c, document)) for c in row.findall(qn("w:tc")))
    return " | ".join(" ".join(cell.split()) for cell in cells)


def _paragraph(element: Any, document: Any) -> Part:
    paragraph = Paragraph(element, document)
    runs = [Run(run, paragraph) for run in element.xpath(_SHOWN_RUNS)]
    runs = [run for run in runs if not run.font.hidden]
    text = "".join(raised(run.text) if run.font.superscript else run.text for run in runs)
    inked = [run for run in runs if run.text.strip()]
    styles = [paragraph.style, paragraph.style and paragraph.style.base_style]
    for kind, pattern in _STYLE_KINDS.items():
        if any(style and pattern.search((style.name or "").lower()) for style in styles):
            return kind, text
    if all(run.bold for run in inked) and could_be_heading(text):
        return "heading", text
    if all(_TYPEWRITER.search(run.font.name or "") for run in inked):
        return "code", text
    return "item" if element.xpath("w:pPr/w:numPr") else "paragraph", text
