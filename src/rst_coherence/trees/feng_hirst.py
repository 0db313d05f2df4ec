"""The .tree files of Feng and Hirst's parser: `(Cause[S][N] _!text!_ _!text!_)`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from rst_coherence.trees.binarise import Part, binarise
from rst_coherence.trees.relations import relation_class
from rst_coherence.trees.tree import Edu, Node, Tree, TreeError

_HEAD = r"\(\s*([\w-]+)\s*\[([NS])\]\s*\[([NS])\]"
FENG_HIRST_START = re.compile(rf"^[ \t]*(?:{_HEAD}|_!)", re.MULTILINE)
_OPEN = re.compile(_HEAD)
# Text may hold brackets and !_, so it ends only where more of the tree follows.
_TEXT_END = re.compile(rf"!_(?=[\s)]*+(?:_!|{_HEAD}|\Z))")
_SENTENCE_AND_PARAGRAPH_MARKS = re.compile(r"(?:<[sSpP]> ?){1,2}\Z")
_GAP = re.compile(r"\s*")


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
            if header := _OPEN.match(text, position):
                stack.append(_OpenNode(header))
                position = _after_gap(text, header.end())
                continue
            if text.startswith("_!", position):
                finished = len(edus), len(edus) + 1
                edu, after = _leaf(text, position)
                edus.append(edu)
            elif stack and text.startswith(")", position):
                after, position = position + 1, stack[-1].header.start()  # where a fault would lie
                nodes += _close(stack.pop(), relations)
                finished = nodes[-1].start, nodes[-1].end
            elif position >= len(text):
                raise TreeError("the file is cut short.")
            else:
                raise TreeError("expected a node, _!text!_ or ).")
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


def _leaf(text: str, position: int) -> tuple[Edu, int]:
    end = _TEXT_END.search(text, position + 2)
    if end is None or FENG_HIRST_START.search(text, position + 2, end.start()):
        raise TreeError("this text is not closed by `!_` and then a node, a text or ).")
    content = " ".join(text[position + 2 : end.start()].split())
    return Edu(_SENTENCE_AND_PARAGRAPH_MARKS.sub("", content).strip()), end.end()


def _close(node: _OpenNode, relations: Mapping[str, str] | None) -> list[Node]:
    if len(node.children) != 2:
        raise TreeError(f"this node needs two children, not {len(node.children)}.")
    name, *roles = node.header.groups()
    relation = relation_class(name, relations)
    children = zip(node.children, roles, strict=True)
    return binarise([Part(*span, role == "N", relation, name) for span, role in children])
