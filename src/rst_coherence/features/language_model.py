"""How surprising each word piece of a text is to SmolLM2-135M (Allal et al. 2025).

It is run directly, as BERT is, for a quick start and 8-bit products. Tests compare it with
`transformers`.
"""

import json
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from safetensors import safe_open
from torch import Tensor

from rst_coherence.features.linear import Linear, frozen_linear, stacked
from rst_coherence.features.pretrained import SMOL_LM, encoder_folder, load_tokenizer
from rst_coherence.features.windows import overlapping

_WINDOW, _OVERLAP = 512, 64  # word pieces


class LanguageModel:
    """A model in Llama's architecture, whose output layer is its embeddings."""

    def __init__(
        self,
        folder: Path | None = None,
        precision: str = "int8",
        common: int | None = None,
        device: str = "cpu",
    ) -> None:
        """With `common`, a piece competes with only that many of the commonest, for speed."""
        folder = folder or encoder_folder(SMOL_LM)
        config = json.loads((folder / "config.json").read_bytes())
        self._tokenizer, self._start = load_tokenizer(folder), config["bos_token_id"]
        self._heads, self._shared = config["num_attention_heads"], config["num_key_value_heads"]
        self._epsilon, size = config["rms_norm_eps"], config["hidden_size"] // self._heads
        theta = config.get("rope_theta") or config["rope_parameters"]["rope_theta"]
        angles = torch.arange(_WINDOW + 1)[:, None] * theta ** -(torch.arange(0, size, 2) / size)
        self._cos = angles.cos().repeat(1, 2).to(device)
        self._sin = torch.cat([-angles.sin(), angles.sin()], 1).to(device)
        # Opened twice, so that the layers' pages leave memory when they have been converted.
        with safe_open(folder / "model.safetensors", "pt") as file:
            self._words = file.get_tensor("model.embed_tokens.weight").to(device)
        with safe_open(folder / "model.safetensors", "pt") as file:

            def read(name: str) -> Tensor:
                return file.get_tensor(f"model.{name}.weight").to(device)

            def linear(*parts: str) -> Linear:
                return frozen_linear(stacked([read(part) for part in parts]), None, precision)

            self._last_norm = read("norm").float()
            self._output = frozen_linear(self._words[:common], None, precision)
            self._layers = [
                (
                    read(f"{at}.input_layernorm").float(),
                    linear(*(f"{at}.self_attn.{part}_proj" for part in "qkv")),
                    linear(f"{at}.self_attn.o_proj"),
                    read(f"{at}.post_attention_layernorm").float(),
                    linear(f"{at}.mlp.gate_proj", f"{at}.mlp.up_proj"),
                    linear(f"{at}.mlp.down_proj"),
                )
                for at in (f"layers.{number}" for number in range(config["num_hidden_layers"]))
            ]

    def pieces(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def surprise(self, text: str) -> NDArray[np.float32]:
        """In nats. A long text is read in windows, each of which starts on the last one's end."""
        ids = self.pieces(text)
        windows = overlapping([1] * len(ids), _WINDOW, before=_OVERLAP)
        parts = [self.read(ids[window.start : window.end])[window.own] for window in windows]
        return torch.cat(parts).cpu().numpy()

    @torch.inference_mode()
    def read(self, ids: list[int]) -> Tensor:
        rows = self._words[[self._start, *ids[:-1]]].float()
        for first_norm, into_heads, from_heads, second_norm, widen, narrow in self._layers:
            rows += from_heads(self._attend(into_heads(self._norm(first_norm, rows))))
            gate, value = widen(self._norm(second_norm, rows)).chunk(2, 1)
            rows += narrow(F.silu(gate).mul_(value))
        rows, pieces = self._norm(self._last_norm, rows), torch.tensor(ids, device=rows.device)
        logits = self._output(rows)
        own = (rows * self._words[pieces]).sum(1)
        is_common = pieces < logits.shape[1]
        own[is_common] = logits[is_common, pieces[is_common]]
        peaks = logits.amax(1)  # `logsumexp` would copy the logits, which may take 100 MB
        totals = logits.sub_(peaks[:, None]).exp_().sum(1).log_() + peaks
        return torch.where(is_common, totals, torch.logaddexp(totals, own)) - own

    def _attend(self, rows: Tensor) -> Tensor:
        heads = rows.view(len(rows), self._heads + 2 * self._shared, -1).transpose(0, 1)[None]
        turning, value = heads.split([self._heads + self._shared, self._shared], 1)
        swapped = turning.roll(turning.shape[3] // 2, 3)
        turned = turning * self._cos[: len(rows)] + swapped * self._sin[: len(rows)]
        query, key = turned.split([self._heads, self._shared], 1)
        mixed = F.scaled_dot_product_attention(query, key, value, is_causal=True, enable_gqa=True)
        return mixed[0].transpose(0, 1).flatten(1)

    def _norm(self, weight: Tensor, rows: Tensor) -> Tensor:
        return F.rms_norm(rows, rows.shape[1:], weight, self._epsilon)
