"""The shipped scorer beside one float32 pass of a network of RoBERTa-large's size."""

import time
from collections.abc import Sequence
from typing import Any

from rst_coherence.bench.measure import in_a_worker
from rst_coherence.bench.parsing import gcdc_sized_texts
from rst_coherence.features.pretrained import ROBERTA, encoder_folder, load_tokenizer

_TEXTS = 8
_LARGE = {
    "hidden_size": 1024,
    "num_hidden_layers": 24,
    "num_attention_heads": 16,
    "intermediate_size": 4096,
    "max_position_embeddings": 514,
}


def bench_scoring() -> dict[str, Any]:
    texts = gcdc_sized_texts()[: _TEXTS + 1]
    ours, memory = in_a_worker(_time_general, texts)
    large, _ = in_a_worker(_time_large, texts)
    return {
        "texts_per_second_per_core": _TEXTS / ours,
        "large_texts_per_second_per_core": _TEXTS / large,
        "times_as_fast": large / ours,
        "peak_mb": memory,
    }


def _time_general(texts: Sequence[str]) -> float:
    """The first text warms up, here and below."""
    from rst_coherence.scoring.general import GeneralRater

    rater = GeneralRater()
    rater.rate(texts[:1])
    started = time.perf_counter()
    rater.rate(texts[1:])
    return time.perf_counter() - started


def _time_large(texts: Sequence[str]) -> float:
    """Its weights are random, which takes as long and needs no download."""
    import torch
    from transformers import AutoConfig, AutoModel

    model = AutoModel.from_config(AutoConfig.for_model("roberta", **_LARGE)).eval()
    tokenizer = load_tokenizer(encoder_folder(ROBERTA))
    first, *others = (torch.tensor([tokenizer.encode(text).ids]) for text in texts)
    with torch.inference_mode():
        model(first)
        started = time.perf_counter()
        for ids in others:
            model(ids)
    return time.perf_counter() - started
