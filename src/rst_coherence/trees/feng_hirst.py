"""The trees of Feng and Hirst's parser.

It saves `(Cause[S][N] _!text!_ _!text!_)`, and prints `ParseTree('Cause[S][N]', ['text', 'text'])`.
"""

import ast
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from rst_coherence.trees.binarise import Part, binarise
from rst_coherence.trees.relations import relation_class
from rst_coherence.trees.tree import Edu, Node, Tree, TreeError

_LABEL = r"([\w-]+)\s*\[([NS])\]\s*\[([NS])\]"
_HEAD, _PRINTED_HEAD = rf"\(\s*{_LABEL}", rf"""ParseTree\(\s*u?['"]{_LABEL}['"]\s*,\s*\["""
FENG_HIRST_START = re.compile(rf"^[ \t]*(?:{_HEAD}|_!)|{_PRINTED_HEAD}", re.MULTILINE)
_OPEN, _PRINTED_OPEN = re.compile(_HEAD), re.compile(_PRINTED_HEAD)
_CLOSE = re.compile(r"(?:\]\s*)?\)")
_QUOTED = re.compile(r"""u?(?:'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+")""")
# Text may hold brackets and !_, so it ends only where more of the tree follows.
_TEXT_END = re.compile(rf"!_(?=[\s)]*+(?:_!|{_HEAD}|\Z))")
_MARKS = re.compile(r"(?:<[sSpP]> ?){1,2}\Z")  # for the ends of sentences and paragraphs
_GAP = re.compile(r"[\s,]*")


@dataclass
class _OpenNode:
    header: re.Match[str]
    children: list[tuple[int, int]] = field(default_factory=list)


def read_feng_hirst(text: str, relations: Mapping[str, str] | None = None) -> Tree:
    """Lines before the tree, such as the parser's messages, are ignored."""
    edus: list[Edu] = []
    nodes: list[Node] = []
    stack: list[_OpenNode] = []
    first = FENG_HIRST_START.search(text)
    position = _after_gap(text, first.start() if first else 0)
    try:
        while stack or not edus:
            if header := _OPEN.match(text, position) or _PRINTED_OPEN.match(text, position):
                stack.append(_OpenNode(header))
                position = _after_gap(text, header.end())
                continue
            if leaf := _saved_leaf(text, position) or _printed_leaf(text, position):
                finished, (content, after) = (len(edus), len(edus) + 1), leaf
                edus.append(Edu(_MARKS.sub("", " ".join(content.split())).strip()))
            elif stack and (close := _CLOSE.match(text, position)):
                after, position = close.end(), stack[-1].header.start()  # where a fault would lie
                nodes += _close(stack.pop(), relations)
                finished = nodes[-1].start, nodes[-1].end
            elif position >= len(text):
                raise TreeError("the file is cut short.")
            else:
                raise TreeError("expected a node, a text or ).")
            if stack:
                stack[-1].children.append(finished)
            position = _after_gap(text, after)
        if position < len(text):
            raise TreeError("more follows the tree; a file holds one tree.")
    except TreeError as error:
        raise error.at(text, position) from None
    return Tree(tuple(edus), tuple(nodes))


def _after_gap(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def _saved_leaf(text: str, position: int) -> tuple[str, int] | None:
    if not text.startswith("_!", position):
        return None
    end = _TEXT_END.search(text, position + 2)
    if end is None or FENG_HIRST_START.search(text, position + 2, end.start()):
        raise TreeError("this text is not closed by `!_` and then a node, a text or ).")
    return text[position + 2 : end.start()], end.end()


def _printed_leaf(text: str, position: int) -> tuple[str, int] | None:
    if not (quoted := _QUOTED.match(text, position)):
        return None
    try:
        content = ast.literal_eval(quoted[0]).encode().decode()  # which refuses half a character
    except (SyntaxError, ValueError):
        raise TreeError("this text has a broken escape.") from None
    with suppress(UnicodeError):  # Python 2 prints UTF-8 byte by byte, as in \xc3\xa9
        content = content.encode("latin-1").decode()
    return content.removeprefix("_!").removesuffix("!_"), quoted.end()


def _close(node: _OpenNode, relations: Mapping[str, str] | None) -> list[Node]:
    if len(node.children) != 2:
        raise TreeError(f"this node needs two children, not {len(node.children)}.")
    name, *roles = node.header.groups()
    relation = relation_class(name, relations)
    children = zip(node.children, roles, strict=True)
    return binarise([Part(*span, role == "N", relation, name) for span, role in children])
