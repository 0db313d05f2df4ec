"""Encoding many short sequences separately, without the cost of padding."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor

_PIECES_A_PASS = 320


def encode_separately(
    model: Any, sequences: Sequence[Sequence[int]], layers: Sequence[int]
) -> Iterator[Tensor]:
    """Each sequence's hidden states (pieces x layers x size), as if it were encoded alone.

    Sequences share a pass behind a block-diagonal attention mask.
    """
    start = 0
    while start < len(sequences):
        end, total = start + 1, len(sequences[start])
        while end < len(sequences) and total + len(sequences[end]) <= _PIECES_A_PASS:
            total += len(sequences[end])
            end += 1
        yield from _one_pass(model, sequences[start:end], layers)
        start = end


def first_position(model: Any) -> int:
    """RoBERTa and MPNet count positions from past their padding index, and BERT from zero."""
    padding = getattr(model.embeddings, "padding_idx", None)
    return 0 if padding is None else int(padding) + 1


def _one_pass(
    model: Any, sequences: Sequence[Sequence[int]], layers: Sequence[int]
) -> tuple[Tensor, ...]:
    lengths = [len(sequence) for sequence in sequences]
    owner = torch.repeat_interleave(torch.tensor(lengths))
    mask = torch.where(owner[:, None] == owner, 0.0, torch.finfo(torch.float32).min)
    with torch.no_grad():
        states = model(
            input_ids=torch.tensor([[piece for sequence in sequences for piece in sequence]]),
            position_ids=torch.cat([torch.arange(n) for n in lengths])[None]
            + first_position(model),
            attention_mask=mask[None, None],
            output_hidden_states=True,
        ).hidden_states
    return torch.stack([states[layer][0] for layer in layers], 1).split(lengths)
