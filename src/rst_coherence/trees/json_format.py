"""Our own JSON format, the only one that keeps character offsets."""

import json

from rst_coherence.trees.tree import Edu, Node, Tree, TreeError

_FORMAT, _VERSION = "rst-coherence tree", 1
_NODE_FIELDS = ("start", "split", "end", "nuclearity", "relation")


def write_json(tree: Tree) -> str:
    content = {
        "format": _FORMAT,
        "version": _VERSION,
        "edus": [{"text": edu.text, "start": edu.start, "end": edu.end} for edu in tree.edus],
        "nodes": [{name: getattr(node, name) for name in _NODE_FIELDS} for node in tree.nodes],
    }
    return json.dumps(content, ensure_ascii=False) + "\n"


def read_json(text: str) -> Tree:
    try:
        content = json.loads(text)
        if content["version"] > _VERSION:
            raise TreeError("this tree was written by a later release; upgrade rst-coherence.")
        edus = tuple(Edu(**edu) for edu in content["edus"])
        if not all(isinstance(edu.text, str) for edu in edus):
            raise TreeError("an EDU's text is not a string.")
        return Tree(edus, tuple(Node(**node) for node in content["nodes"]))
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise TreeError(f"not a tree in rst-coherence's JSON format ({error}).") from None
