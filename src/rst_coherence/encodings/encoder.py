"""One frozen pass over a text, pooled for the document, its sentences and its EDUs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from rst_coherence.core.errors import SettingsError
from rst_coherence.core.files import file_sha256
from rst_coherence.core.pretrained import encoder_folder, load_encoder
from rst_coherence.documents.document import Document
from rst_coherence.encodings.settings import EncoderSettings
from rst_coherence.encodings.table import Encoding

_PIECES_A_WINDOW = 254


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


def describe_encoder(settings: EncoderSettings, revision: str | None = None) -> dict[str, Any]:
    folder = encoder_folder(settings.name, revision)
    return settings.model_dump() | {
        "revision": folder.name if folder.parent.name == "snapshots" else None,
        "fingerprint": file_sha256(folder / "model.safetensors")[:16],
    }


@dataclass
class Encoder:
    """As a job, it turns units into cache entries. The model loads where it first runs."""

    settings: EncoderSettings
    revision: str | None

    def __call__(self, batch: Sequence[Units]) -> list[bytes]:
        return [self.encode(units).to_bytes() for units in batch]

    def encode(self, units: Units) -> Encoding:
        import torch

        from rst_coherence.core.packing import encode_separately

        tokenizer, model, (first, last) = self._loaded
        pieces = tokenizer.encode(units.text, add_special_tokens=False)
        ends = np.array([end for _, end in pieces.offsets], int)
        sentences, edus = (
            [0, *np.searchsorted(ends, starts[1:], "right").tolist(), len(ends)]
            for starts in (units.sentences, units.edus)
        )
        ids, edges = pieces.ids, [0, len(ends)] if self.settings.sentences_in_context else sentences
        windows = [
            [first, *(ids[index] for index in window), last]
            for start, end in pairwise(edges)
            for window in np.array_split(
                range(start, end), max(1, -((start - end) // _PIECES_A_WINDOW))
            )
        ]
        totals, top = [], []
        for states in encode_separately(model, windows, range(model.config.num_hidden_layers + 1)):
            totals.append(states[1:-1].sum(0))
            top.append(states[1:-1, -1].clone())
        pooled = [
            torch.segment_reduce(torch.cat(top), "mean", offsets=torch.tensor(offsets), initial=0)
            for offsets in (sentences, edus)
        ]
        document = torch.stack(totals).sum(0) / max(len(ids), 1)
        return Encoding(*(part.half().numpy() for part in (document, *pooled)))

    @cached_property
    def _loaded(self) -> tuple[Any, Any, tuple[int, int]]:
        tokenizer, model = load_encoder(self.settings.name, self.revision)
        layers = getattr(getattr(model, "encoder", None), "layer", None)
        if layers is None or not hasattr(model, "embeddings"):
            raise SettingsError(f"encoder.name: {self.settings.name} is not a BERT-style encoder.")
        model.encoder.layer = layers[: self.settings.layers]
        model.config.num_hidden_layers = len(model.encoder.layer)
        markers = tokenizer.encode("").ids
        return tokenizer, model, (markers[0], markers[-1])
