"""A parser's weights file: half-precision safetensors, with the encoder's revision."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors.torch import load_file, save
from torch import nn

from rst_coherence.features.pretrained import MINILM, REVISIONS, ROBERTA
from rst_coherence.parsers.builtin.context import ContextEncoder
from rst_coherence.parsers.builtin.features import Features, TokenEncoder
from rst_coherence.parsers.builtin.header import HEADER_KEY, VERSION, read_header
from rst_coherence.parsers.builtin.network import Network
from rst_coherence.parsers.builtin.tokens import Tokens
from rst_coherence.storage.files import replacing

_ADAPTERS = "encoder."


@dataclass(frozen=True)
class Ensemble:
    networks: Sequence[Network]
    encode: Callable[[Tokens], Features]


def save_networks(
    path: Path, networks: Sequence[nn.Module], adapted: ContextEncoder | None = None
) -> None:
    encoder = ROBERTA if adapted else MINILM
    header = {
        "version": VERSION if adapted else 1,
        "networks": len(networks),
        "encoder": encoder,
        "encoder_revision": REVISIONS[encoder],
    }
    weights = nn.ModuleList(networks).state_dict()
    weights |= adapted.state_dict(prefix=_ADAPTERS) if adapted else {}
    tensors = {name: value.half() for name, value in weights.items()}
    with replacing(path) as temporary:
        temporary.write_bytes(save(tensors, {HEADER_KEY: json.dumps(header)}))


def load_ensemble(path: Path, device: str = "cpu") -> Ensemble:
    """Only the encoder goes to `device`; the networks are small, and compiled for the CPU."""
    header, tensors = read_header(path), load_file(path)
    names = [name for name in tensors if name.startswith(_ADAPTERS)]
    adapters = {name.removeprefix(_ADAPTERS): tensors.pop(name) for name in names}
    with torch.random.fork_rng(devices=[]):  # initialising must not disturb the caller's seed
        size = tensors["0.states.weight"].shape[1]
        networks = [Network(size).eval() for _ in range(header["networks"])]
        nn.ModuleList(networks).load_state_dict(tensors)
        if not adapters:
            return Ensemble(networks, TokenEncoder(header["encoder_revision"], device))
        encoder = ContextEncoder(header["encoder"], header["encoder_revision"], device)
    encoder.load_state_dict(adapters)
    return Ensemble(networks, encoder.encode)
