"""One pass of the judge and the language model over a text of any length."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.numpy import load, save

from rst_coherence.features.language_model import LanguageModel
from rst_coherence.features.windows import even_parts, overlapping
from rst_coherence.scorers.general_1.network import WINDOW_PIECES, SentenceJudge
from rst_coherence.scorers.general_1.repeats import copied_shares, ends_a_repeat, repetition
from rst_coherence.scorers.general_1.spelling import Speller
from rst_coherence.storage.cache import Cache, fingerprint
from rst_coherence.storage.code import code_fingerprint

Weights = dict[str, NDArray[Any]]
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
    """While the scorer is being built, `cache` keeps the slow results."""

    def __init__(
        self,
        judge: SentenceJudge,
        tokenizer: Any,
        language_model: LanguageModel,
        cache: Cache | None = None,
    ) -> None:
        self._judge, self._tokenizer, self._cache = judge, tokenizer, cache
        self._spell, self._language_model = Speller(tokenizer), language_model

    def __call__(self, typed: Sequence[str]) -> TextReading:
        sentences = self._spell(typed)
        judged = self._kept("judge", self._judge_sentences, sentences)
        surprise = self._kept("surprise", self._surprise, sentences)["surprise"]
        copied, repeats = copied_shares(sentences), repetition(" ".join(sentences))
        return TextReading(judged["states"], judged["outputs"], surprise, copied, repeats)

    def mean_state(self, sentences: list[str]) -> NDArray[np.float32]:
        """Of sentences that are spelled already."""
        return np.asarray(self._kept("judge", self._judge_sentences, sentences)["states"].mean(0))

    def _kept(
        self, kind: str, compute: Callable[[list[str]], Weights], sentences: list[str]
    ) -> Weights:
        if self._cache is None:
            return compute(sentences)
        key = fingerprint(self._identities[kind], sentences)
        if (entry := self._cache.get(key)) is None:
            self._cache.put(key, entry := save(compute(sentences)))
        return load(entry)

    @cached_property
    def _identities(self) -> dict[str, object]:
        weights = save({name: value.numpy() for name, value in self._judge.state_dict().items()})
        sizes = _PART_PIECES, _CONTEXT_PIECES
        return {
            "surprise": (code_fingerprint(LanguageModel.__module__), _COMMON_PIECES, _COPY_PIECES),
            "judge": (
                code_fingerprint(SentenceJudge.__module__),
                sizes,
                sha256(weights).hexdigest(),
            ),
        }

    def _surprise(self, sentences: list[str]) -> Weights:
        """A copy is no surprise, which must not pass for fluency."""
        model, text = self._language_model, " ".join(sentences) or "."
        is_copied = ends_a_repeat(model.pieces(text), _COPY_PIECES)
        return {"surprise": np.where(is_copied, np.nan, model.surprise(text))}

    @torch.inference_mode()
    def _judge_sentences(self, sentences: list[str]) -> Weights:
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

        return {"states": by_sentence(states), "outputs": by_sentence(outputs)}
