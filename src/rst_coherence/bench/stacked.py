"""Stacked seeds beside the compiled engine and the baseline, on documents of GCDC's shape."""

import time
from itertools import islice
from typing import Any

import numpy as np

from rst_coherence.bench.synthetic import PAPER_VARIANTS
from rst_coherence.bench.training import GRID_STEPS, paper_learner, time_variant
from rst_coherence.models.paper.stacked.documents import STEPS_PER_BLOCK, Documents
from rst_coherence.models.paper.stacked.memory import seeds_that_fit
from rst_coherence.models.paper.stacked.trainer import StackTrainer

_DOCUMENTS, _ROUNDS = 1000, 3


def bench_stacked(device: str) -> dict[str, Any]:
    """Times are per step of one seed. The baseline and the compiled engine run on the CPU."""
    steps = {name: time_variant(name) | _time_stack(name, device) for name in PAPER_VARIANTS}
    baseline, compiled, stacked = (
        sum(figures[key] for figures in steps.values())
        for key in ("baseline_ms", "engine_ms", "stacked_ms")
    )
    return {
        "device": device,
        "per_step": steps,
        "speed_up_over_baseline": baseline / stacked,
        "speed_up_over_compiled": compiled / stacked,
        "full_grid_minutes": stacked * GRID_STEPS / 60_000,
    }


def _time_stack(name: str, device: str) -> dict[str, float]:
    learner, rng = paper_learner(name, _DOCUMENTS), np.random.default_rng(0)
    documents = Documents(learner.plan, learner.examples, learner.vectors, device)
    seeds, steps = 8, 2  # which keeps it short without a GPU
    if device != "cpu":  # whole blocks, so that preparing them is timed too
        seeds, steps = min(1000, seeds_that_fit(documents, documents.device)), STEPS_PER_BLOCK
    stack = StackTrainer(documents, np.eye(3)[rng.integers(3, size=_DOCUMENTS)], range(seeds))
    upcoming, rounds = stack.steps(), []
    for _ in range(1 + _ROUNDS):  # the first round warms up
        started = time.perf_counter()
        for step in islice(upcoming, steps):
            stack.step(*step)
        stack.network.weights["output.bias"].sum().item()  # waits for the device to finish
        rounds.append(1000 * (time.perf_counter() - started) / (steps * seeds))
    return {"seeds": seeds, "stacked_ms": float(np.median(rounds[1:]))}
