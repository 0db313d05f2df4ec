"""Pretrained encoders: downloaded once, then read from disk with no network."""

import json
import os
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from rst_coherence.compute.proxies import tidy_proxy_settings
from rst_coherence.errors import UnavailableError

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
MINILM_REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
ROBERTA, SMOL_LM = "FacebookAI/roberta-base", "HuggingFaceTB/SmolLM2-135M"
DEBERTA = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
# Every model that a default or a preset names. Users pin others with `encoder.revision`.
REVISIONS = {
    MINILM: MINILM_REVISION,
    ROBERTA: "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    SMOL_LM: "93efa2f097d58c2a74874c7e644dbc9b0cee75a2",
    DEBERTA: "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
}
ENCODER_FILES = ("config.json", "model.safetensors", "tokenizer.json")


def encoder_folder(name: str, revision: str | None = None) -> Path:
    """A local folder, or a Hugging Face model's folder, which is named by its revision."""
    if Path(name).is_dir():
        if missing := _missing_files(Path(name)):
            raise UnavailableError(
                f"The encoder folder {name} lacks {missing}. Save both the model and its "
                "tokenizer there, with save_pretrained."
            )
        return Path(name)
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    revision = revision or REVISIONS.get(name)
    if revision and not _missing_files(folder := _snapshot(name, revision)):
        return folder
    tidy_proxy_settings()
    from huggingface_hub import snapshot_download

    fetch = partial(snapshot_download, name, revision=revision, allow_patterns=list(ENCODER_FILES))
    with suppress(Exception):  # the hub client's errors share no narrower base
        if not _missing_files(folder := Path(fetch(local_files_only=True))):
            return folder
    try:
        folder = Path(fetch())
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        raise UnavailableError(
            f"The model {name} is not on this machine and could not be downloaded from "
            f"huggingface.co ({cause}). Check its name and your connection; it is fetched only "
            f"once. For a machine that is offline, run `hf download {name} "
            f"{' '.join(ENCODER_FILES)} --revision {revision or 'main'}` on another, and copy "
            "~/.cache/huggingface over."
        ) from None
    if missing := _missing_files(folder):
        raise UnavailableError(
            f"The model {name} on huggingface.co has no {missing}. Load it and its tokenizer with "
            "transformers, save both with save_pretrained, and name that folder."
        )
    return folder


def read_config(folder: Path) -> Any:
    return json.loads((folder / "config.json").read_bytes())


def local_files(name: str, root: Path) -> list[Path]:
    """The files of an encoder that is a folder, from `root`; none for a published one."""
    return [Path(name, file) for file in ENCODER_FILES] if (root / name).is_dir() else []


def max_pieces(folder: Path) -> int:
    """How many word pieces an encoder can read at once, besides its two markers."""
    config = read_config(folder)
    positions = config.get("max_position_embeddings", 512)
    if config.get("model_type") in ("roberta", "xlm-roberta", "camembert", "mpnet"):
        positions -= config.get("pad_token_id", 1) + 1  # these count from past the padding index
    return int(min(positions, 512) - 2)


def _snapshot(name: str, revision: str) -> Path:
    """Where the hub's client keeps a commit. Importing the client to ask takes a quarter second."""
    from huggingface_hub.constants import HF_HUB_CACHE

    return Path(HF_HUB_CACHE, f"models--{name.replace('/', '--')}", "snapshots", revision).resolve()


def _missing_files(folder: Path) -> str:
    return " and ".join(name for name in ENCODER_FILES if not (folder / name).is_file())


def load_tokenizer(folder: Path) -> Any:
    """A `tokenizers.Tokenizer` that neither pads nor truncates."""
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer
