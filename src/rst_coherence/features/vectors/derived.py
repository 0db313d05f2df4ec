"""Static 300-d word vectors derived from all-MiniLM-L6-v2.

A word's vector is the mean of its word pieces' input embeddings, on their 300 principal axes.
It depends on the word alone, so words met later get vectors in the same space.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from tokenizers import Tokenizer

from rst_coherence.features.pretrained import MINILM, encoder_folder, load_tokenizer
from rst_coherence.features.vectors.table import WordVectors

SIZE = 300
_LENGTH = 6.0  # about that of a GloVe vector, so that the same learning rates suit both


@cache
def _pieces() -> tuple[Tokenizer, NDArray[np.float64]]:
    folder = encoder_folder(MINILM)
    with safe_open(folder / "model.safetensors", "numpy") as weights:
        table = weights.get_tensor("embeddings.word_embeddings.weight").astype(np.float64)
    table -= table.mean(axis=0)
    axes = np.linalg.eigh(table.T @ table).eigenvectors[:, ::-1][:, :SIZE]
    # An eigenvector's sign is arbitrary, and must not differ between machines.
    axes *= np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(SIZE)])
    return load_tokenizer(folder), table @ axes


def derive_vectors(words: Sequence[str]) -> WordVectors:
    tokenizer, table = _pieces()
    unknown = tokenizer.token_to_id("[UNK]")
    known: list[str] = []
    matrix = np.empty((len(words), SIZE), np.float32)
    for word in words:
        encoding = tokenizer.encode(word, add_special_tokens=False)
        if pieces := [piece for piece in encoding.ids if piece != unknown]:
            vector = table[pieces].mean(axis=0)
            matrix[len(known)] = vector * _LENGTH / np.linalg.norm(vector)
            known.append(word)
    return WordVectors(known, matrix[: len(known)])
