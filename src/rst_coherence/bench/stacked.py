"""Stacked seeds beside the compiled engine and the baseline, on documents of GCDC's shape."""

import time
from collections.abc import Callable
from dataclasses import asdict
from itertools import islice
from typing import Any

import numpy as np
import torch

from rst_coherence.bench.baseline import Baseline
from rst_coherence.bench.synthetic import PAPER_VARIANTS, random_document, random_vectors
from rst_coherence.models.losses import Floats, make_targets
from rst_coherence.models.paper.engine.trainer import CompiledTrainer
from rst_coherence.models.paper.examples import Example, make_example
from rst_coherence.models.paper.plan import Plan
from rst_coherence.models.paper.stacked.costs import Launches
from rst_coherence.models.paper.stacked.documents import Documents
from rst_coherence.models.paper.stacked.draws import STEPS_PER_BLOCK, Draws
from rst_coherence.models.paper.stacked.memory import bytes_per_seed
from rst_coherence.models.paper.stacked.projection import H100, projected_seconds
from rst_coherence.models.paper.stacked.trainer import StackTrainer
from rst_coherence.models.paper.stacked.training import stack_size
from rst_coherence.models.settings import ModelSettings, TrainSettings, Variant

_STEPS_PER_RUN, _SEEDS_PER_VARIANT = 7892, 1000
_DOCUMENTS, _ROUNDS = 1000, 3
_CPU_SEEDS, _CPU_STEPS = 8, 2  # keeps the benchmark short without a GPU
_BASELINE_STEPS, _COMPILED_STEPS = 4, 30


def bench_stacked(device: str) -> dict[str, Any]:
    """Times are per step of one seed. Counts are per step of 1,000, and the same on any device."""
    rng = np.random.default_rng(0)
    words = random_vectors(rng)
    vectors = np.pad(words.matrix, ((0, 1), (0, 0)))
    numbers = {word: number for number, word in enumerate(words.words)}
    documents = [random_document(rng, words.words) for _ in range(_DOCUMENTS)]
    labels = np.array([document.label for document in documents])
    targets, _ = make_targets("cross_entropy", labels, labels.astype(float))
    variants = {}
    for name, flags in PAPER_VARIANTS.items():
        model, train = ModelSettings(architecture="released"), TrainSettings(epochs=1)
        plan = Plan(Variant(**flags.model_dump(), model=model, train=train), vectors.shape[1])
        examples = [make_example(plan, document, numbers) for document in documents]
        inputs = plan, examples, vectors, targets
        variants[name] = _time_engines(*inputs, device) | count_step(*inputs)

    def total(key: str) -> float:
        return sum(figures[key] for figures in variants.values())

    minutes_per_ms = _STEPS_PER_RUN / 60_000
    return {
        "device": device,
        "per_step": variants,
        "speed_up_over_baseline": total("baseline_ms") / total("stacked_ms"),
        "speed_up_over_compiled": total("compiled_ms") / total("stacked_ms"),
        "full_grid_minutes": total("stacked_ms") * _SEEDS_PER_VARIANT * minutes_per_ms,
        "h100_projection": {
            case: asdict(rates) | {"full_grid_minutes": total(f"h100_{case}_ms") * minutes_per_ms}
            for case, rates in H100.items()
        },
    }


def count_step(
    plan: Plan, examples: list[Example], vectors: Floats, targets: Floats
) -> dict[str, float]:
    """A step of a full stack, on the device that computes nothing."""
    documents = Documents(plan, examples, vectors, "meta")
    trainer = StackTrainer(plan, documents, targets, _SEEDS_PER_VARIANT)
    block = next(Draws(plan, documents, range(_SEEDS_PER_VARIANT)).blocks())
    # The step of median depth, since the longest sentence in a step sets its launches.
    block.sort(key=lambda step: sum(len(each.rectangles) for each in step.outlines.values()))
    with Launches() as counter:
        trainer.step(block[len(block) // 2])
    launches = counter.recorded
    return {
        "launches": len(launches),
        "gb_moved": sum(launch.bytes for launch in launches) / 1e9,
        "gflop": sum(launch.flops for launch in launches) / 1e9,
        "gb_needed": _SEEDS_PER_VARIANT * bytes_per_seed(plan, documents.schedulers) / 1e9,
    } | {f"h100_{case}_ms": 1000 * projected_seconds(launches, H100[case]) for case in H100}


def _time_engines(
    plan: Plan, examples: list[Example], vectors: Floats, targets: Floats, device: str
) -> dict[str, float]:
    """Medians over alternating rounds. The baseline and the compiled engine run on the CPU."""
    rng, documents = np.random.default_rng(0), Documents(plan, examples, vectors, device)
    if documents.device.type == "cpu":
        seeds, steps = _CPU_SEEDS, _CPU_STEPS
    else:  # whole blocks, so that preparing them is timed too
        seeds, steps = min(_SEEDS_PER_VARIANT, stack_size(plan, examples, device)), STEPS_PER_BLOCK
    weights = plan.initial_weights(rng)
    baseline = Baseline(plan, weights, torch.from_numpy(vectors))
    compiled = CompiledTrainer(plan, weights, vectors)
    stack = StackTrainer(plan, documents, targets, seeds)
    for position in range(seeds):
        stack.parameters.write(position, weights)
    upcoming = Draws(plan, documents, range(seeds)).steps()

    def mask(size: int) -> Floats:
        return (rng.random(size) >= 0.5) * np.float32(2)

    def run_baseline() -> int:
        for index in rng.choice(len(examples), _BASELINE_STEPS):
            baseline.step(examples[index], int(targets[index].argmax()) + 1)
        return _BASELINE_STEPS

    def run_compiled() -> int:
        for index in rng.choice(len(examples), _COMPILED_STEPS):
            compiled.step(examples[index], targets[index], mask)
        return _COMPILED_STEPS

    def run_stacked() -> int:
        for step in islice(upcoming, steps):
            stack.step(step)
        stack.parameters.flat[0].item()  # waits for the device to finish
        return steps * seeds

    engines = {"baseline_ms": run_baseline, "compiled_ms": run_compiled, "stacked_ms": run_stacked}
    rounds = [[_ms_per_step(run) for run in engines.values()] for _ in range(1 + _ROUNDS)]
    medians = np.median(rounds[1:], axis=0).tolist()  # the first round warms up
    return {"seeds": seeds} | dict(zip(engines, medians, strict=True))


def _ms_per_step(run: Callable[[], int]) -> float:
    started = time.perf_counter()
    steps = run()
    return 1000 * (time.perf_counter() - started) / steps
