"""The shipped scorer beside one float32 pass of a network of RoBERTa-large's size."""

import time
from collections.abc import Sequence
from typing import Any

from rst_coherence.bench.measure import in_a_worker
from rst_coherence.bench.parsing import gcdc_sized_texts
from rst_coherence.features.pretrained import ROBERTA, encoder_folder, load_tokenizer

_TEXTS, _WARM_UP_TEXTS = 8, 2
_LARGE = {
    "hidden_size": 1024,
    "num_hidden_layers": 24,
    "num_attention_heads": 16,
    "intermediate_size": 4096,
    "max_position_embeddings": 514,
}


def bench_scoring() -> dict[str, Any]:
    texts = gcdc_sized_texts()[: _WARM_UP_TEXTS + _TEXTS]
    _, memory = in_a_worker(_score, texts[:_WARM_UP_TEXTS])
    (ours, large), _ = in_a_worker(_time_both, texts)
    return {
        "texts_per_second_per_core": _TEXTS / ours,
        "large_texts_per_second_per_core": _TEXTS / large,
        "times_as_fast": large / ours,
        "peak_mb": memory,
    }


def _score(texts: Sequence[str]) -> None:
    from rst_coherence.scoring.general import GeneralRater

    GeneralRater().rate(texts)


def _time_both(texts: Sequence[str]) -> tuple[float, float]:
    """They take turns, so that drift hits both. Random weights take as long as trained ones."""
    import torch
    from transformers import AutoConfig, AutoModel

    from rst_coherence.scoring.general import GeneralRater

    rater, tokenizer = GeneralRater(), load_tokenizer(encoder_folder(ROBERTA))
    model = AutoModel.from_config(AutoConfig.for_model("roberta", **_LARGE)).eval()
    ours, large = [], []
    for text in texts:
        started = time.perf_counter()
        rater.rate([text])
        between = time.perf_counter()
        with torch.inference_mode():
            model(torch.tensor([tokenizer.encode(text).ids]))
        ours.append(between - started)
        large.append(time.perf_counter() - between)
    return sum(ours[_WARM_UP_TEXTS:]), sum(large[_WARM_UP_TEXTS:])
