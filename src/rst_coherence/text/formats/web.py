"""The text of a web page, without its menus, scripts and styles."""

import re
from collections.abc import Iterator
from typing import Any

import lxml.html
from lxml import etree

from rst_coherence.text.formats.parts import Part, as_text, raised
from rst_coherence.text.tags import BLOCK_TAGS, NOT_PROSE
from rst_coherence.text.traced import Kind
from rst_coherence.text.word_lists import word_list

_UNREAD_TAGS = word_list("unread_tags")
_BREAKS = BLOCK_TAGS | {"br", "table", "tr", "td", "th"}
_UNSEEN_STYLE = re.compile(r"display:\s*none|visibility:\s*hidden|mso-list:\s*ignore", re.I)
_UNREAD_ROLE = re.compile(
    r"(?<![^ ])(?:navigation|banner|contentinfo|references|page-?num(?:ber)?|"
    r"(?:doc-)?(?:footnotes?|endnotes?|noteref)|footnote-ref)(?![^ ])",
    re.I,
)


def web_text(data: bytes, encoding: str | None) -> str:
    """Without an encoding, the page's own declaration counts."""
    parser = lxml.html.HTMLParser(
        encoding=encoding, remove_comments=True, remove_pis=True, huge_tree=True
    )
    page = etree.fromstring(data, parser) if data.strip() else None
    if page is None:
        return ""
    main = page.find(".//main")
    return as_text(_parts(page if main is None else main))


def _parts(root: Any) -> Iterator[Part]:
    pieces: list[str] = []
    kind: Kind = "paragraph"
    walk = etree.iterwalk(root, ("start", "end"))
    for event, element in walk:
        whole = _whole_part(element) if event == "start" else None
        if whole or element.tag in _BREAKS:
            if text := " ".join("".join(pieces).split()):
                yield kind, text
            if text or element.tag == "li":
                kind = "item" if (event, element.tag) == ("start", "li") else "paragraph"
            pieces = []
        if element.tag == "q":
            pieces.append('"')
        if event == "end":
            pieces.append(element.tail or "" if element is not root else "")
        elif _is_unread(element):
            walk.skip_subtree()
        elif whole:
            yield whole
            walk.skip_subtree()
        elif element.tag == "sup":
            is_link = element.find(".//a") is not None or element.getparent().tag == "a"
            pieces.append("" if is_link else raised(element.text_content()))
            walk.skip_subtree()
        else:
            pieces.append(element.text or "")
    yield kind, " ".join("".join(pieces).split())


def _is_unread(element: Any) -> bool:
    roles = f"{element.get('role', '')} {element.get('class', '')}"
    return bool(
        element.tag in _UNREAD_TAGS
        or (element.tag == "header" and element.getparent().tag == "body")
        or "hidden" in element.attrib
        or _UNSEEN_STYLE.search(element.get("style", ""))
        or _UNREAD_ROLE.search(roles)
    )


def _whole_part(element: Any) -> Part | None:
    """A heading, code or a table of data. Old pages and e-mails also use tables for layout."""
    kind = NOT_PROSE.get(element.tag)
    if kind is None or _is_unread(element):
        return None
    if kind != "table":
        return kind, element.text_content()
    holds_pages = element.xpath(".//table | .//td[p[2]] | .//td//h1 | .//td//h2")
    if holds_pages or not element.xpath(".//th | .//tr[td[2]]"):
        return None
    rows = ([" ".join(cell.text_content().split()) for cell in row] for row in element.iter("tr"))
    return kind, "\n".join(map(" | ".join, rows))
