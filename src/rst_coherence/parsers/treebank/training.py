"""Training one network of the built-in parser."""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from rst_coherence.compute.checkpoints import resumable_epochs
from rst_coherence.parsers.builtin.features import STATE_SIZE
from rst_coherence.parsers.builtin.layout import make_layout
from rst_coherence.parsers.builtin.network import WIDTH, Network
from rst_coherence.parsers.treebank.examples import (
    TAG_SLOTS,
    EncodedDocument,
    Example,
    epoch_batches,
)

_LEARNING_RATE = 2e-3


class Objective(nn.Module):
    """The parser's losses, and extra ones (syntax, fine relations) whose layers are not kept."""

    def __init__(self, state_size: int = STATE_SIZE) -> None:
        super().__init__()
        self.network = Network(state_size)
        self.part_of_speech = nn.Linear(WIDTH, TAG_SLOTS)
        self.dependency = nn.Linear(WIDTH, TAG_SLOTS)
        self.sentence = nn.Linear(WIDTH, 2)
        self.fine_relation = nn.Linear(self.network.labeller.output.in_features, TAG_SLOTS)

    def forward(self, batch: Example) -> Tensor:
        network, starts = self.network, batch.edu_starts
        lower, tokens = network.read_tokens(batch.features, batch.token_counts)
        begins = torch.zeros(len(tokens)).index_fill_(0, starts, 1)
        loss = 10 * F.binary_cross_entropy_with_logits(network.edu_logits(tokens), begins)
        loss += 0.5 * F.cross_entropy(self.part_of_speech(lower), batch.tags[:, 0])
        loss += F.cross_entropy(self.dependency(tokens), batch.tags[:, 1])
        loss += 2 * F.cross_entropy(self.sentence(tokens), batch.tags[:, 2])
        if not len(batch.nodes):
            return loss

        lengths = starts.diff(append=torch.tensor([len(tokens)]))
        layout = make_layout(batch.features, starts, lengths)
        edus = network.read_edus(tokens, starts, lengths, layout, batch.edu_counts)
        gold = batch.nodes[:, :3].T
        hidden = network.labeller.hidden(network.labeller.project(edus), layout.describe(*gold))
        loss += F.cross_entropy(network.labeller.output(hidden), batch.nodes[:, 3])
        loss += 0.5 * F.cross_entropy(self.fine_relation(hidden), batch.nodes[:, 4])

        # Each gold span chooses among its split points (nodes x points).
        start, split, end = gold
        points = start[:, None] + torch.arange(1, int((end - start).max()))
        possible = points < end[:, None]
        node = possible.nonzero()[:, 0]
        candidates = layout.describe(start[node], points[possible], end[node])
        scores = network.splitter(network.splitter.project(edus), candidates)[:, 0]
        table = torch.full(points.shape, -torch.inf).masked_scatter(possible, scores)
        return loss + 1.5 * F.cross_entropy(table, split - start - 1)


@contextmanager
def flushing_denormals() -> Iterator[None]:
    """They are slow. The mode belongs to the thread, so it must not outlast the training."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


@flushing_denormals()
def train_network(
    documents: Sequence[EncodedDocument],
    seed: int,
    epochs: int,
    checkpoint: Path,
    after_epoch: Callable[[int], None],
) -> Network:
    """Returns a running average of the weights, which is steadier than the last of them."""
    torch.manual_seed(seed)
    objective = Objective()
    average = AveragedModel(objective.network, multi_avg_fn=get_ema_multi_avg_fn(0.996)).eval()
    averaged: Network = average.module  # type: ignore[assignment]
    optimiser = torch.optim.AdamW(objective.parameters(), weight_decay=0.1, fused=True)
    both = nn.ModuleList([objective, average])
    for epoch in resumable_epochs(checkpoint, epochs, both, optimiser):
        rng = random.Random(f"{seed} {epoch}")
        torch.manual_seed(rng.getrandbits(32))
        rate = _LEARNING_RATE * (0.55 + 0.45 * math.cos(math.pi * epoch / epochs))
        for step, batch in enumerate(epoch_batches(documents, rng), 1):
            optimiser.param_groups[0]["lr"] = rate if epoch else rate * min(1, step / 100)
            optimiser.zero_grad()
            objective(batch).backward()
            nn.utils.clip_grad_norm_(objective.parameters(), 3.0, foreach=True)
            optimiser.step()
            average.update_parameters(objective.network)
        after_epoch(epoch + 1)
    return averaged
