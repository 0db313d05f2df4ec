"""Running a frozen pretrained encoder over sequences of word pieces."""

import json
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import torch
from torch import Tensor

from rst_coherence.features.bert import Bert, is_plain_bert
from rst_coherence.features.windows import overlapping

Sequences = Sequence[Sequence[int]]
_PIECES_PER_PASS = 768  # enough to keep the products efficient


class FrozenEncoder:
    """The model in a folder, cut to its first `layers` if they are given."""

    def __init__(
        self,
        folder: Path,
        layers: int | None = None,
        precision: str = "float32",
        device: str = "cpu",
    ) -> None:
        config = json.loads((folder / "config.json").read_bytes())
        self._run = (
            Bert(folder, config, layers, precision, device)
            if is_plain_bert(config)
            else _other(folder, layers, device)
        )

    def __call__(self, sequences: Sequences) -> Iterator[list[Tensor]]:
        """For each sequence alone, its embeddings and each layer's states (pieces x size)."""
        lengths = [len(sequence) for sequence in sequences]
        for start, _, _, end in overlapping(lengths, _PIECES_PER_PASS):
            layers = self._run(sequences[start:end])
            by_sequence = [states.split(lengths[start:end]) for states in layers]
            yield from map(list, zip(*by_sequence, strict=True))


def mean_rows(rows: Tensor, lengths: Sequence[int]) -> Tensor:
    """The mean of each run of rows, or zeros for an empty one."""
    offsets = torch.tensor([0, *lengths[:-1]], device=rows.device).cumsum(0)
    return torch.nn.functional.embedding_bag(
        torch.arange(len(rows), device=rows.device), rows, offsets, mode="mean"
    )


def _other(folder: Path, layers: int | None, device: str) -> Callable[[Sequences], list[Tensor]]:
    from transformers import AutoModel
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    model = AutoModel.from_pretrained(folder, dtype=torch.float32).eval().requires_grad_(False)
    model.to(device)

    def run(sequences: Sequences) -> list[Tensor]:
        outputs = [
            model(torch.tensor([ids], device=device), output_hidden_states=True)
            for ids in sequences
        ]
        kept = (output.hidden_states[: layers and layers + 1] for output in outputs)
        return [torch.cat(layer, 1)[0] for layer in zip(*kept, strict=True)]

    return run
