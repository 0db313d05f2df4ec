"""How unexpected a text's wording is to a small language model."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from rst_coherence.compute.threads import limit_threads
from rst_coherence.features.language_model import LanguageModel
from rst_coherence.features.pretrained import SMOL_LM, encoder_folder
from rst_coherence.scorers.repeats import ends_a_repeat

# For each of a text's sentences: the square root of each word piece's surprise, or NaN for a copy.
Surprise = Callable[[Sequence[str]], list[NDArray[np.float64]]]
Loaded = TypeVar("Loaded")
_COMMON_PIECES = 8192
_COPY_PIECES = 5
_USUAL_SURPRISE = 2.2  # in nats


def load_beside(load: Callable[[], Loaded], device: str) -> tuple[Loaded, Surprise]:
    """Loading takes longer than rating a short text, so two networks load side by side."""
    folder = encoder_folder(SMOL_LM)  # a download stays where Ctrl-C reaches it
    with limit_threads(), ThreadPoolExecutor(1) as pool:
        loading = pool.submit(
            limit_threads()(LanguageModel), folder, "int8", _COMMON_PIECES, device
        )
        other, model = load(), loading.result()
    return other, partial(_surprise, model)


def mean_surprise(sentences: Sequence[NDArray[np.float64]]) -> float:
    return float(np.nanmean(np.concatenate(sentences)))


def _surprise(model: LanguageModel, sentences: Sequence[str]) -> list[NDArray[np.float64]]:
    text = " ".join(sentences) or "."
    # A copy is no surprise, which must not pass for fluency.
    is_copied = ends_a_repeat(model.pieces(text), _COPY_PIECES)
    surprise = np.where(is_copied, np.nan, model.surprise(text))
    # A text's first pieces have little to go on. This is their usual excess, in nats.
    excess = (3.6 * np.arange(1, len(surprise) + 1) ** -0.6 - 0.15).clip(0)
    surprise = surprise * _USUAL_SURPRISE / (_USUAL_SURPRISE + excess)
    spaced = [f" {sentence}" if at else sentence for at, sentence in enumerate(sentences)]
    ends = np.cumsum([len(model.pieces(sentence)) for sentence in spaced])
    return np.split(np.sqrt(surprise.clip(0)), ends[:-1])  # the root tames rare names
