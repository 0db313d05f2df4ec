"""Training and running many seeds at once: the same experiment as one seed at a time."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import torch

from rst_coherence.models.learner import Weights
from rst_coherence.models.losses import Floats
from rst_coherence.models.paper.examples import Example
from rst_coherence.models.paper.plan import CLASSES, Plan
from rst_coherence.models.paper.stacked.documents import Documents, make_schedulers
from rst_coherence.models.paper.stacked.draws import STEPS_PER_BLOCK, Draws
from rst_coherence.models.paper.stacked.memory import in_stacks, seeds_that_fit
from rst_coherence.models.paper.stacked.network import Network, mask_sizes
from rst_coherence.models.paper.stacked.parameters import Parameters
from rst_coherence.models.paper.stacked.trainer import StackTrainer


def stack_size(plan: Plan, examples: Sequence[Example], device: str) -> int:
    """How many seeds fit the device's free memory in training; at least one."""
    schedulers = make_schedulers(plan, examples, torch.device("cpu"))
    return seeds_that_fit(plan, schedulers, torch.device(device))


def fit_stack(
    plan: Plan,
    examples: Sequence[Example],
    vectors: Floats,
    targets: Floats,
    seeds: Sequence[int],
    device: str,
) -> list[Weights]:
    """Each seed's trained weights, all NaN if it diverged. Seeds that do not fit wait their turn.

    `vectors` is words x size and ends in a row of zeros. `targets` is examples x 3.
    """
    documents = Documents(plan, examples, vectors, device)
    size = seeds_that_fit(plan, documents.schedulers, documents.device)
    return in_stacks(partial(_fit, plan, documents, targets), list(seeds), size)


def stack_outputs(
    plan: Plan,
    weights: Sequence[Weights],
    examples: Sequence[Example],
    vectors: Floats,
    device: str,
) -> Floats:
    """The raw outputs without dropout: seeds x documents x 3."""
    if not weights or not examples:
        return np.zeros((len(weights), len(examples), CLASSES), np.float32)
    documents = Documents(plan, examples, vectors, device)
    size = seeds_that_fit(plan, documents.schedulers, documents.device)
    return np.stack(in_stacks(partial(_outputs, plan, documents), weights, size))


def _fit(plan: Plan, documents: Documents, targets: Floats, seeds: Sequence[int]) -> list[Weights]:
    trainer = StackTrainer(plan, documents, targets, len(seeds))
    draws = Draws(plan, documents, seeds)
    for position, weights in enumerate(draws.initial_weights()):
        trainer.parameters.write(position, weights)
    for step in draws.steps():
        trainer.step(step)
    return trainer.weights()


@torch.no_grad()
def _outputs(plan: Plan, documents: Documents, stack: Sequence[Weights]) -> list[Floats]:
    parameters = Parameters(plan, len(stack), documents.device)
    for position, weights in enumerate(stack):
        parameters.write(position, weights)
    network = Network(plan, parameters, documents.vectors)
    keep_all = documents.vectors.new_ones(len(stack), sum(mask_sizes(plan)))
    chosen = np.broadcast_to(np.arange(documents.count)[:, None], (documents.count, len(stack)))
    outputs = []
    for start in range(0, documents.count, STEPS_PER_BLOCK):
        for outlines in documents.outlines(chosen[start : start + STEPS_PER_BLOCK]):
            outputs.append(network.forward(documents.schedules(outlines), keep_all))
    return list(torch.stack(outputs, 1).cpu().numpy())
