"""One frozen pass over a text, pooled for the document, its sentences and its EDUs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from rst_coherence.corpus.document import Document
from rst_coherence.errors import SettingsError, UnavailableError
from rst_coherence.features.encodings.settings import EncoderSettings
from rst_coherence.features.encodings.table import Encoding
from rst_coherence.features.pretrained import (
    ENCODER_FILES,
    REVISIONS,
    encoder_folder,
    load_tokenizer,
    max_pieces,
)
from rst_coherence.features.windows import even_parts
from rst_coherence.storage.cache import fingerprint
from rst_coherence.storage.files import file_sha256

_MIN_PIECES = 4


@dataclass(frozen=True)
class Units:
    """All that an encoding depends on: a text, and where its sentences and EDUs begin."""

    text: str
    sentences: tuple[int, ...]
    edus: tuple[int, ...]

    @classmethod
    def of(cls, document: Document) -> "Units":
        sentences = tuple(sentence.start for sentence in document.sentences)
        return cls(document.text, sentences, tuple(edu.start or 0 for edu in document.tree.edus))


def check_encoder(settings: EncoderSettings) -> None:
    folder = _usable_folder(settings, None)
    if settings.name not in REVISIONS:  # those are known to load, and loading takes seconds
        from rst_coherence.features.frozen import checked_model

        checked_model(folder)


def _usable_folder(settings: EncoderSettings, revision: str | None) -> Path:
    folder = encoder_folder(settings.name, revision or settings.revision)
    try:
        is_usable = len(load_tokenizer(folder).encode("").ids) == 2
        is_usable = is_usable and max_pieces(folder) >= _MIN_PIECES
    except Exception as error:  # the tokenizer raises nothing narrower
        raise SettingsError(f"encoder.name: {settings.name} cannot be read ({error}).") from None
    if not is_usable:
        raise SettingsError(f"encoder.name: {settings.name} is not a BERT-style encoder.")
    return folder


def as_used(settings: EncoderSettings, device: str) -> EncoderSettings:
    """With the precision that it will really have on this machine."""
    if settings.precision == "float32":
        return settings
    from rst_coherence.features.frozen import used_precision

    folder = encoder_folder(settings.name, settings.revision)
    precision = used_precision(folder, settings.precision, device)
    return settings.model_copy(update={"precision": precision})


def describe_encoder(settings: EncoderSettings) -> dict[str, Any]:
    folder = encoder_folder(settings.name, settings.revision)
    hashes = [file_sha256(folder / name) for name in ENCODER_FILES]
    return settings.model_dump() | {
        "revision": folder.name if folder.parent.name == "snapshots" else None,
        "fingerprint": fingerprint(hashes)[:16],
    }


@dataclass
class Encoder:
    """As a job, it turns units into cache entries. The model loads where it first runs."""

    settings: EncoderSettings
    revision: str | None
    device: str = "cpu"

    def __call__(self, batch: Sequence[Units]) -> list[bytes]:
        if as_used(self.settings, self.device) != self.settings:
            raise UnavailableError(
                f"A worker's processor has no {self.settings.precision}, and this machine's has. "
                "Set encoder.precision to float32."
            )
        return [self.encode(units).to_bytes() for units in batch]

    def encode(self, units: Units) -> Encoding:
        import torch

        from rst_coherence.features.frozen import mean_rows

        tokenizer, model, (first, last), limit = self._loaded
        pieces = tokenizer.encode(units.text, add_special_tokens=False)
        ends = np.array([end for _, end in pieces.offsets], int)
        sentences, edus = (
            [0, *np.searchsorted(ends, starts[1:], "right").tolist(), len(ends)]
            for starts in (units.sentences, units.edus)
        )
        ids, edges = pieces.ids, [0, len(ends)] if self.settings.sentences_in_context else sentences
        windows = [
            [first, *part, last]
            for start, end in pairwise(edges)
            for part in even_parts(ids[start:end], limit)
        ]
        sums, squares, peaks, top = [], [], [], []
        for layers in model(windows):
            states = torch.stack(layers)[:, 1:-1].cpu()  # layers x pieces x size
            sums.append(states.sum(1))
            squares.append(states.square().sum(1))
            peaks.append(states.amax(1) if states.shape[1] else sums[-1])
            top.append(states[-1].clone())
        mean, square = (torch.stack(parts).sum(0) / max(len(ids), 1) for parts in (sums, squares))
        spread = (square - mean**2).clamp(min=0).sqrt()
        document = torch.cat([mean, spread, torch.stack(peaks).amax(0)])
        pooled = [mean_rows(torch.cat(top), np.diff(at).tolist()) for at in (sentences, edus)]
        return Encoding(*(part.half().numpy() for part in (document, *pooled)))

    @cached_property
    def _loaded(self) -> tuple[Any, Any, tuple[int, int], int]:
        from rst_coherence.features.frozen import FrozenEncoder

        folder = _usable_folder(self.settings, self.revision)
        tokenizer = load_tokenizer(folder)
        model = FrozenEncoder(folder, self.settings.layers, self.settings.precision, self.device)
        return tokenizer, model, tuple(tokenizer.encode("").ids), max_pieces(folder)
