"""A score against its scale, in HTML."""

from html import escape

from rst_coherence.corpus.document import LABEL_NAMES
from rst_coherence.scoring.score import Score


def in_words(score: Score) -> str:
    low, high = score.scale
    text = f"{score.score:.2f} on a scale of {low:g} to {high:g}"
    if score.percentile is None:
        return text
    return f"{text}, higher than {min(score.percentile, 99):.0f}% of the rated texts"


def score_html(score: Score) -> str:
    low, high = score.scale
    place = 100 * min(max((score.score - low) / ((high - low) or 1), 0), 1)
    warnings = "".join(f"<p><b>Warning:</b> {escape(warning)}</p>" for warning in score.warnings)
    return (
        '<div style="max-width: 34rem; print-color-adjust: exact">'
        f"<p><b>{LABEL_NAMES[score.label - 1].capitalize()}</b>: {in_words(score)}.</p>"
        '<div style="height: 12px; border-radius: 6px; background: #dbe1ea">'
        f'<div style="width: {place:.1f}%; height: 100%; border-radius: 6px; background: #0060a0">'
        '</div></div><div style="display: flex; justify-content: space-between; font-size: .8em">'
        f"<span>{low:g} (incoherent)</span><span>{high:g} (coherent)</span></div>{warnings}</div>"
    )
