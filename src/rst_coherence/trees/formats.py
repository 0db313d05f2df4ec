"""Reading and writing a tree in any of its formats."""

from collections.abc import Callable, Mapping
from os import PathLike
from pathlib import Path

from rst_coherence.storage.files import read_text
from rst_coherence.trees.dis import read_dis, write_dis
from rst_coherence.trees.json_format import read_json, write_json
from rst_coherence.trees.rs3 import read_rs3, write_rs3
from rst_coherence.trees.svg import write_svg
from rst_coherence.trees.terminal import draw_tree
from rst_coherence.trees.tree import Tree, TreeError

_WRITERS: dict[str, Callable[[Tree], str]] = {
    "dis": write_dis,
    "rs3": write_rs3,
    "json": write_json,
    "svg": write_svg,
    "text": draw_tree,
}


def read_tree(
    path: str | PathLike[str],
    relations: Mapping[str, str] | None = None,
    encoding: str = "utf-8",
) -> Tree:
    """Read .rs3, .rs4 or .json; any other file is read as .dis.

    `relations` maps further relation names to CODRA's classes.
    """
    text = read_text(Path(path), encoding, "--encoding or parser.files.encoding")
    try:
        match Path(path).suffix.lower():
            case ".rs3" | ".rs4":
                return read_rs3(text, relations)
            case ".json":
                return read_json(text)
            case _:
                return read_dis(text, relations)
    except TreeError as error:
        raise type(error)(f"{path}: {error}") from None


def format_tree(tree: Tree, format: str = "text") -> str:
    """The tree as "dis", "rs3", "json", "svg", or "text" for a terminal."""
    if format not in _WRITERS:
        raise TreeError(f"There is no format {format!r}; choose from {', '.join(_WRITERS)}.")
    return _WRITERS[format](tree)
