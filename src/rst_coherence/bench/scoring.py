"""general-2 beside general-1, on texts of 200 words. Each uses the cores that it would in use."""

import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any

from rst_coherence.bench.measure import peak_memory_mb
from rst_coherence.bench.parsing import gcdc_sized_texts
from rst_coherence.compute.limits import usable_cores
from rst_coherence.scoring.scorer import open_rater

_ROUNDS, _TEXTS_PER_CORE = 3, 4


def bench_scoring() -> dict[str, Any]:
    """They take turns, so that drift hits both. The first round warms up, and is not counted."""
    texts, size = gcdc_sized_texts(), _TEXTS_PER_CORE * usable_cores()
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
        memory = fresh.submit(_peak_memory, texts[:size]).result()
    raters = {name: open_rater(name) for name in ("general-1", "general-2")}
    seconds, rated = dict.fromkeys(raters, 0.0), 0
    for number in range(_ROUNDS + 1):
        batch = [texts[(number * size + at) % len(texts)] for at in range(size)]
        rated += size if number else 0
        for name, rater in raters.items():
            started = time.perf_counter()
            rater.rate(batch)
            seconds[name] += time.perf_counter() - started if number else 0
    return {
        "cores": usable_cores(),
        "texts_a_second": rated / seconds["general-2"],
        "general_1_texts_a_second": rated / seconds["general-1"],
        "times_as_fast": seconds["general-1"] / seconds["general-2"],
        "peak_mb": memory,
    }


def _peak_memory(texts: Sequence[str]) -> float:
    open_rater("general-2").rate(texts)
    return peak_memory_mb()
