"""What each seed draws at random, prepared a block of steps ahead of the device."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from rst_coherence.models.learner import Weights
from rst_coherence.models.paper.plan import Plan
from rst_coherence.models.paper.stacked.documents import Documents, Outlines
from rst_coherence.models.paper.stacked.network import mask_sizes

STEPS_PER_BLOCK = 32


class Step(NamedTuple):
    documents: Tensor  # one per seed
    outlines: Outlines
    kept: Tensor  # seeds x the masks' total size: what dropout keeps


class Draws:
    """The same three streams per seed as the other engines use: weights, shuffles and masks."""

    def __init__(self, plan: Plan, documents: Documents, seeds: Sequence[int]) -> None:
        self._plan, self._documents = plan, documents
        streams = [np.random.default_rng(seed).spawn(3) for seed in seeds]
        self._initial, self._shuffles, self._masks = zip(*streams, strict=True)

    def initial_weights(self) -> Iterator[Weights]:
        return (self._plan.initial_weights(rng) for rng in self._initial)

    def steps(self) -> Iterator[Step]:
        """Every step of training. A thread makes the next block while this one is used."""
        blocks = self.blocks()
        with ThreadPoolExecutor(1) as thread:
            coming = thread.submit(next, blocks, None)
            while block := coming.result():
                coming = thread.submit(next, blocks, None)
                yield from block

    def blocks(self) -> Iterator[list[Step]]:
        count, device = self._documents.count, self._documents.device
        for _ in range(self._plan.variant.train.epochs):
            order = np.stack([rng.permutation(count) for rng in self._shuffles], 1)
            for start in range(0, count, STEPS_PER_BLOCK):
                chosen = order[start : start + STEPS_PER_BLOCK]
                numbers = torch.as_tensor(chosen, device=device)
                outlines = self._documents.outlines(chosen)
                kept = self._kept(len(chosen))
                yield [Step(*parts) for parts in zip(numbers, outlines, kept, strict=True)]

    def _kept(self, steps: int) -> Tensor:
        """Steps x seeds x size. One long draw gives the same numbers as a draw per mask."""
        size, rate = sum(mask_sizes(self._plan)), self._plan.variant.model.dropout
        kept = np.stack([rng.random((steps, size)) >= rate for rng in self._masks], 1)
        return torch.as_tensor(kept, device=self._documents.device)
