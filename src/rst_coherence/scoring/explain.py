"""A page that shows a text as typed, its faults or the passages that cost it most, and its tree."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, StrictUndefined

from rst_coherence.errors import InputError
from rst_coherence.parsers.api import parse_prose
from rst_coherence.scoring.card import CONSTRUCTED
from rst_coherence.scoring.score import Fault, Rater, Score, SentenceFit, score_html
from rst_coherence.scoring.scorer import open_rater, plain_scores
from rst_coherence.text.blocks import read_prose
from rst_coherence.text.reading import USUAL_READING, Reading
from rst_coherence.trees.outline import TREE_CSS, TREE_KEY, tree_html

_MAX_PASSAGES = 30  # each costs a parse, so a long text's sentences are grouped
_LOW_FITS = (0.15, 0.4)  # below these a sentence is marked strongly, and mildly
_LARGE_GAINS = (0.25, 0.12)  # likewise, as shares of the scale
_SURE_FIT = 0.2  # below this, a sentence whose fault is named is marked strongly
_WEAKEST_SHOWN = 3
_RATED_TEXTS = {  # a file from train-scorer has texts of its own
    "general-1": "1,500 summaries, stories and essays that people rated, mostly by programs",
    "general-2": "model-labelled texts that were held out from its training, most with faults",
}


@dataclass(frozen=True)
class Passage:
    """`harm` orders passages, and `level` is 2 for a strong mark, 1 for a mild one, or 0."""

    start: int
    end: int
    figure: float  # its fit, or the text's score without it
    harm: float
    level: int
    faults: tuple[Fault, ...] = ()


def judge_passages(
    rater: Rater, text: str, score: Score, reading: Reading = USUAL_READING
) -> list[Passage]:
    if score.sentences is not None:
        return [
            Passage(s.start, s.end, s.fit, -s.fit, _level(s, score), s.faults)
            for s in score.sentences
        ]
    sentences = [(s.start, s.end) for s in read_prose(text, reading).sentences]
    if len(sentences) < 2:
        return []
    groups = np.array_split(range(len(sentences)), min(len(sentences), _MAX_PASSAGES))
    spans = [(sentences[group[0]][0], sentences[group[-1]][1]) for group in groups]
    shortened = [text[:start] + text[end:].lstrip(" ") for start, end in spans]
    without = np.array(plain_scores(rater.rate(shortened, reading)))
    if np.isnan(without).all():
        return []
    # A model that rewards length loses by every cut, which would hide the passages that harm.
    gains, lengths = without - score.score, np.diff(spans)[:, 0]
    harms = gains - min(np.nanmedian(gains / lengths), 0) * lengths
    bars = np.array(_LARGE_GAINS) * (score.scale[1] - score.scale[0])
    return [
        Passage(*span, rest, harm, int((harm > bars).sum()) if rest > score.score else 0)
        for span, rest, harm in zip(spans, without.tolist(), harms.tolist(), strict=True)
        if np.isfinite(rest)
    ]


def explanation_page(
    rater: Rater, rated: Sequence[tuple[str, str, Score]], reading: Reading
) -> str:
    """`rated` has each text's name, the text and its score."""
    sections = [
        _section(f"text{number}", name, text, score, rater, reading)
        for number, (name, text, score) in enumerate(rated)
    ]
    source = Path(__file__).with_name("explanation.html").read_text("utf-8")
    page = Environment(autoescape=True, undefined=StrictUndefined).from_string(source)
    notice = CONSTRUCTED if any(score.constructed_labels for _, _, score in rated) else ""
    return page.render(sections=sections, notice=notice, tree_css=TREE_CSS, tree_key=TREE_KEY)


def _level(sentence: SentenceFit, score: Score) -> int:
    if _scorer(score) == "general-1":  # it names no faults
        return sum(sentence.fit < low for low in _LOW_FITS)
    return 1 + (sentence.fit < _SURE_FIT) if sentence.faults else 0


def _scorer(score: Score) -> str:
    return score.signature.partition("|")[0]


def _rated_texts(score: Score, reading: Reading) -> str | None:
    if (name := _scorer(score)) not in _RATED_TEXTS:
        return None
    weights = open_rater(name).signature(reading).split("|")[1]
    return _RATED_TEXTS[name] if weights in score.signature else "those that set this file's scale"


def _section(
    anchor: str, name: str, text: str, score: Score, rater: Rater, reading: Reading
) -> dict[str, Any]:
    passages = judge_passages(rater, text, score, reading)
    try:
        tree = parse_prose(text, reading)
    except InputError:  # it is too long for the parser, but not for the scorer
        tree = None
    ends = [edu.end or 0 for edu in tree.edus] if tree else []
    units = [range(bisect_right(ends, p.start), bisect_left(ends, p.end) + 1) for p in passages]
    marks: dict[int, str] = {}
    for passage, own in zip(passages, units, strict=True):
        if passage.level:
            kinds = ", ".join(fault.kind.replace("_", " ") for fault in passage.faults)
            marks |= dict.fromkeys(own, "") | dict.fromkeys(own[:1], kinds)
    by_harm = sorted(range(len(passages)), key=lambda at: -passages[at].harm)
    gaps = zip([0, *(p.end for p in passages)], [*(p.start for p in passages), None], strict=True)
    sentences = len(read_prose(text, reading).sentences)
    return {
        "anchor": anchor,
        "name": name,
        "text": text,
        "score": score,
        "gauge": score_html(score),
        "scorer": _scorer(score),
        "rated_texts": _rated_texts(score, reading),
        "passages": passages,
        "first_units": [own.start for own in units],
        "gaps": [text[start:end] for start, end in gaps],
        "marked": [at for at in by_harm if passages[at].level],
        "weakest": by_harm[:_WEAKEST_SHOWN],
        "is_grouped": score.sentences is None and sentences > _MAX_PASSAGES,
        "tree": tree and tree_html(tree, anchor, marks),
    }
