"""A tree drawn in characters. N marks a nucleus and S a satellite."""

from rst_coherence.trees.lettering import shown
from rst_coherence.trees.tree import Tree

_MAX_INDENT = 120


def draw_tree(tree: Tree) -> str:
    count, lines = len(tree.edus), []
    pending = [(2 * count - 2, "", "")]
    while pending:
        index, branch, indent = pending.pop()
        if index < count:
            lines.append(f"{branch}[{index + 1}] {shown(tree.edus[index].text)}")
            continue
        node, (left, right) = tree.nodes[index - count], tree.children[index - count]
        lines.append(f"{branch}{node.relation}")
        indent = indent[-_MAX_INDENT:]
        pending.append((right, f"{indent}└─{node.nuclearity[1]} ", f"{indent}    "))
        pending.append((left, f"{indent}├─{node.nuclearity[0]} ", f"{indent}│   "))
    return "\n".join(lines) + "\n"
