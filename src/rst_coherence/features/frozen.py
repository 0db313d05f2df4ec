"""Running a frozen pretrained encoder over sequences of word pieces."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from rst_coherence.errors import SettingsError
from rst_coherence.features.bert import Bert, is_plain_bert, misfit
from rst_coherence.features.linear import usable_precision
from rst_coherence.features.pretrained import read_config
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
        config = read_config(folder)
        self._run: Callable[[Sequences], list[Tensor]] = (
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


def used_precision(folder: Path, precision: str, device: str) -> str:
    """What asking for `precision` gives with this model, on this machine."""
    return usable_precision(precision, device) if is_plain_bert(read_config(folder)) else "float32"


def checked_model(folder: Path) -> Any:
    """As `transformers` loads it, which would make up any weights that do not fit."""
    from transformers import AutoConfig, AutoModel
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        if AutoConfig.from_pretrained(folder).is_encoder_decoder:
            raise ValueError("it has a decoder too")
        model, loading = AutoModel.from_pretrained(
            folder, dtype=torch.float32, output_loading_info=True, ignore_mismatched_sizes=True
        )
        model.eval().requires_grad_(False)(torch.zeros(1, 4, dtype=torch.long))
    except Exception as error:  # each architecture has errors of its own
        cause = str(error).strip().partition("\n")[0]
        raise SettingsError(f"{folder} is not a BERT-style encoder ({cause}).") from None
    made_up = [*loading["missing_keys"], *(name for name, *_ in loading["mismatched_keys"])]
    if made_up := sorted(name for name in made_up if "pooler" not in name):  # which is not used
        raise misfit(folder, f"{len(made_up)} are missing or misshapen, such as {made_up[0]}")
    return model


def _other(folder: Path, layers: int | None, device: str) -> Callable[[Sequences], list[Tensor]]:
    model = checked_model(folder).to(device)

    def run(sequences: Sequences) -> list[Tensor]:
        outputs = [
            model(torch.tensor([ids], device=device), output_hidden_states=True)
            for ids in sequences
        ]
        kept = (output.hidden_states[: layers and layers + 1] for output in outputs)
        return [torch.cat(layer, 1)[0] for layer in zip(*kept, strict=True)]

    return run
