"""The presets' large encoder with 8-bit products, beside itself in float32."""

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
    (exact, small), _ = in_a_worker(_time_both, gcdc_sized_texts()[: _WARM_UP_TEXTS + _TEXTS])
    return {
        "float32_texts_per_second_per_core": _TEXTS / exact,
        "int8_texts_per_second_per_core": _TEXTS / small,
        "times_as_fast": exact / small,
    }


def _time_both(texts: Sequence[str]) -> list[float]:
    """They take turns, so that drift hits both."""
    exact = EncoderSettings(name=ROBERTA, layers=_LAYERS, sentences_in_context=True)
    small = exact.model_copy(update={"precision": "int8"})
    encoders, seconds = [Encoder(exact, None), Encoder(small, None)], [0.0, 0.0]
    for number, text in enumerate(texts):
        for which, encoder in enumerate(encoders):
            started = time.perf_counter()
            encoder.encode(Units(text, (0,), (0,)))
            if number >= _WARM_UP_TEXTS:
                seconds[which] += time.perf_counter() - started
    return seconds
