"""One pass of the judge and the language model over a text of any length."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from rst_coherence.features.language_model import LanguageModel
from rst_coherence.features.windows import even_parts, overlapping
from rst_coherence.scorers.general_1.network import WINDOW_PIECES, SentenceJudge
from rst_coherence.scorers.general_1.repeats import copied_shares, ends_a_repeat, repetition
from rst_coherence.scorers.spelling import Speller

Floats = NDArray[np.float32]
_PART_PIECES = 120  # a longer sentence is read as several
_CONTEXT_PIECES = 50  # at least this much is read on each side of a window's own sentences
_COMMON_PIECES = 8192
_COPY_PIECES = 5


@dataclass(frozen=True)
class TextReading:
    """Arrays have a row for each sentence, but `surprise` for each piece; NaN if it is copied."""

    states: NDArray[np.float32]
    outputs: NDArray[np.float32]
    surprise: NDArray[np.float32]
    copied: NDArray[np.float64]
    repetition: float


def new_language_model(folder: Path | None = None, device: str = "cpu") -> LanguageModel:
    return LanguageModel(folder, common=_COMMON_PIECES, device=device)


class Reader:
    def __init__(self, judge: SentenceJudge, tokenizer: Any, language_model: LanguageModel) -> None:
        self._judge, self._tokenizer = judge, tokenizer
        self._spell, self._language_model = Speller(tokenizer), language_model

    def __call__(self, typed: Sequence[str]) -> TextReading:
        sentences = self._spell(typed)
        states, outputs = self._judge_sentences(sentences)
        copied, repeats = copied_shares(sentences), repetition(" ".join(sentences))
        return TextReading(states, outputs, self._surprise(sentences), copied, repeats)

    def _surprise(self, sentences: list[str]) -> Floats:
        """A copy is no surprise, which must not pass for fluency."""
        model, text = self._language_model, " ".join(sentences) or "."
        is_copied = ends_a_repeat(model.pieces(text), _COPY_PIECES)
        return np.where(is_copied, np.nan, model.surprise(text))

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
