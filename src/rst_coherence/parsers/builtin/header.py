"""What a parser's weights file says of itself. Reading it needs no PyTorch."""

import json
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from rst_coherence.errors import InputError

HEADER_KEY = "rst_coherence_parser"
VERSION = 2  # it has adapters; a file without them is still written as version 1


def read_header(path: Path) -> dict[str, Any]:
    try:
        with safe_open(path, "np") as file:
            header = dict(json.loads(file.metadata()[HEADER_KEY]))
    except (OSError, SafetensorError, KeyError, TypeError):
        raise InputError(f"{path} is not a whole file of parser weights.") from None
    if header["version"] > VERSION:
        raise InputError(f"{path} was written by a later release; upgrade rst-coherence.")
    return header
