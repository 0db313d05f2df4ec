"""general-1, which is kept so that published scores can be had again."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from rst_coherence.compute.threads import limit_threads
from rst_coherence.features.linear import int8_name
from rst_coherence.scorers.general_1.blend import SCALE, sentence_fits
from rst_coherence.scorers.general_1.reading import Reader
from rst_coherence.scorers.general_1.weights import WEIGHTS, read_weights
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
        return Reader(*load_beside(lambda: self._weights.load_judge(self._device), self._device))
