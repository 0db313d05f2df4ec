"""The shipped scorer's file: the judge in half precision, and the blend."""

import json
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from rst_coherence.errors import InputError
from rst_coherence.features.adapted import Backbone
from rst_coherence.features.pretrained import encoder_folder, load_tokenizer
from rst_coherence.scorers.general_1.blend import Blend
from rst_coherence.scorers.general_1.network import Design, SentenceJudge
from rst_coherence.storage.files import replacing

WEIGHTS = Path(__file__).with_name("general.safetensors")
_KEY, _VERSION = "rst_coherence_scorer", 1


@dataclass(frozen=True)
class GeneralWeights:
    """`rated_on` names the table whose ratings the blend learned from."""

    design: Design
    judge: dict[str, Tensor]
    blend: Blend
    rated_on: str

    @property
    def adapters(self) -> dict[str, Tensor]:
        return _under("encoder.", self.judge)


def new_judge(design: Design, device: str = "cpu") -> tuple[SentenceJudge, Any]:
    """An untrained judge, and its tokenizer."""
    folder = encoder_folder(design.encoder)
    tokenizer = load_tokenizer(folder)
    backbone = Backbone(folder, design.layers, design.adapted_layers, "int8", device)
    return SentenceJudge(backbone, design.rank, tokenizer.encode("").ids).to(device), tokenizer


def write_weights(path: Path, weights: GeneralWeights) -> None:
    header = {
        "version": _VERSION,
        "design": weights.design.model_dump(),
        "rated_on": weights.rated_on,
    }
    tensors = {f"judge/{name}": value.half() for name, value in weights.judge.items()}
    for field in fields(Blend):
        tensors[f"blend/{field.name}"] = torch.tensor(
            getattr(weights.blend, field.name)
        ).contiguous()
    with replacing(path) as temporary:
        temporary.write_bytes(save(tensors, {_KEY: json.dumps(header)}))


def read_weights(path: Path) -> GeneralWeights:
    try:
        with safe_open(path, "pt") as file:
            header = json.loads(file.metadata()[_KEY])
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if header["version"] > _VERSION:
            raise InputError(f"{path} was written by a later release; upgrade rst-coherence.")
        blend = Blend(**{name: value.numpy() for name, value in _under("blend/", tensors).items()})
    except (OSError, SafetensorError, KeyError, TypeError):
        raise InputError(
            f"{path} is not a whole file from train-scorer. For an exported model, name its folder."
        ) from None
    design = Design.model_validate(header["design"])
    return GeneralWeights(design, _under("judge/", tensors), blend, header["rated_on"])


def _under(prefix: str, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    return {n.removeprefix(prefix): value for n, value in tensors.items() if n.startswith(prefix)}
