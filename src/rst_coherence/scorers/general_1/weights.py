"""general-1's file: the judge in half precision, and the blend."""

from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor

from rst_coherence.features.adapted import Backbone
from rst_coherence.features.pretrained import encoder_folder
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

    def load_judge(self, device: str) -> SentenceJudge:
        design, folder = self.design, encoder_folder(self.design.encoder)
        backbone = Backbone(folder, design.layers, design.adapted_layers, "int8", device)
        with torch.random.fork_rng(devices=[]):  # so as not to disturb the caller's seed
            judge = SentenceJudge(backbone, design.rank).to(device)
        judge.load_state_dict(self.judge)
        return judge.eval()


def read_weights(path: Path) -> GeneralWeights:
    header, tensors = read_header(path), load_file(path)
    arrays = {name: value.numpy() for name, value in _under("blend/", tensors).items()}
    try:
        blend = Blend(arrays.pop("general"), **arrays)
    except (KeyError, TypeError):
        raise not_whole(path) from None
    design = Design.model_validate(header["design"])
    return GeneralWeights(design, _under("judge/", tensors), blend, header["rated_on"])


def _under(prefix: str, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    return {n.removeprefix(prefix): value for n, value in tensors.items() if n.startswith(prefix)}
