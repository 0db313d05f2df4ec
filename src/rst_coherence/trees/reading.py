"""Reading a tree file in any of the formats that are known."""

import codecs
import re
from collections.abc import Mapping
from os import PathLike
from pathlib import Path

from rst_coherence.storage.files import MAX_TEXT_FILE_BYTES, decode, require_file
from rst_coherence.trees.dis import read_dis
from rst_coherence.trees.feng_hirst import FENG_HIRST_START, read_feng_hirst
from rst_coherence.trees.json_format import read_json
from rst_coherence.trees.rs3 import read_rs3
from rst_coherence.trees.rsd import read_rsd
from rst_coherence.trees.tree import Tree, TreeError, UnknownFormatError
from rst_coherence.trees.xml_document import stated_encoding

TREE_SUFFIXES = (".dis", ".rs3", ".rs4", ".rsd", ".tree", ".json")
_FORMATS_READ = (
    "The formats that are read are .dis (RST-DT, CODRA), .rs3 and .rs4 (RSTTool, rstWeb), "
    ".rsd (RST dependencies), .tree (Feng-Hirst) and rst-coherence's own .json."
)
# Syntax trees begin with (ROOT too, so in capitals it needs a span after it.
_DIS_START = re.compile(r"\(\s*(?:Root\b|(?i:root\s*\(\s*(?:span|leaf)\s))")
_RS3_START = re.compile(r"\s*<(?:\?xml|rst)\b")


def read_tree(
    path: str | PathLike[str],
    relations: Mapping[str, str] | None = None,
    encoding: str = "utf-8",
) -> Tree:
    """Read .dis, .rs3, .rs4, .rsd, Feng-Hirst's .tree, or our own .json.

    `relations` maps further relation names to CODRA's classes. While `encoding` is UTF-8, a file
    may state another, with a byte order mark or an XML declaration.
    """
    file = Path(path)
    require_file(file, MAX_TEXT_FILE_BYTES)
    data = file.read_bytes()
    try:
        if _is_utf8(encoding):
            encoding = stated_encoding(data)
        text = decode(data, file, encoding, "--encoding or parser.files.encoding")
        return _read(text, file, relations)
    except UnknownFormatError as error:
        raise UnknownFormatError(f"{path}: {error} {_FORMATS_READ}") from None
    except TreeError as error:
        raise type(error)(f"{path}: {error}") from None


def _is_utf8(encoding: str) -> bool:
    try:
        return codecs.lookup(encoding).name == "utf-8"
    except LookupError:
        return False


def _read(text: str, file: Path, relations: Mapping[str, str] | None) -> Tree:
    suffix = file.suffix.lower()
    if suffix == ".json":
        return read_json(text)
    if suffix == ".rsd":
        return read_rsd(text, relations, str(file))
    if _RS3_START.match(text) or (suffix in (".rs3", ".rs4") and text.lstrip().startswith("<")):
        return read_rs3(text, relations, str(file))
    # Bracketed trees come under any name, and a unit's text may look like the other format.
    dis, feng_hirst = _DIS_START.search(text), FENG_HIRST_START.search(text)
    if dis and (not feng_hirst or dis.start() < feng_hirst.start()):
        return read_dis(text, relations)
    if feng_hirst:
        return read_feng_hirst(text, relations)
    raise UnknownFormatError("no tree here in a known format.")
