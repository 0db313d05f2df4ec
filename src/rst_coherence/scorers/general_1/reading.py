"""One pass of the judge and the language model over a text of any length."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray

from rst_coherence.features.windows import even_parts, overlapping
from rst_coherence.scorers.general_1.network import WINDOW_PIECES, SentenceJudge
from rst_coherence.scorers.repeats import copied_shares, repetition
from rst_coherence.scorers.spelling import Speller
from rst_coherence.scorers.surprise import Surprise, mean_surprise

Floats = NDArray[np.float32]
_PART_PIECES = 120  # a longer sentence is read as several
_CONTEXT_PIECES = 50  # at least this much is read on each side of a window's own sentences


@dataclass(frozen=True)
class TextReading:
    """Arrays have an entry for each sentence."""

    states: NDArray[np.float32]
    outputs: NDArray[np.float32]
    surprise: float
    copied: NDArray[np.float64]
    repetition: float


class Reader:
    def __init__(self, judge: SentenceJudge, surprise: Surprise) -> None:
        self._judge, self._backbone = judge, judge.encoder.backbone
        self._spell, self._surprise = Speller(self._backbone.tokenizer), surprise

    def __call__(self, typed: Sequence[str]) -> TextReading:
        sentences = self._spell(typed)
        states, outputs = self._judge_sentences(sentences)
        copied, repeats = copied_shares(sentences), repetition(" ".join(sentences))
        return TextReading(
            states, outputs, mean_surprise(self._surprise(sentences)), copied, repeats
        )

    @torch.inference_mode()
    def _judge_sentences(self, sentences: list[str]) -> tuple[Floats, Floats]:
        cut = [even_parts(self._backbone.pieces(f" {text}"), _PART_PIECES) for text in sentences]
        parts = [part for sentence in cut for part in sentence]
        states, outputs, lengths = [], [], [len(part) for part in parts]
        for window in overlapping(lengths, WINDOW_PIECES, _CONTEXT_PIECES, _CONTEXT_PIECES):
            its_states, its_outputs = self._judge(parts[window.start : window.end])
            states.append(its_states[window.own])
            outputs.append(its_outputs[window.own])

        def by_sentence(by_window: list[torch.Tensor]) -> Floats:
            groups = torch.cat(by_window).split([len(sentence) for sentence in cut])
            return torch.stack([group.mean(0) for group in groups]).cpu().numpy()

        return by_sentence(states), by_sentence(outputs)
