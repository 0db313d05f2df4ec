"""Reading and writing a tree in any of its formats."""

from collections.abc import Callable

from rst_coherence.trees.classic import write_classic
from rst_coherence.trees.dis import write_dis
from rst_coherence.trees.json_format import write_json
from rst_coherence.trees.outline import write_html
from rst_coherence.trees.reading import TREE_SUFFIXES, read_tree
from rst_coherence.trees.rs3 import write_rs3
from rst_coherence.trees.svg import write_svg
from rst_coherence.trees.terminal import draw_tree
from rst_coherence.trees.tree import Tree, TreeError

__all__ = ["TREE_SUFFIXES", "format_tree", "read_tree"]

_WRITERS: dict[str, Callable[[Tree], str]] = {
    "dis": write_dis,
    "rs3": write_rs3,
    "json": write_json,
    "html": write_html,
    "svg": write_svg,
    "classic": write_classic,
    "text": draw_tree,
}


def format_tree(tree: Tree, format: str = "text") -> str:
    """The tree as "dis", "rs3" or "json", or drawn.

    "text" is for a terminal, "html" and "svg" run down the page, and "classic" (SVG) across it.
    """
    if format not in _WRITERS:
        raise TreeError(f"There is no format {format!r}; choose from {', '.join(_WRITERS)}.")
    return _WRITERS[format](tree)
