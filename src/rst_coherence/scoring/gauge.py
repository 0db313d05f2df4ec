"""A number against its scale, in HTML that carries its own style."""

from collections.abc import Sequence
from itertools import pairwise

from rst_coherence.corpus.document import LABEL_NAMES

_BAND_COLOURS = ("#fdba9a", "#fde9a9", "#b7dcc4")
_BAND = "text-align: center; color: #0f172a; overflow: hidden; white-space: nowrap"
_PLACED = "position: absolute; transform: translateX(-50%); white-space: nowrap"


def gauge_html(value: float, scale: tuple[float, float], boundaries: Sequence[float] | None) -> str:
    """With boundaries, each class has its band."""
    low, high = scale
    edges = [low, *(boundaries or ()), high]

    def place(number: float) -> float:
        return 100 * min(max((number - low) / ((high - low) or 1), 0), 1)

    looks = zip(LABEL_NAMES, _BAND_COLOURS, strict=True)
    bands = "".join(
        f'<div style="{_BAND}; width: {place(end) - place(start):.1f}%; background: {colour}">'
        f"{name}</div>"
        for (start, end), (name, colour) in zip(
            pairwise(edges), looks if boundaries else [("higher is better", "#dbe1ea")], strict=True
        )
    )
    ticks = "".join(
        f'<span style="{_PLACED}; left: {place(edge):.1f}%">{round(edge, 2):g}</span>'
        for edge in edges
    )
    return (
        '<div style="position: relative; max-width: 34rem; margin: 0 .7em; padding: 1.2em 0 1.6em; '
        'font-size: .85em; print-color-adjust: exact">'
        f'<span style="{_PLACED}; top: 0; left: {place(value):.1f}%">&#9660;</span>'
        f'<div style="display: flex">{bands}</div>{ticks}</div>'
    )
