"""The presets' large encoder in each precision."""

import time
from collections.abc import Sequence
from typing import Any

from rst_coherence.bench.measure import in_a_worker
from rst_coherence.bench.parsing import gcdc_sized_texts
from rst_coherence.features.encodings.encoder import Encoder, Units
from rst_coherence.features.encodings.settings import EncoderSettings
from rst_coherence.features.pretrained import ROBERTA

_TEXTS, _WARM_UP_TEXTS, _LAYERS = 16, 3, 9


def bench_encoding() -> dict[str, Any]:
    seconds, _ = in_a_worker(_time_each, gcdc_sized_texts()[: _WARM_UP_TEXTS + _TEXTS])
    return {
        precision: {
            "texts_per_second_per_core": _TEXTS / taken,
            "times_as_fast": seconds["float32"] / taken,
        }
        for precision, taken in seconds.items()
    }


def _time_each(texts: Sequence[str]) -> dict[str, float]:
    """They take turns, so that drift hits all alike."""
    exact = EncoderSettings(name=ROBERTA, layers=_LAYERS, sentences_in_context=True)
    seconds = dict.fromkeys(("float32", "bfloat16", "int8"), 0.0)
    encoders = {p: Encoder(exact.model_copy(update={"precision": p}), None) for p in seconds}
    for number, text in enumerate(texts):
        for precision, encoder in encoders.items():
            started = time.perf_counter()
            encoder.encode(Units(text, (0,), (0,)))
            if number >= _WARM_UP_TEXTS:
                seconds[precision] += time.perf_counter() - started
    return seconds
