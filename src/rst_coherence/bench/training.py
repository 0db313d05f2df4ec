"""The engine against the straightforward implementation, on documents of GCDC's shape."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from rst_coherence.bench.measure import in_a_worker, time_workers
from rst_coherence.bench.synthetic import PAPER_VARIANTS, random_document, random_vectors
from rst_coherence.models.learner import Training
from rst_coherence.models.paper.learner import PaperLearner
from rst_coherence.models.settings import ModelSettings, TrainSettings, Variant

GRID_STEPS = 7892 * 1000  # of each variant in the paper: a run's steps, by its seeds
_GCDC_DOCUMENTS = 4800
_ROUNDS, _DOCUMENTS = 5, 100
_TEXT_FREE = ("rst_t", "rst_t_ns", "rst_t_ns_r")


def bench_training() -> dict[str, Any]:
    figures = in_a_worker(_side_by_side, None)[0]
    job = partial(_fit, paper_learner("ensemble_t_ns_r", _GCDC_DOCUMENTS))
    # The first round starts both workers. Rounds alternate, so that drift favours neither.
    rounds = [(1, [300, 300]), (2, [300, 300]), (1, [3000])] * _ROUNDS
    seconds, memory = time_workers(job, [(2, [20, 20]), *rounds])
    one, two, tenfold = np.reshape(seconds[1:], (_ROUNDS, -1)).T
    return figures | {
        "two_workers_speed_up": float(np.median(one / two)),
        "ten_times_the_documents_cost": float(np.median(tenfold / (one / 2))),
        "worker_peak_mb": memory,
    }


def paper_learner(name: str, documents: int) -> PaperLearner:
    rng = np.random.default_rng(0)
    vectors, flags = random_vectors(rng), PAPER_VARIANTS[name].model_dump()
    variant = Variant(
        **flags, model=ModelSettings(architecture="released"), train=TrainSettings(epochs=1)
    )
    return PaperLearner(
        variant, [random_document(rng, vectors.words) for _ in range(documents)], vectors
    )


def _fit(learner: PaperLearner, documents: int) -> None:
    indices = np.arange(documents)
    learner.fit(Training(indices, indices % 3 + 1, (indices % 3 + 1).astype(float), indices), 0)


def _side_by_side(_: None) -> dict[str, Any]:
    steps = {name: time_variant(name) for name in PAPER_VARIANTS}

    def total(key: str, names: Any = PAPER_VARIANTS) -> float:
        return sum(steps[name][key] for name in names)

    def ratio(names: Any) -> float:
        return total("baseline_ms", names) / total("engine_ms", names)

    hours = GRID_STEPS / 3.6e6
    return {
        "a_step": steps,
        "speed_up_all": ratio(PAPER_VARIANTS),
        "speed_up_text_free": ratio(_TEXT_FREE),
        "speed_up_parseq": ratio(["parseq"]),
        "full_grid_core_hours_baseline": total("baseline_ms") * hours,
        "full_grid_core_hours_engine": total("engine_ms") * hours,
    }


def time_variant(name: str) -> dict[str, float]:
    """Medians over alternating rounds."""
    import torch

    from rst_coherence.bench.baseline import Baseline

    learner, rng = paper_learner(name, _DOCUMENTS), np.random.default_rng(0)
    weights = learner.plan.initial_weights(rng)
    baseline = Baseline(learner.plan, weights, torch.from_numpy(learner.vectors))
    engine, targets = learner.trainer(weights), np.eye(3, dtype=np.float32)

    def mask(size: int) -> Any:
        return (rng.random(size) >= 0.5) * np.float32(2)

    share, slow, fast = _DOCUMENTS // _ROUNDS, [], []
    for start in (0, *range(0, _DOCUMENTS, share)):  # the first round warms up
        examples = learner.examples[start : start + share]
        slow.append(_each(lambda n, example: baseline.step(example, n % 3 + 1), examples))
        fast.append(_each(lambda n, e: engine.step(e, targets[n % 3], mask), learner.examples))
    baseline_ms, engine_ms = (1000 * float(np.median(times[1:])) for times in (slow, fast))
    return {"baseline_ms": baseline_ms, "engine_ms": engine_ms, "speed_up": baseline_ms / engine_ms}


def _each(step: Callable[[int, Any], object], examples: list[Any]) -> float:
    started = time.perf_counter()
    for number, example in enumerate(examples):
        step(number, example)
    return (time.perf_counter() - started) / len(examples)
