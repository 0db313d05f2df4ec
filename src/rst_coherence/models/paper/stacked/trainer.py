"""Training and running many seeds at once: the same experiment as one seed at a time."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch
from torch import Tensor

from rst_coherence.models.learner import Weights
from rst_coherence.models.losses import Floats, torch_loss
from rst_coherence.models.paper.stacked.documents import Documents, Outlines
from rst_coherence.models.paper.stacked.memory import in_stacks
from rst_coherence.models.paper.stacked.network import Network

Step = tuple[Tensor, Outlines, Tensor]  # each seed's document, their sizes, and what dropout keeps


class StackTrainer:
    """Each seed has the same three streams as in the other engines: weights, shuffles and masks."""

    def __init__(self, documents: Documents, targets: Floats, seeds: Sequence[int]) -> None:
        plan, device = documents.plan, documents.device
        self._documents, self._train = documents, plan.variant.train
        self._dropout = plan.variant.model.dropout
        streams = [np.random.default_rng(seed).spawn(3) for seed in seeds]
        initial, self._shuffles, self._masks = zip(*streams, strict=True)
        self.network = Network(documents, [plan.initial_weights(rng) for rng in initial])
        weights = self.network.weights.values()
        self._adam = torch.optim.Adam(weights, self._train.learning_rate, fused=True)
        self._targets = torch.tensor(targets, dtype=torch.float32, device=device)
        self._always_finite = torch.ones(len(seeds), dtype=torch.bool, device=device)

    def fit(self) -> list[Weights]:
        """Each seed's weights, all NaN if it diverged."""
        for step in self.steps():
            self.step(*step)
        stack = []
        for position, finite_losses in enumerate(self._always_finite.tolist()):
            weights = self.network.weights_of(position)
            if not (finite_losses and all(np.isfinite(v).all() for v in weights.values())):
                weights = {name: np.full_like(value, np.nan) for name, value in weights.items()}
            stack.append(weights)
        return stack

    def step(self, chosen: Tensor, outlines: Outlines, kept: Tensor) -> None:
        """It only queues work on the device."""
        outputs = self.network.forward(outlines, kept.float() * (1 / (1 - self._dropout)))
        losses = torch_loss(self._train.loss, outputs, self._targets[chosen])
        self._always_finite &= losses.isfinite()
        self._adam.zero_grad()
        losses.sum().backward()
        self._adam.step()

    def steps(self) -> Iterator[Step]:
        """Every step of training. A thread makes the next block while this one is used."""
        blocks = self._blocks()
        with ThreadPoolExecutor(1) as thread:
            coming = thread.submit(next, blocks, None)
            while block := coming.result():
                coming = thread.submit(next, blocks, None)
                yield from block

    def _blocks(self) -> Iterator[list[Step]]:
        for _ in range(self._train.epochs):
            order = np.stack([rng.permutation(self._documents.count) for rng in self._shuffles], 1)
            for chosen, outlines in self._documents.blocks(order):
                # One long draw gives the same numbers as a draw for each mask.
                shape = len(chosen), sum(self.network.mask_sizes)
                draws = np.stack([rng.random(shape) >= self._dropout for rng in self._masks], 1)
                kept = torch.as_tensor(draws, device=chosen.device)
                yield list(zip(chosen, outlines, kept, strict=True))


def fit_stack(documents: Documents, targets: Floats, seeds: Sequence[int]) -> list[Weights]:
    """`targets` is documents x 3. Seeds that do not fit the memory wait their turn."""
    return in_stacks(lambda some: StackTrainer(documents, targets, some).fit(), seeds, documents)


@torch.no_grad()
def stack_outputs(documents: Documents, stack: Sequence[Weights]) -> list[Floats]:
    """Each seed's raw outputs without dropout, documents x 3."""

    def outputs(some: Sequence[Weights]) -> list[Floats]:
        network = Network(documents, some)
        keep_all = documents.vectors.new_ones(len(some), sum(network.mask_sizes))
        order = np.arange(documents.count)[:, None].repeat(len(some), 1)
        steps = (outlines for _, block in documents.blocks(order) for outlines in block)
        found = [network.forward(outlines, keep_all) for outlines in steps]
        return list(torch.stack(found, 1).cpu().numpy())

    return in_stacks(outputs, stack, documents)
