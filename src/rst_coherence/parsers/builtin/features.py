"""The frozen encoder's view of each token."""

from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from rst_coherence.features.frozen import FrozenEncoder, mean_rows
from rst_coherence.features.pretrained import MINILM, encoder_folder, load_tokenizer
from rst_coherence.features.windows import even_parts
from rst_coherence.parsers.builtin.tokens import INSIDE, Tokens

LAYERS = (2, 4, 6)
ENCODER_SIZE = 384
STATE_SIZE = len(LAYERS) * ENCODER_SIZE
_TOKENS_PER_WINDOW = 120
_PIECES_PER_TOKEN = 4  # so that a window always fits the encoder's 512 positions


class Features(NamedTuple):
    """An entry for each token. `states` is tokens x (layers * encoder size), in half precision."""

    states: Tensor
    boundaries: Tensor
    shapes: Tensor
    buckets: Tensor

    @classmethod
    def of(cls, tokens: Tokens, states: Tensor) -> "Features":
        marks = tokens.boundaries, tokens.shapes, tokens.buckets
        return cls(states, *map(torch.from_numpy, marks))


class TokenEncoder:
    def __init__(self, revision: str, device: str = "cpu") -> None:
        folder = encoder_folder(MINILM, revision)
        self._tokenizer, self._model = load_tokenizer(folder), FrozenEncoder(folder, device=device)
        self._pieces = lru_cache(2**15)(self._split)
        self._first, self._last = map(self._tokenizer.token_to_id, ("[CLS]", "[SEP]"))

    def __call__(self, tokens: Tokens) -> Features:
        """Sentences are encoded apart, and a long one in even windows."""
        pieces = [self._pieces(word) for word in tokens.words]
        edges = [*np.flatnonzero(tokens.boundaries != INSIDE), len(pieces)]
        windows = [
            window
            for start, end in pairwise(edges)
            for window in even_parts(pieces[start:end], _TOKENS_PER_WINDOW)
        ]
        sequences = [[self._first, *(p for ids in w for p in ids), self._last] for w in windows]
        rows = []
        for window, layers in zip(windows, self._model(sequences), strict=True):
            states = torch.cat([layers[layer][1:-1] for layer in LAYERS], 1)
            rows.append(mean_rows(states, [len(ids) for ids in window]).half())
        return Features.of(tokens, torch.cat(rows).cpu())

    def _split(self, word: str) -> list[int]:
        plain = word[:100].encode(errors="replace").decode().replace("\u2019", "'")
        ids = self._tokenizer.encode(plain, add_special_tokens=False).ids
        return list(ids[:_PIECES_PER_TOKEN] or [self._tokenizer.token_to_id("[UNK]")])
