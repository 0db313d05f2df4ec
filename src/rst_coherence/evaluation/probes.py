"""Damage that any scorer of coherence should notice, and changes that it should ignore."""

import random
import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from pydantic import BaseModel

from rst_coherence.text.structure import sentence_spans

_MIN_SENTENCES = 3
_PUNCTUATION = re.compile(r"(?<=\w)(?=[.,;:!?](?:\s|$))")
PROBES = {
    "shuffled": "Shuffled sentences",
    "blocks": "Shuffled blocks",
    "own_intruder": "An intruder from the same text",
    "foreign_intruder": "An intruder from another text",
    "repeated": "A repeated sentence",
    "picked": "Sentences picked at random",
}
CONTROLS = {
    "lower_case": "Lower case",
    "spaced_punctuation": "Spaces before punctuation",
    "wrapped": "Line wrapping",
}


class ProbeResult(BaseModel):
    """`preferred` is the share of pairs whose original scores higher, a tie counting as half.

    `change` is the mean size of the change, in standard deviations of the originals' scores.
    """

    pairs: int
    preferred: float
    interval: tuple[float, float]
    change: float | None


@dataclass(frozen=True)
class Change:
    probe: str
    original: str
    changed: str


def run_probes(
    score: Callable[[Sequence[str]], Sequence[float]], changes: Sequence[Change]
) -> dict[str, ProbeResult]:
    """`score` gives NaN for a text that it cannot rate, and that pair is left out."""
    from scipy.stats import binomtest  # slow to import, and most reports have no probes

    texts = list(dict.fromkeys(text for c in changes for text in (c.original, c.changed)))
    scores = dict(zip(texts, score(texts), strict=True))
    results = {}
    for probe in (*PROBES, *CONTROLS):
        pairs = np.array(
            [(scores[c.original], scores[c.changed]) for c in changes if c.probe == probe]
        )
        if len(pairs) and len(pairs := pairs[np.isfinite(pairs).all(1)]):
            drops, spread = pairs[:, 0] - pairs[:, 1], pairs[:, 0].std()
            wins = (np.sign(drops.round(9)).sum() + len(pairs)) / 2
            low, high = (
                binomtest(int(whole), len(pairs)).proportion_ci(method="wilson")[end]
                for end, whole in enumerate((np.floor(wins), np.ceil(wins)))
            )
            results[probe] = ProbeResult(
                pairs=len(pairs),
                preferred=wins / len(pairs),
                interval=(low, high),
                change=np.abs(drops).mean() / spread if spread else None,
            )
    return results


def make_changes(texts: Sequence[str], limit: int, seed: int = 0) -> list[Change]:
    """For up to `limit` of the texts that have three sentences or more."""
    rng, distinct = random.Random(seed), list(dict.fromkeys(texts))
    chosen: list[_Text] = []
    for typed in rng.sample(distinct, len(distinct)):
        if len(chosen) < limit and len(set((split := _Text(typed)).sentences)) >= _MIN_SENTENCES:
            chosen.append(split)
    changes = []
    for text in chosen:
        other = rng.choice([other for other in chosen if other is not text] or [text])
        changes += [c for c in _damage(text, other, rng) if c.changed != c.original]
        changes += _controls(text.join(text.sentences))
    return changes


class _Text:
    """Its sentences, and what stood between them, so that paragraphs keep their shape."""

    def __init__(self, text: str) -> None:
        spans = [span for paragraph in sentence_spans(text) for span in paragraph]
        self.sentences = [text[start:end] for start, end in spans]
        self._gaps = [text[a[1] : b[0]] or " " for a, b in pairwise(spans)]

    def join(self, sentences: Sequence[str]) -> str:
        gaps = [*self._gaps, " "][: len(sentences) - 1]
        return "".join(a + b for a, b in zip(sentences, [*gaps, ""], strict=True))


def _damage(text: _Text, other: _Text, rng: random.Random) -> Iterator[Change]:
    whole, count = text.sentences, len(text.sentences)

    def change(probe: str, original: list[str], changed: list[str]) -> Change:
        return Change(probe, text.join(original), text.join(changed))

    def replaced(sentences: list[str], intruder: str) -> list[str]:
        """In place of a sentence, so that length gives nothing away."""
        at = rng.randrange(1, len(sentences))
        return [*sentences[:at], intruder, *sentences[at + 1 :]]

    yield change("shuffled", whole, _reordered([[sentence] for sentence in whole], rng))
    size = 2 if count < 9 else 3
    yield change(
        "blocks", whole, _reordered([whole[i : i + size] for i in range(0, count, size)], rng)
    )
    if foreign := [sentence for sentence in other.sentences if sentence not in whole]:
        yield change("foreign_intruder", whole, replaced(whole, rng.choice(foreign)))
    first, at = sorted(rng.sample(range(count + 1), 2))
    yield change("repeated", whole, [*whole[:at], whole[first], *whole[at:]])
    if count >= 2 * _MIN_SENTENCES:  # these need more of the text than they show
        opening = whole[: count // 2]
        yield change(
            "own_intruder", opening, replaced(opening, rng.choice(whole[count // 2 + 1 :]))
        )
        yield change(
            "picked", opening, [whole[i] for i in sorted(rng.sample(range(count), count // 2))]
        )


def _reordered(blocks: list[list[str]], rng: random.Random) -> list[str]:
    order = list(range(len(blocks)))
    while order == sorted(order):
        rng.shuffle(order)
    return [sentence for at in order for sentence in blocks[at]]


def _controls(text: str) -> list[Change]:
    lines = (
        textwrap.fill(line, 72, break_long_words=False, break_on_hyphens=False)
        for line in text.split("\n")
    )
    return [
        Change("lower_case", text, text.lower()),
        Change("spaced_punctuation", text, _PUNCTUATION.sub(" ", text)),
        Change("wrapped", text, "\n".join(lines)),
    ]
