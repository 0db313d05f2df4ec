"""A tree down the page in HTML, with brackets that fold. It needs no script."""

from collections.abc import Mapping
from html import escape
from pathlib import Path

from rst_coherence.trees.brackets import Bracket, Stroke, strokes_and_units
from rst_coherence.trees.lettering import shown
from rst_coherence.trees.nodes import Drawable

# A page includes each of these once: the first in a <style> element, the second in its body.
TREE_CSS = Path(__file__).with_name("outline.css").read_text("utf-8")
TREE_KEY = Path(__file__).with_name("outline_key.html").read_text("utf-8").replace("\n", "")


def tree_html(tree: Drawable, anchor: str = "", marks: Mapping[int, str] | None = None) -> str:
    """A fragment for a page with TREE_CSS. Given an anchor, unit i has the id f"{anchor}-{i}".

    `marks` names the units to highlight, each with a word to put after it.
    """
    pieces = ['<div class="rst-tree">']
    lone_satellite = None  # one unit has nothing to fold, so it carries its own label
    for item in strokes_and_units(tree):
        if isinstance(item, int):
            pieces.append(_unit(tree, item, anchor, lone_satellite, (marks or {}).get(item)))
        elif item.bracket.is_one_unit:
            lone_satellite = item.bracket if item.kind == "open" else None
        else:
            pieces.append(_bracket_markup(item))
    return "".join(pieces) + "</div>"


def _unit(
    tree: Drawable, index: int, anchor: str, bracket: Bracket | None, mark: str | None
) -> str:
    attributes = f' id="{escape(anchor)}-{index}"' if anchor else ""
    label = ""
    if bracket:
        attributes += f' class="{bracket.nuclearity.lower()}"'
        label = f"<em>{_label(bracket)}</em> "
    text = escape(shown(tree.edus[index].text), quote=False)
    if mark is not None:
        text = f"<span><mark>{text}</mark> <small>{escape(mark)}</small></span>"
    return f"<p{attributes}>{label}<b>{index + 1}</b> {text}</p>"


def _label(bracket: Bracket) -> str:
    return f"{bracket.relation} <i>{bracket.detail}</i>"


def _bracket_markup(item: Stroke) -> str:
    style, label = item.bracket.nuclearity.lower(), _label(item.bracket)
    return {
        "open": f'<details open class="{style}"><summary>{label}</summary>',
        "divide": "<hr>",
        "close": "</details>",
        "label": f'<div class="{style}">{label}</div>',
    }[item.kind]


def notebook_html(tree: Drawable) -> str:
    """A fragment that carries its own style and key."""
    return f"<style>{TREE_CSS}</style>{TREE_KEY}{tree_html(tree)}"


def write_html(tree: Drawable) -> str:
    """A whole page."""
    return (
        '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        "<title>RST tree</title>\n<style>\n"
        "body { max-width: 52rem; margin: 1rem auto; padding: 0 12px; color: #0f172a }\n"
        f"{TREE_CSS}</style>\n</head>\n<body>\n{TREE_KEY}\n{tree_html(tree, 'unit')}\n"
        "</body>\n</html>\n"
    )
