"""A model and its optimiser in one file, so that a long training can resume."""

from collections.abc import Iterator
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import nn

from rst_coherence.errors import InputError
from rst_coherence.storage.files import replacing

_VERSION = 1
_ADAM_STATE = ("step", "exp_avg", "exp_avg_sq")


def keep_checkpoint(
    path: Path, done: int, model: nn.Module, optimiser: torch.optim.Optimizer
) -> None:
    tensors = {f"weights/{name}": value for name, value in model.state_dict().items()}
    for name, parameter in model.named_parameters():
        state = optimiser.state.get(parameter, {})
        tensors |= {f"{key}/{name}": value for key, value in state.items()}
    tensors |= {"version": torch.tensor(_VERSION), "done": torch.tensor(done)}
    with replacing(path) as temporary:
        temporary.write_bytes(save(tensors))


def resumable_epochs(
    path: Path, count: int, model: nn.Module, optimiser: torch.optim.Optimizer
) -> Iterator[int]:
    """The epochs that are still to do. Each is kept once the loop's body has finished it."""
    for epoch in range(restore_checkpoint(path, model, optimiser), count):
        yield epoch
        keep_checkpoint(path, epoch + 1, model, optimiser)


def restore_checkpoint(path: Path, model: nn.Module, optimiser: torch.optim.Optimizer) -> int:
    """Returns the `done` that it was kept with, or 0 if there is none."""
    if not path.exists():
        return 0
    try:
        tensors = load_file(path)
        if tensors["version"] != _VERSION:
            raise KeyError("version")
        model.load_state_dict({name: tensors[f"weights/{name}"] for name in model.state_dict()})
    except (SafetensorError, KeyError, RuntimeError):
        raise InputError(f"{path} is not this training's checkpoint; remove it.") from None
    for name, parameter in model.named_parameters():
        if f"step/{name}" in tensors:
            state = {k: tensors[f"{k}/{name}"].to(parameter.device, copy=True) for k in _ADAM_STATE}
            optimiser.state[parameter] = state
    return int(tensors["done"])
