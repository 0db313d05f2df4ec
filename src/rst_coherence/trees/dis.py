"""The bracketed .dis format of the RST-DT, CODRA and GUM."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from rst_coherence.trees.binarise import Part, binarise
from rst_coherence.trees.relations import is_span, relation_class
from rst_coherence.trees.tree import Edu, Node, Tree, TreeError

_ROOT = re.compile(r"\(\s*Root\b", re.IGNORECASE)
_OPEN = re.compile(
    r"\(\s*(?P<role>Root|Nucleus|Satellite|DUMMY)\s*"
    r"\(\s*(?P<extent>span\s+(?P<first>\d{1,9})\s+(?P<last>\d{1,9})|leaf\s+(?P<leaf>\d{1,9}))\s*\)"
    r"(?:\s*\(\s*rel2par\s(?P<relation>[^()]*)\))?(?P<text>\s*\(\s*text\s+_!)?",
    re.IGNORECASE,
)
# Text may hold brackets and _!, so it ends only where the leaf's own closing brackets follow.
_TEXT_END = re.compile(
    r"_!\s*\)(?=\s*\)[\s)]*(?://TT_ERR|\(\s*(?:Root|Nucleus|Satellite)\s*\(|\Z|\n))",
    re.IGNORECASE,
)
_GAP = re.compile(r"(?:\s|//TT_ERR)*")  # a few RST-DT files carry that annotation-tool marker
_QUOTE = '\\\\\\"'
_LOOKS_LIKE_AN_END = re.compile(r"_(\\*)!(?=\s*\)\s*\))")
_MAX_INDENT = 40


@dataclass
class _OpenNode:
    header: re.Match[str]
    start: int
    parts: list[Part] = field(default_factory=list)


def read_dis(text: str, relations: Mapping[str, str] | None = None) -> Tree:
    """Lines before the tree, such as a parser's warnings, are ignored."""
    root = _ROOT.search(text)
    if root is None:
        raise TreeError("line 1, column 1: no tree here; a .dis tree begins with `( Root`.")
    edus: list[Edu] = []
    nodes: list[Node] = []
    stack: list[_OpenNode] = []
    position, first_leaf = root.start(), None
    try:
        while stack or not edus:
            if header := _OPEN.match(text, position):
                if (header["role"].lower() == "root") == bool(stack):
                    raise TreeError("a second tree begins inside the first.")
                if stack and stack[-1].header["text"]:
                    raise TreeError("a leaf cannot have children.")
                stack.append(_OpenNode(header, len(edus)))
                position = header.end()
                if header["text"]:
                    first_leaf = _numbers(header)[0] if first_leaf is None else first_leaf
                    edu, position = _leaf_text(text, position)
                    edus.append(edu)
            elif stack and text.startswith(")", position):
                node, after = stack.pop(), position + 1
                # A fault shows when its node closes, but lies where the node is described.
                position = node.header.start("extent")
                nodes += _close(node, len(edus), first_leaf or 0)
                if stack:
                    position = max(position, node.header.start("relation"))
                    stack[-1].parts.append(_part(node, len(edus), relations))
                position = after
            else:
                cut_short = position >= len(text)
                raise TreeError("the file is cut short." if cut_short else "expected a node or ).")
            position = _GAP.match(text, position).end()  # type: ignore[union-attr]
        if text.startswith((")", "("), position) or _ROOT.search(text, position):
            raise TreeError("more follows the tree; a file holds one tree.")
    except TreeError as error:
        raise error.at(text, position) from None
    return Tree(tuple(edus), tuple(nodes))


def _leaf_text(text: str, position: int) -> tuple[Edu, int]:
    end = _TEXT_END.search(text, position)
    next_line = text.find("\n", position, end.start()) if end else -1
    if end is None or (next_line >= 0 and _OPEN.search(text, next_line, end.start())):
        raise TreeError("this leaf's text is not closed by `_!) )`.")
    content = text[position : end.start()].replace(_QUOTE, '"')
    content = _LOOKS_LIKE_AN_END.sub(lambda match: f"_{match[1][1:]}!", content)
    # The RST-DT marks a paragraph's end with <P>.
    return Edu(" ".join(content.removesuffix("<P>").split())), end.end()


def _numbers(header: re.Match[str]) -> tuple[int, int]:
    return int(header["leaf"] or header["first"]), int(header["leaf"] or header["last"])


def _close(node: _OpenNode, end: int, first_leaf: int) -> list[Node]:
    if node.start == end:
        raise TreeError("this node has neither text nor children.")
    stated, actual = _numbers(node.header), (node.start + first_leaf, end - 1 + first_leaf)
    if stated != actual:
        raise TreeError("a node says that it spans EDUs {}-{}, not {}-{}.".format(*stated, *actual))
    return binarise(node.parts) if node.parts else []


def _part(node: _OpenNode, end: int, relations: Mapping[str, str] | None) -> Part:
    name = (node.header["relation"] or "span").strip()
    relation = "" if is_span(name) or name == "DUMMY" else relation_class(name, relations)
    return Part(node.start, end, node.header["role"].lower() == "nucleus", relation, name)


def write_dis(tree: Tree) -> str:
    count, lines = len(tree.edus), []
    # Each entry is a finished line, or a subtree's index, role, relation and depth.
    stack: list[str | tuple[int, str, str, int]] = [(2 * count - 2, "Root", "", 0)]
    if not tree.nodes:
        stack = [")", (0, "Nucleus", "span", 1), "( Root (span 1 1)"]
    while stack:
        if isinstance(entry := stack.pop(), str):
            lines.append(entry)
            continue
        index, role, relation, depth = entry
        indent, link = "  " * min(depth, _MAX_INDENT), f" (rel2par {relation})" if depth else ""
        if index < count:
            text = _escaped(tree.edus[index].text)
            lines.append(f"{indent}( {role} (leaf {index + 1}){link} (text _!{text}_!) )")
            continue
        node = tree.nodes[index - count]
        lines.append(f"{indent}( {role} (span {node.start + 1} {node.end}){link}")
        stack.append(f"{indent})")
        for side in (1, 0):
            role = "Nucleus" if node.nuclearity[side] == "N" else "Satellite"
            relation = "span" if role == "Nucleus" and node.nuclearity != "NN" else node.relation
            stack.append((tree.children[index - count][side], role, relation, depth + 1))
    return "\n".join(lines) + "\n"


def _escaped(text: str) -> str:
    content = " ".join(text.split()).replace('"', _QUOTE)
    content = _LOOKS_LIKE_AN_END.sub(lambda match: f"_\\{match[1]}!", content)
    return f"{content} " if content.endswith("<P>") else content  # which would end a paragraph
