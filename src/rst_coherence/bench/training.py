"""The engine against the straightforward implementation, on documents of GCDC's shape."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from rst_coherence.bench.measure import in_a_worker, time_workers
from rst_coherence.bench.synthetic import PAPER_VARIANTS, random_document, random_vectors
from rst_coherence.models.learner import Training
from rst_coherence.models.paper.engine import products
from rst_coherence.models.paper.engine.target import PANEL, ROWS
from rst_coherence.models.paper.learner import PaperLearner
from rst_coherence.models.settings import ModelSettings, TrainSettings, Variant

_STEPS_PER_RUN, _RUNS_PER_VARIANT, _GCDC_DOCUMENTS = 7892, 1000, 4800
_ROUNDS, _DOCUMENTS = 5, 100
_TEXT_FREE = ("rst_t", "rst_t_ns", "rst_t_ns_r")


def bench_training() -> dict[str, Any]:
    figures = in_a_worker(_side_by_side, None)[0]
    job = partial(_fit, _learner("ensemble_t_ns_r", _GCDC_DOCUMENTS))
    # The first round starts both workers. Rounds alternate, so that drift favours neither.
    pairs = [(workers, [size] * 2) for size in (300, 0) for workers in (1, 2)]
    seconds, memory = time_workers(job, [(2, [20, 20]), *[*pairs, (1, [3000])] * _ROUNDS])
    one, two, bare_one, bare_two, tenfold = np.reshape(seconds[1:], (_ROUNDS, -1)).T
    return figures | {
        "two_workers_speed_up": float(np.median(one / two)),
        "two_workers_speed_up_on_bare_products": float(np.median(bare_one / bare_two)),
        "ten_times_the_documents_cost": float(np.median(tenfold / (one / 2))),
        "worker_peak_mb": memory,
    }


def _learner(name: str, documents: int) -> PaperLearner:
    rng = np.random.default_rng(0)
    vectors, flags = random_vectors(rng), PAPER_VARIANTS[name].model_dump()
    variant = Variant(
        **flags, model=ModelSettings(architecture="released"), train=TrainSettings(epochs=1)
    )
    return PaperLearner(
        variant, [random_document(rng, vectors.words) for _ in range(documents)], vectors
    )


def _fit(learner: PaperLearner, documents: int) -> None:
    """With no documents, products that fit in a core's own cache: what the machine allows."""
    if documents:
        rows = np.arange(documents)
        learner.fit(Training(rows, rows % 3 + 1, (rows % 3 + 1).astype(float), rows), 0)
    else:
        _engine_gflops()


def _engine_gflops() -> float:
    """The best rate of the engine's product on a small matrix. It can outrun numpy's."""
    rows, depth, panels, repeats = 40 * ROWS, 40 * ROWS, 4, 1000
    x, y = products.zeros(rows, depth), products.zeros(rows, panels * PANEL)
    weights = products.zeros(panels * depth, PANEL).reshape(panels, depth, PANEL)

    def multiply() -> None:
        for _ in range(repeats):
            products.product(x, weights, y, 0, rows, False)

    return 2e-9 * repeats * rows * weights.size / min(_seconds(multiply) for _ in range(6))


def _side_by_side(_: None) -> dict[str, Any]:
    steps = {name: _time_variant(name) for name in PAPER_VARIANTS}

    def total(key: str, names: Any = PAPER_VARIANTS) -> float:
        return sum(steps[name][key] for name in names)

    def ratio(names: Any) -> float:
        return total("baseline_ms", names) / total("engine_ms", names)

    square = np.ones((1000, 1000), np.float32)
    peak = max(2 / min(_seconds(lambda: square @ square) for _ in range(10)), _engine_gflops())
    hours = _STEPS_PER_RUN * _RUNS_PER_VARIANT / 3.6e6
    return {
        "a_step": steps,
        "speed_up_all": ratio(PAPER_VARIANTS),
        "speed_up_text_free": ratio(_TEXT_FREE),
        "speed_up_parseq": ratio(["parseq"]),
        "matrix_multiply_peak_gflops": peak,
        "engine_percent_of_peak": 100 * total("engine_mflop") / total("engine_ms") / peak,
        "full_grid_core_hours_baseline": total("baseline_ms") * hours,
        "full_grid_core_hours_engine": total("engine_ms") * hours,
    }


def _time_variant(name: str) -> dict[str, float]:
    """Medians over alternating rounds."""
    import torch

    from rst_coherence.bench.baseline import Baseline

    learner, rng = _learner(name, _DOCUMENTS), np.random.default_rng(0)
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
    return {
        "baseline_ms": baseline_ms,
        "engine_ms": engine_ms,
        "speed_up": baseline_ms / engine_ms,
        "engine_mflop": _product_flops(learner) / 1e6,
    }


def _product_flops(learner: PaperLearner) -> float:
    """A step's arithmetic in the large products, counting each repeated word's projection once."""
    plan, flops = learner.plan, 0
    hidden, gates = plan.hidden, 4 * plan.hidden
    for example in learner.examples:
        for words, ways in ((example.edus, 1), (example.sentences, 2)):
            if words:
                flops += ways * 4 * len(words.items) * plan.word_size * gates
                flops += ways * 6 * (len(words.order) - len(words.lengths)) * hidden * gates
        if example.shape:
            inner = len(example.shape.children) - example.shape.level_ends[0]
            flops += 6 * int(inner) * 2 * hidden * 5 * hidden
    return flops / len(learner.examples)


def _each(step: Callable[[int, Any], object], examples: list[Any]) -> float:
    return _seconds(lambda: [step(*pair) for pair in enumerate(examples)]) / len(examples)


def _seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started
