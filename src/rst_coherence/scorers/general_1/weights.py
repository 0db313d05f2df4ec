"""general-1's file: the judge in half precision, and the blend."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from safetensors.torch import load_file
from torch import Tensor

from rst_coherence.features.adapted import Backbone
from rst_coherence.features.pretrained import encoder_folder, load_tokenizer
from rst_coherence.scorers.files import not_whole, read_header
from rst_coherence.scorers.general_1.blend import Blend
from rst_coherence.scorers.general_1.network import Design, SentenceJudge

WEIGHTS = Path(__file__).with_name("general-1.safetensors")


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


def read_weights(path: Path) -> GeneralWeights:
    header, tensors = read_header(path), load_file(path)
    try:
        blend = Blend(**{name: value.numpy() for name, value in _under("blend/", tensors).items()})
    except TypeError:
        raise not_whole(path) from None
    design = Design.model_validate(header["design"])
    return GeneralWeights(design, _under("judge/", tensors), blend, header["rated_on"])


def _under(prefix: str, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    return {n.removeprefix(prefix): value for n, value in tensors.items() if n.startswith(prefix)}
