"""A tree down the page as a picture: the same brackets as in HTML, at a phone's width."""

from html import escape

from rst_coherence.trees.brackets import Bracket, strokes_and_units
from rst_coherence.trees.lettering import width_in_ems, wrap_to_width
from rst_coherence.trees.tree import Nuclearity, Tree

_WIDTH, _MARGIN, _STEP = 440, 12, 12
_TEXT_SIZE, _LABEL_SIZE, _LINE_HEIGHT = 14, 12, 1.35
_BOLD = 1.13  # how much wider than plain letters
_INK, _FAINT = "#0f172a", "#5b6779"
_COLOURS = {"NS": "#b45309", "SN": "#b45309", "NN": "#2563c4"}
_ARROWS = {"NS": "↑ ", "SN": "↓ ", "NN": ""}
_KEY: dict[Nuclearity, str] = {
    "NS": "A satellite supports the text that its arrow points to, its nucleus. "
    "“4–6 → 3” says that units 4 to 6 support unit 3.",
    "NN": "Nuclei of equal weight share a bracket, as in “1 + 2”.",
}


class _Page:
    """Shapes, added from top to bottom."""

    def __init__(self) -> None:
        self.shapes: list[str] = []
        self.y = _MARGIN
        self._bracket_tops: list[int] = []

    @property
    def _x(self) -> int:
        return _MARGIN + _STEP * len(self._bracket_tops)

    def write(self, lead: str, colour: str, text: str, size: int, ink: str) -> None:
        """Wrapped text, with a bold number or name hanging before it."""
        indent = round(_LABEL_SIZE * (width_in_ems(lead) * _BOLD + 0.4)) if lead else 0
        left, line_height = self._x + indent, round(size * _LINE_HEIGHT)
        lines = wrap_to_width(text, (_WIDTH - _MARGIN - left) / size) or [""]
        baseline = self.y + size
        if lead:
            self.shapes.append(
                f'<text x="{self._x}" y="{baseline}" font-size="{_LABEL_SIZE}" '
                f'font-weight="bold" fill="{colour}">{lead}</text>'
            )
        spans = "".join(
            f'<tspan x="{left}" y="{baseline + line_height * number}">{escape(line)} </tspan>'
            for number, line in enumerate(lines)
        )
        self.shapes.append(f'<text font-size="{size}" fill="{ink}">{spans}</text>')
        self.y += line_height * len(lines) + 2

    def label(self, bracket: Bracket, arrow: str = "") -> None:
        colour = _COLOURS[bracket.nuclearity]
        self.write(arrow + bracket.relation, colour, bracket.detail, _LABEL_SIZE, _FAINT)

    def open_bracket(self) -> None:
        self._bracket_tops.append(self.y + 2)
        self.y += 3

    def divide(self) -> None:
        self.shapes.append(
            f'<path d="M{self._x} {self.y + 1}H{_WIDTH - _MARGIN}" stroke="{_COLOURS["NN"]}" '
            'stroke-width=".7" stroke-dasharray="1 2"/>'
        )
        self.y += 4

    def close_bracket(self, nuclearity: Nuclearity) -> None:
        top, bottom = self._bracket_tops.pop(), self.y - 1
        x = self._x + 1
        outline = {
            "NS": f"M{x + 5} {bottom}q-5 0-5-5V{top}m-3 5l3-5l3 5",
            "SN": f"M{x + 5} {top}q-5 0-5 5V{bottom}m-3-5l3 5l3-5",
            "NN": f"M{x + 5} {top}h-5V{bottom}h5",
        }[nuclearity]
        self.shapes.append(
            f'<path d="{outline}" fill="none" stroke="{_COLOURS[nuclearity]}" stroke-width="1.3"/>'
        )
        self.y += 2


def write_svg(tree: Tree) -> str:
    """Self-contained and free of ids, so that a page may hold many."""
    page = _Page()
    for item in strokes_and_units(tree):
        if isinstance(item, int):
            page.write(str(item + 1), _FAINT, tree.edus[item].text, _TEXT_SIZE, _INK)
        elif item.kind == "open":
            page.open_bracket()
            page.label(item.bracket)
        elif item.kind == "divide":
            page.divide()
        elif item.kind == "close":
            page.close_bracket(item.bracket.nuclearity)
        else:
            page.label(item.bracket, _ARROWS[item.bracket.nuclearity])
    page.y += 2 * _MARGIN
    for nuclearity, meaning in _KEY.items():
        page.open_bracket()
        page.write("", _FAINT, meaning, _LABEL_SIZE, _FAINT)
        page.close_bracket(nuclearity)
    height = page.y + _MARGIN
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{_WIDTH}" height="{height}" '
        f'viewBox="0 0 {_WIDTH} {height}" style="max-width:100%;height:auto" '
        'font-family="Helvetica, Arial, sans-serif"><title>RST tree</title>'
        '<rect width="100%" height="100%" fill="white"/>\n' + "\n".join(page.shapes) + "\n</svg>\n"
    )
