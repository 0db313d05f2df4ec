"""The parser's weights file: half-precision safetensors, with the encoder's revision."""

import json
from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import nn

from rst_coherence.errors import InputError
from rst_coherence.features.pretrained import MINILM, MINILM_REVISION
from rst_coherence.parsers.builtin.network import Network
from rst_coherence.storage.files import replacing

_VERSION = 1


def save_networks(path: Path, networks: Sequence[Network]) -> None:
    header = {
        "version": _VERSION,
        "networks": len(networks),
        "encoder": MINILM,
        "encoder_revision": MINILM_REVISION,
    }
    tensors = {name: value.half() for name, value in nn.ModuleList(networks).state_dict().items()}
    with replacing(path) as temporary:
        temporary.write_bytes(save(tensors, {"rst_coherence_parser": json.dumps(header)}))


def load_networks(path: Path) -> tuple[list[Network], str]:
    """The ensemble's networks, and the revision of the encoder that they were trained on."""
    try:
        with safe_open(path, "pt") as file:
            header = json.loads(file.metadata()["rst_coherence_parser"])
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (OSError, SafetensorError, KeyError, TypeError):
        raise InputError(f"{path} is not a whole file of parser weights.") from None
    if header["version"] > _VERSION:
        raise InputError(f"{path} was written by a later release; upgrade rst-coherence.")
    with torch.random.fork_rng(devices=[]):  # initialising must not disturb the caller's seed
        networks = [Network().eval() for _ in range(header["networks"])]
    nn.ModuleList(networks).load_state_dict(tensors)
    return networks, header["encoder_revision"]
