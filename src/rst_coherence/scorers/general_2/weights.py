"""general-2's file: the adapters and the head in half precision, and the calibration."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal

import torch
from pydantic import ValidationError
from safetensors.torch import load_file, save
from torch import Tensor

from rst_coherence.features.adapted import folded
from rst_coherence.features.deberta import Deberta
from rst_coherence.features.pretrained import encoder_folder
from rst_coherence.scorers.files import KEY, not_whole, read_header
from rst_coherence.scorers.general_2.calibration import Calibration
from rst_coherence.scorers.general_2.network import Design, Judge
from rst_coherence.scorers.general_2.pieces import Cutter
from rst_coherence.scorers.general_2.reading import Reader
from rst_coherence.scorers.surprise import load_beside
from rst_coherence.storage.cache import fingerprint
from rst_coherence.storage.files import replacing
from rst_coherence.storage.section import Section

WEIGHTS = Path(__file__).with_name("general-2.safetensors")
PRECISION = "bfloat16"  # eight bits would move a score by a tenth between processors
_TRACED_LETTERS = 90


class Header(Section):
    """`trained_on` names the files that it learned from, and `seen` has each text's `trace`."""

    version: Literal[2] = 2
    design: Design
    calibration: Calibration
    trained_on: list[str]
    seen: list[str]


def trace(text: str) -> str:
    """A short hash of a text's opening letters, by which to leave it out of a measurement."""
    return fingerprint("".join(filter(str.isalpha, text.lower()))[:_TRACED_LETTERS])[:8]


def write_weights(path: Path, header: Header, tensors: Mapping[str, Tensor]) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(save(as_stored(tensors), {KEY: header.model_dump_json()}))


def as_stored(tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {name: value.half() for name, value in tensors.items()}


def read_weights(path: Path) -> tuple[Header, dict[str, Tensor]]:
    try:
        return Header.model_validate(read_header(path)), load_file(path)
    except ValidationError:
        raise not_whole(path) from None


def open_reader(design: Design, tensors: Mapping[str, Tensor], device: str = "cpu") -> Reader:
    judge, surprise = load_beside(lambda: scoring_judge(design, tensors, device), device)
    return Reader(judge, Cutter(encoder_folder(design.encoder)), surprise)


def scoring_judge(design: Design, tensors: Mapping[str, Tensor], device: str = "cpu") -> Judge:
    """With the adapters folded into the encoder, so that they cost no time."""

    def change(layer: int, name: str) -> Tensor | None:
        at = f"adapters.{layer}.{name}"
        return folded(tensors[f"{at}.down"], tensors[f"{at}.up"]) if f"{at}.up" in tensors else None

    encoder = Deberta(encoder_folder(design.encoder), design.layers, PRECISION, device, change)
    with torch.random.fork_rng(devices=[]):  # so as not to disturb the caller's seed
        judge = Judge(encoder, adapted_layers=0, rank=0)
    judge.load_state_dict({name: tensors[name] for name in judge.state_dict()})
    return judge.to(device)
