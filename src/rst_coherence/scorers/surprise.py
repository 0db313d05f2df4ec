"""How unexpected a text's wording is to a small language model."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np

from rst_coherence.compute.threads import limit_threads
from rst_coherence.features.language_model import LanguageModel
from rst_coherence.features.pretrained import SMOL_LM, encoder_folder
from rst_coherence.scorers.repeats import ends_a_repeat

Surprise = Callable[[str], float]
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
    return other, lambda text: _mean_surprise(model, text or ".")


def _mean_surprise(model: LanguageModel, text: str) -> float:
    # A copy is no surprise, which must not pass for fluency.
    is_copied = ends_a_repeat(model.pieces(text), _COPY_PIECES)
    surprise = np.where(is_copied, np.nan, model.surprise(text))
    # A text's first pieces have little to go on. This is their usual excess, in nats.
    excess = (3.6 * np.arange(1, len(surprise) + 1) ** -0.6 - 0.15).clip(0)
    surprise = surprise * _USUAL_SURPRISE / (_USUAL_SURPRISE + excess)
    return float(np.nanmean(np.sqrt(surprise.clip(0))))  # the root tames rare names
