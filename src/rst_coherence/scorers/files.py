"""A scorer's file: its tensors, and a header whose version says which scorer it is."""

import json
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from rst_coherence.errors import InputError

KEY, LATEST_VERSION = "rst_coherence_scorer", 2


def read_header(path: Path) -> dict[str, Any]:
    try:
        with safe_open(path, "numpy") as file:
            header: dict[str, Any] = json.loads(file.metadata()[KEY])
        if header["version"] > LATEST_VERSION:
            raise InputError(f"{path} was written by a later release; upgrade rst-coherence.")
    except (OSError, SafetensorError, KeyError, TypeError, ValueError):
        raise not_whole(path) from None
    return header


def not_whole(path: Path) -> InputError:
    return InputError(
        f"{path} is not a whole file from train-scorer. For an exported model, name its folder."
    )
