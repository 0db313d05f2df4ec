"""The classic RST diagram: bars over spans, arcs from satellite to nucleus, fans for nuclei."""

from html import escape

from rst_coherence.trees.lettering import sureness, wrap
from rst_coherence.trees.tree import Tree

_COLUMN, _LEVEL, _LINE, _MARGIN, _GAP = 124, 50, 14, 12, 6
_CHARACTERS_PER_LINE = 18
_INK, _ARC = "#334155", "#b45309"


def write_classic(tree: Tree) -> str:
    """Self-contained and free of ids, so that a page may hold many."""
    count = len(tree.edus)
    spans = [(i, i + 1) for i in range(count)] + [(node.start, node.end) for node in tree.nodes]
    depths = [0] * len(spans)
    for index, (left, right) in reversed(list(enumerate(tree.children, count))):
        depths[left] = depths[right] = depths[index] + 1
    # A span's line drops to its nucleus, or to the middle of its nuclei.
    anchors = [_MARGIN + _COLUMN * (i + 0.5) for i in range(count)]
    lines, arcs, labels = [], [], []
    for index, (node, (left, right)) in enumerate(
        zip(tree.nodes, tree.children, strict=True), count
    ):
        top, bottom = _y(depths[index]), _y(depths[index] + 1)
        name = node.relation + sureness(node.probability)
        if node.nuclearity == "NN":
            anchors.append((anchors[left] + anchors[right]) / 2)
            fan = (anchors[left], bottom), (anchors[-1], top), (anchors[right], bottom)
            lines.append("M" + "L".join(f"{x:.0f} {y}" for x, y in fan))
            labels.append(_label(anchors[-1], bottom - 8, name, _ARC))
            continue
        nucleus, satellite = (left, right) if node.nuclearity == "NS" else (right, left)
        anchors.append(anchors[nucleus])
        lines.append(f"M{anchors[-1]:.0f} {top}V{bottom}")
        side = 1 if node.nuclearity == "NS" else -1
        tail, head = anchors[satellite], anchors[nucleus] + 8 * side
        arcs.append(
            f"M{tail:.0f} {bottom}C{tail:.0f} {bottom - 24} {head + 14 * side:.0f} {bottom - 24} "
            f"{head:.0f} {bottom - 2}m{side} -8l{-side} 8l{7 * side} -4"
        )
        labels.append(_label((tail + head) / 2, bottom - 23, name, _ARC))
    height = 0
    for index, ((start, end), depth) in enumerate(zip(spans, depths, strict=True)):
        left_edge, y = _MARGIN + _COLUMN * start + _GAP, _y(depth)
        lines.append(f"M{left_edge} {y}h{_COLUMN * (end - start) - 2 * _GAP}")
        name = str(end) if index < count else f"{start + 1}\u2013{end}"
        labels.append(_label(left_edge + 4 * len(name), y + 12, name, "#64748b"))
        if index < count:
            text = wrap(tree.edus[index].text, _CHARACTERS_PER_LINE)
            line = f'<tspan x="{anchors[index]:.0f}" dy="{_LINE}">'
            markup = "".join(f"{line}{escape(words)} </tspan>" for words in text)
            labels.append(f'<text y="{y + 12}" fill="#0f172a">{markup}</text>')
            height = max(height, y + 12 + _LINE * len(text) + _MARGIN)
    size = f"{2 * _MARGIN + _COLUMN * count}", str(height)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{size[0]}" height="{size[1]}" '
        f'viewBox="0 0 {" ".join(size)}" font-family="Helvetica, Arial, sans-serif" '
        'font-size="11.5" text-anchor="middle"><title>RST tree</title>'
        '<rect width="100%" height="100%" fill="white"/>\n'
        f'<path fill="none" stroke="{_INK}" d="{"".join(lines)}"/>\n'
        f'<path fill="none" stroke="{_ARC}" d="{"".join(arcs)}"/>\n'
        + "\n".join(labels)
        + "\n</svg>\n"
    )


def _y(depth: int) -> int:
    return _MARGIN + _LEVEL * depth


def _label(x: float, y: int, text: str, colour: str) -> str:
    return f'<text x="{x:.0f}" y="{y}" font-size="10.5" fill="{colour}">{text}</text>'
