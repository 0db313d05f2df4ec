"""Which passages lower a text's score: each is taken out in turn, and the rest is scored again."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from jinja2 import Environment, StrictUndefined

from rst_coherence.corpus.document import LABEL_NAMES, Document
from rst_coherence.parsers.interface import Failure
from rst_coherence.scoring.card import CONSTRUCTED
from rst_coherence.scoring.rater import Rater, Score
from rst_coherence.trees.svg import write_svg

_MAX_PASSAGES = 30  # each costs a parse, so a long text's sentences are grouped
_SHOWN = 3


@dataclass(frozen=True)
class Passage:
    """`gain` is how much the expected class rises without it, allowing for the lost length."""

    start: int
    end: int
    gain: float


def passage_gains(rater: Rater, document: Document, score: Score) -> list[Passage]:
    sentences, text = document.sentences, document.text
    if len(sentences) < 2:
        return []
    groups = np.array_split(range(len(sentences)), min(len(sentences), _MAX_PASSAGES))
    spans = [(sentences[group[0]].start, sentences[group[-1]].end) for group in groups]
    shortened = rater.prepare([text[:start] + text[end:].lstrip(" ") for start, end in spans])
    usable = {s: d for s, d in zip(spans, shortened, strict=True) if not isinstance(d, Failure)}
    if not usable:
        return []
    gains = np.array([rest.expected for rest in rater.rate(list(usable.values()))]) - score.expected
    # A model that rewards length loses by every cut, which would hide the passages that harm.
    lengths = np.array([end - start for start, end in usable])
    gains -= min(np.median(gains / lengths), 0) * lengths
    return [Passage(*span, gain) for span, gain in zip(usable, gains.tolist(), strict=True)]


def explanation_page(rater: Rater, rated: Sequence[tuple[str, Document, Score]]) -> str:
    sections = []
    for name, document, score in rated:
        passages = sorted(passage_gains(rater, document, score), key=lambda p: -p.gain)
        worst = [passage for passage in passages[:_SHOWN] if passage.gain > 0]
        pieces: list[tuple[str, int | None]] = []
        cursor = 0
        for passage in sorted(worst, key=lambda p: p.start):
            pieces.append((document.text[cursor : passage.start], None))
            pieces.append((document.text[passage.start : passage.end], worst.index(passage) + 1))
            cursor = passage.end
        pieces.append((document.text[cursor:], None))
        sections.append(
            {
                "name": name,
                "score": score,
                "pieces": pieces,
                "worst": [(document.text[p.start : p.end], p.gain) for p in worst],
                "tree": write_svg(document.tree),
            }
        )
    source = Path(__file__).with_name("explanation.html").read_text("utf-8")
    page = Environment(autoescape=True, undefined=StrictUndefined).from_string(source)
    constructed = any(score.constructed_labels for _, _, score in rated)
    return page.render(sections=sections, names=LABEL_NAMES, notice=CONSTRUCTED * constructed)
