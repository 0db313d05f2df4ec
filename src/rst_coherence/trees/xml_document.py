"""XML as people have it: in any encoding, and with the slips of files edited by hand."""

import codecs
import re
from xml.etree.ElementTree import Element, ParseError
from xml.parsers.expat import ErrorString

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from rst_coherence.trees.tree import TreeError

# UTF-32 comes first, because its little-endian marks begin with UTF-16's.
_FIRST_BYTES = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    b"<\0\0\0": "utf-32-le",
    b"\0\0\0<": "utf-32-be",
    b"<\0": "utf-16-le",
    b"\0<": "utf-16-be",
}
_DECLARATION = re.compile(rb"""\s*<\?xml\s[^>]*?encoding\s*=\s*["']([\w.:-]{1,40})["']""")
_UNFINISHED_ENTITY = re.compile(r"&[^\s;&<]*\Z")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def xml_text(text: str) -> str:
    """On one line, and without the control characters that XML cannot hold."""
    return " ".join(_NOT_XML.sub(" ", text).split())


def stated_encoding(data: bytes) -> str:
    """What the first bytes or the declaration say, or else UTF-8.

    The XML parser would find this itself, but it reads no multi-byte encoding such as GBK.
    """
    for first_bytes, encoding in _FIRST_BYTES.items():
        if data.startswith(first_bytes):
            return encoding
    declaration = _DECLARATION.match(data)
    # Editors convert a file to UTF-8 and leave its declaration as it was.
    if declaration is None or _is_utf8_beyond_ascii(data):
        return "utf-8"
    encoding = declaration[1].decode()
    try:
        is_possible = b"<?xml ".decode(encoding) == "<?xml "
    except LookupError:
        raise TreeError(
            f"it declares an unknown encoding, {encoding!r}; name the right one with --encoding "
            "or parser.files.encoding."
        ) from None
    except UnicodeError:
        is_possible = False
    return encoding if is_possible else "utf-8"


def _is_utf8_beyond_ascii(data: bytes) -> bool:
    try:
        return not data.decode("utf-8").isascii()
    except UnicodeDecodeError:
        return False


def parse_xml(text: str) -> Element:
    document = text.lstrip()  # nothing may come before a declaration
    try:
        root: Element = fromstring(document)
    except ParseError as error:
        line, column = error.position
        lines = document.split("\n")
        before = lines[min(line, len(lines)) - 1][:column]
        line += text.count("\n", 0, len(text) - len(document))
        raise TreeError(_explain(ErrorString(error.code), line, before)) from None
    except DefusedXmlException:
        raise TreeError("XML entity definitions are not read; remove them.") from None
    return root


def _explain(fault: str, line: int, before: str) -> str:
    """`before` is the line as far as the parser got."""
    column, advice = len(before) + 1, fault
    if ampersand := _UNFINISHED_ENTITY.search(before):
        column, advice = ampersand.start() + 1, "a bare & must be written &amp;"
    elif fault == "undefined entity":
        advice = "this & begins no entity of XML; type the character itself, or a bare & as &amp;"
    elif before.endswith("<"):
        column, advice = len(before), "a bare < must be written &lt;"
    return f"line {line}, column {column}: not well-formed XML ({advice})."
