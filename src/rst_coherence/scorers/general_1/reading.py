"""One pass of the judge and the language model over a text of any length."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from rst_coherence.features.windows import even_parts, overlapping
from rst_coherence.scorers.general_1.network import WINDOW_PIECES, SentenceJudge
from rst_coherence.scorers.repeats import copied_shares, repetition
from rst_coherence.scorers.spelling import Speller
from rst_coherence.scorers.surprise import Surprise

Floats = NDArray[np.float32]
_PART_PIECES = 120  # a longer sentence is read as several
_CONTEXT_PIECES = 50  # at least this much is read on each side of a window's own sentences


@dataclass(frozen=True)
class TextReading:
    """Arrays have a row for each sentence."""

    states: NDArray[np.float32]
    outputs: NDArray[np.float32]
    surprise: float
    copied: NDArray[np.float64]
    repetition: float


class Reader:
    def __init__(self, judge: SentenceJudge, tokenizer: Any, surprise: Surprise) -> None:
        self._judge, self._tokenizer = judge, tokenizer
        self._spell, self._surprise = Speller(tokenizer), surprise

    def __call__(self, typed: Sequence[str]) -> TextReading:
        sentences = self._spell(typed)
        states, outputs = self._judge_sentences(sentences)
        copied, repeats = copied_shares(sentences), repetition(" ".join(sentences))
        return TextReading(states, outputs, self._surprise(" ".join(sentences)), copied, repeats)

    @torch.inference_mode()
    def _judge_sentences(self, sentences: list[str]) -> tuple[Floats, Floats]:
        parts: list[Sequence[int]] = []
        counts = []
        for sentence in sentences:
            ids = self._tokenizer.encode(f" {sentence}", add_special_tokens=False).ids
            own_parts = even_parts(ids, _PART_PIECES)
            counts.append(len(own_parts))
            parts += own_parts
        states, outputs, lengths = [], [], [len(part) for part in parts]
        for window in overlapping(lengths, WINDOW_PIECES, _CONTEXT_PIECES, _CONTEXT_PIECES):
            (reading,) = self._judge([parts[window.start : window.end]])
            states.append(reading.states[window.own])
            outputs.append(reading.outputs[window.own])

        def by_sentence(rows: list[torch.Tensor]) -> NDArray[np.float32]:
            return (
                torch.stack([part.mean(0) for part in torch.cat(rows).split(counts)]).cpu().numpy()
            )

        return by_sentence(states), by_sentence(outputs)
