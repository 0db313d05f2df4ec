"""Which device PyTorch work runs on."""

from typing import Literal, get_args

from rst_coherence.errors import InputError, UnavailableError

Device = Literal["auto", "cpu", "cuda", "mps"]


def resolve_device(device: str) -> str:
    """`auto` becomes the best that is there; naming an absent one is an error."""
    if device == "cpu":
        return device
    if device not in get_args(Device):
        raise InputError(f"The device is one of {', '.join(get_args(Device))}, not {device!r}.")
    import torch

    found = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    if device == "auto":
        return next((name for name, is_there in found.items() if is_there), "cpu")
    if not found[device]:
        raise UnavailableError(
            f"The device is set to {device}, but PyTorch finds no {device.upper()} device. Set it "
            "to cpu or auto, or install a build of PyTorch that supports it."
        )
    return device
