"""Our own JSON format, the only one that keeps character offsets."""

import json
import re
from collections.abc import Sequence

from rst_coherence.trees.tree import Edu, Node, Tree, TreeError, UnknownFormatError

_FORMAT, _VERSION = "rst-coherence tree", 2
_NODE_FIELDS = ("start", "split", "end", "nuclearity", "relation")
_HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")


def write_json(tree: Tree) -> str:
    has_probabilities = any(node.probability is not None for node in tree.nodes)
    fields = (*_NODE_FIELDS, "probability") if has_probabilities else _NODE_FIELDS
    content = {
        "format": _FORMAT,
        "version": _VERSION if has_probabilities else 1,
        "edus": [{"text": edu.text, "start": edu.start, "end": edu.end} for edu in tree.edus],
        "nodes": [{name: getattr(node, name) for name in fields} for node in tree.nodes],
    }
    return json.dumps(content, ensure_ascii=False) + "\n"


def read_json(text: str) -> Tree:
    try:
        content = json.loads(text)
        if content["version"] > _VERSION:
            raise TreeError("this tree was written by a later release; upgrade rst-coherence.")
        edus = tuple(Edu(**edu) for edu in content["edus"])
        nodes = tuple(Node(**node) for node in content["nodes"])
        _check_types(edus, nodes)
        return Tree(edus, nodes)
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        fault = f"it has no {error}" if isinstance(error, KeyError) else error
        raise UnknownFormatError(f"not a tree in rst-coherence's JSON format ({fault}).") from None


def _check_types(edus: Sequence[Edu], nodes: Sequence[Node]) -> None:
    for number, edu in enumerate(edus, 1):
        if not isinstance(edu.text, str):
            raise TreeError(f"the text of EDU {number} is not a string.")
        if _HALF_A_CHARACTER.search(edu.text):
            raise TreeError(f"the text of EDU {number} holds half of a surrogate pair.")
        if not all(offset is None or type(offset) is int for offset in (edu.start, edu.end)):
            raise TreeError(f"the offsets of EDU {number} are not whole numbers.")
    for node in nodes:
        if not all(type(index) is int for index in (node.start, node.split, node.end)):
            raise TreeError("a node's start, split and end must be whole numbers.")
        if node.probability is not None and not 0 <= node.probability <= 1:
            raise TreeError("a node's probability must be from 0 to 1.")
