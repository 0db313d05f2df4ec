"""Which device PyTorch work runs on."""

import subprocess
import sys
from functools import cache
from typing import Literal, get_args

from rst_coherence.errors import InputError, UnavailableError

Device = Literal["auto", "cpu", "cuda", "mps"]
# PyTorch's builds, newest first, with the oldest driver and compute capability that each runs on.
_CUDA_BUILDS = (("CUDA 13.0 (cu130)", 580, 7.5), ("CUDA 12.6 (cu126)", 525, 5.0))


def resolve_device(device: str) -> str:
    """`auto` becomes the best that works; naming one that does not is an error."""
    if device not in get_args(Device):
        raise InputError(f"The device is one of {', '.join(get_args(Device))}, not {device!r}.")
    if device == "auto":
        return _best_device()
    if device != "cpu" and (fault := kernel_fault(device)):
        raise UnavailableError(f"The device is set to {device}, but {fault} Or set it to cpu.")
    return device


@cache
def kernel_fault(device: str) -> str | None:
    """Why a product cannot run there. PyTorch also lists GPUs for which its build has no code."""
    import torch

    try:
        square = torch.ones(8, 8, device=device)
        (square @ square).tanh().sum().item()
    except (AssertionError, RuntimeError) as error:
        cause = str(error).strip().partition("\n")[0][:120].rstrip(".")
        advice = (device == "cuda" and _cuda_advice()) or "Install a build that supports it."
        return f"PyTorch {torch.__version__} cannot run on {device.upper()} ({cause}). {advice}"
    return None


@cache
def _best_device() -> str:
    if not kernel_fault("cuda"):
        return "cuda"
    if _cuda_advice():
        print(f"Warning: the GPU is not used. {kernel_fault('cuda')}", file=sys.stderr)
    return "cpu" if kernel_fault("mps") else "mps"


def _cuda_advice() -> str | None:
    """None if the machine has no NVIDIA GPU."""
    query = ["nvidia-smi", "--query-gpu=name,driver_version,compute_cap", "--format=csv,noheader"]
    try:
        answer = subprocess.run(query, capture_output=True, text=True).stdout
    except OSError:
        return None
    try:
        name, driver, capability = answer.partition("\n")[0].split(", ")
        for build, least_driver, least_capability in _CUDA_BUILDS:
            if int(driver.split(".")[0]) >= least_driver and float(capability) >= least_capability:
                return (
                    f"For the {name} with driver {driver}, install PyTorch's {build} build: see "
                    "https://pytorch.org/get-started/locally/."
                )
    except ValueError:  # a driver that is old, or not loaded, gives no such answer
        pass
    return "It needs an NVIDIA driver of version 525 or later, and a GPU of 2014 or later."
