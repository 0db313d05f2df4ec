"""general-1, which is kept so that published scores can be had again."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import torch

from rst_coherence.compute.threads import limit_threads
from rst_coherence.features.linear import int8_name
from rst_coherence.scorers.general_1.blend import SCALE, sentence_fits
from rst_coherence.scorers.general_1.network import SentenceJudge
from rst_coherence.scorers.general_1.reading import Reader
from rst_coherence.scorers.general_1.weights import WEIGHTS, new_judge, read_weights
from rst_coherence.scorers.surprise import load_beside
from rst_coherence.scoring.score import Score, SentenceFit
from rst_coherence.scoring.shipped import ShippedRater
from rst_coherence.text.blocks import Sentence


class General1(ShippedRater):
    name = "general-1"

    def __init__(self, path: Path = WEIGHTS, device: str = "cpu") -> None:
        self._weights = read_weights(path)
        super().__init__(path, device, int8_name())
        self.training_note = (
            f"It learned from ratings in {self._weights.rated_on}, so its figures on "
            "those texts flatter it."
        )

    def rate_sentences(self, texts: Sequence[Sequence[Sentence]]) -> list[Score]:
        with limit_threads():
            return [self._score(sentences) for sentences in texts]

    def _score(self, sentences: Sequence[Sentence]) -> Score:
        judged = self._reader([sentence.words for sentence in sentences])
        blend = self._weights.blend
        value = blend.value(judged)
        probabilities = blend.probabilities(value)
        fits = zip(sentences, sentence_fits(judged).tolist(), strict=True)
        return Score(
            label=int(probabilities.argmax()) + 1,
            probabilities=tuple(probabilities.tolist()),
            constructed_labels=False,
            score=blend.score(value),
            scale=SCALE,
            percentile=blend.percentile(value),
            sentences=tuple(SentenceFit(s.start, s.end, fit) for s, fit in fits),
            boundaries=blend.boundaries,
        )

    @cached_property
    def _reader(self) -> Reader:
        (judge, tokenizer), surprise = load_beside(self._load_judge, self._device)
        return Reader(judge, tokenizer, surprise)

    def _load_judge(self) -> tuple[SentenceJudge, Any]:
        with torch.random.fork_rng(devices=[]):  # so as not to disturb the caller's seed
            judge, tokenizer = new_judge(self._weights.design, self._device)
        judge.load_state_dict(self._weights.judge)
        return judge.eval(), tokenizer
