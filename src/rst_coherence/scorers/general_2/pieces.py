"""Sentences as the encoder's word pieces."""

from collections.abc import Iterable
from pathlib import Path

from rst_coherence.features.pretrained import load_tokenizer
from rst_coherence.scorers.spelling import Speller

WINDOW_PIECES = 384  # the most that the network reads at once


class Cutter:
    def __init__(self, folder: Path) -> None:
        self._tokenizer = load_tokenizer(folder)
        self.spell = Speller(self._tokenizer)
        self.markers: list[int] = self._tokenizer.encode("").ids

    def __call__(self, sentences: Iterable[str]) -> list[list[int]]:
        return [self.pieces(sentence) for sentence in self.spell(sentences)]

    def pieces(self, spelled: str) -> list[int]:
        return list(self._tokenizer.encode(spelled, add_special_tokens=False).ids)
