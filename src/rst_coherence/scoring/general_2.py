"""general-2, which rates a text and names its sentences' faults."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from rst_coherence.features.linear import int8_name, usable_precision
from rst_coherence.scorers.faults import KINDS, KINDS_WITH_RELATED, Fault, message
from rst_coherence.scorers.general_2.calibration import BOUNDARIES, SCALE, Numbers, on_scale
from rst_coherence.scorers.general_2.reading import Reader, TextReading
from rst_coherence.scorers.general_2.weights import PRECISION, WEIGHTS, open_reader, read_weights
from rst_coherence.scoring.score import Score, SentenceFit
from rst_coherence.scoring.shipped import ShippedRater
from rst_coherence.text.blocks import Sentence

_OTHER_FAULTS_CHANCE = 0.25  # the least at which a sentence's second fault is shown


class General2(ShippedRater):
    name = "general-2"
    fault_kinds = KINDS

    def __init__(self, path: Path = WEIGHTS, device: str = "cpu") -> None:
        self.header, self._tensors = read_weights(path)
        super().__init__(path, device, f"{usable_precision(PRECISION, device)}+{int8_name()}")
        self.training_note = (
            "It learned from texts of SummEval, EssayJudge, HANNA and other sets that its model "
            "card lists, so its figures on those texts flatter it."
            if path == WEIGHTS
            else f"It learned from {', '.join(self.header.trained_on)}."
        )

    def rate_sentences(self, texts: Sequence[Sequence[Sentence]]) -> list[Score]:
        readings = self._reader([[sentence.words for sentence in text] for text in texts])
        return list(map(self._score, texts, readings))

    def _score(self, sentences: Sequence[Sentence], judged: TextReading) -> Score:
        calibration = self.header.calibration
        value = calibration.value(judged)
        fits = []
        for sentence, chances, related in zip(
            sentences, calibration.chances(judged), judged.related, strict=True
        ):
            fit = float(chances[0])
            faults = _faults(chances[1:], related, sentences) if fit < calibration.threshold else ()
            fits.append(SentenceFit(sentence.start, sentence.end, fit, faults))
        score = float(on_scale(value))
        return Score(
            label=int(np.digitize(score, BOUNDARIES)) + 1,
            probabilities=tuple(calibration.probabilities(value).tolist()),
            constructed_labels=False,
            score=score,
            scale=SCALE,
            percentile=calibration.percentile(value),
            sentences=tuple(fits),
            boundaries=BOUNDARIES,
        )

    @cached_property
    def _reader(self) -> Reader:
        return open_reader(self.header.design, self._tensors, self._device)


def _faults(
    chances: Numbers, related: int | None, sentences: Sequence[Sentence]
) -> tuple[Fault, ...]:
    earlier = "" if related is None else sentences[related].words
    possible = [
        Fault(kind, chance, message(kind, earlier), related if kind in KINDS_WITH_RELATED else None)
        for kind, chance in zip(KINDS, chances.tolist(), strict=True)
        if related is not None or kind not in KINDS_WITH_RELATED
    ]
    first, *others = sorted(possible, key=lambda fault: -fault.chance)
    return (first, *(fault for fault in others if fault.chance >= _OTHER_FAULTS_CHANCE))
