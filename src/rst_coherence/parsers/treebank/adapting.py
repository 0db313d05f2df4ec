"""Training the accurate parser: its networks first learn alone, then together with the encoder."""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor, nn

from rst_coherence.compute.checkpoints import resumable_epochs
from rst_coherence.parsers.builtin.context import ContextEncoder
from rst_coherence.parsers.builtin.features import Features
from rst_coherence.parsers.builtin.network import Network
from rst_coherence.parsers.treebank.examples import (
    EncodedDocument,
    Example,
    encode_documents,
    epoch_batches,
)
from rst_coherence.parsers.treebank.gum import GoldDocument
from rst_coherence.parsers.treebank.training import Objective, flushing_denormals

FROZEN_EPOCHS = 5
_NETWORKS = 2
_NETWORK_RATE, _ADAPTER_RATE, _WARM_UP_STEPS = 1.5e-3, 7e-4, 40
_AVERAGE_DECAY = 0.99


class Trainee(nn.Module):
    """`averages` follow the networks' weights, and are steadier than the last of them."""

    def __init__(self, encoder: ContextEncoder) -> None:
        super().__init__()
        self.encoder = encoder
        self.objectives = nn.ModuleList(Objective(encoder.size) for _ in range(_NETWORKS))
        self.networks = [objective.get_submodule("network") for objective in self.objectives]
        self.averages = nn.ModuleList(Network(encoder.size) for _ in range(_NETWORKS))
        self.averages.requires_grad_(False)

    def forward(self, batch: Example, is_frozen: bool) -> Tensor:
        if not is_frozen:
            parts = (batch.features.states, batch.features.boundaries)
            texts = zip(*(part.split(list(batch.token_counts)) for part in parts), strict=True)
            states = torch.cat([self.encoder(pieces, marks.numpy()) for pieces, marks in texts])
            batch = _with_states(batch, states)
        return torch.stack([objective(batch) for objective in self.objectives]).mean()

    @torch.no_grad()
    def update_averages(self) -> None:
        latest = (parameter for network in self.networks for parameter in network.parameters())
        for average, parameter in zip(self.averages.parameters(), latest, strict=True):
            average.lerp_(parameter, 1 - _AVERAGE_DECAY)


@flushing_denormals()
def train_accurate(
    gold: Sequence[GoldDocument],
    encoder: ContextEncoder,
    epochs: int,
    checkpoint: Path,
    after_epoch: Callable[[int], None],
) -> Trainee:
    """`epochs` adapt the encoder, after FROZEN_EPOCHS that do not. Each ends in a checkpoint."""
    trainee = Trainee(encoder)
    groups = [{"params": part.parameters()} for part in (trainee.objectives, encoder)]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.1, fused=True)
    documents = encode_documents(gold, lambda tokens: Features.of(tokens, encoder.pieces(tokens)))
    frozen: list[EncodedDocument] = []
    for epoch in resumable_epochs(checkpoint, FROZEN_EPOCHS + epochs, trainee, optimiser):
        is_frozen = epoch < FROZEN_EPOCHS
        if is_frozen and not frozen:
            frozen = _frozen(documents, encoder, is_first=epoch == 0)
        torch.manual_seed(epoch)
        batches = list(epoch_batches(frozen if is_frozen else documents, random.Random(epoch)))
        for step, batch in enumerate(batches, 1):
            adapted = max(0, epoch - FROZEN_EPOCHS + (step - 1) / len(batches)) / epochs
            share = min(1, 1.5 * (1 - adapted))
            if epoch in (0, FROZEN_EPOCHS):
                share *= min(1, step / _WARM_UP_STEPS)
            optimiser.param_groups[0]["lr"] = _NETWORK_RATE * share * (1 if is_frozen else 0.6)
            optimiser.param_groups[1]["lr"] = _ADAPTER_RATE * share
            optimiser.zero_grad()
            trainee(batch, is_frozen).backward()
            for part in (trainee.objectives, encoder):
                nn.utils.clip_grad_norm_(part.parameters(), 3.0, foreach=True)
            optimiser.step()
            trainee.update_averages()
        after_epoch(epoch + 1)
    return trainee


@torch.no_grad()
def _frozen(
    documents: Sequence[EncodedDocument], encoder: ContextEncoder, is_first: bool
) -> list[EncodedDocument]:
    """With states in place of word pieces, computed once."""

    def states(example: Example) -> Tensor:
        return encoder.forward(example.features.states, example.features.boundaries.numpy())

    if is_first:
        encoder.standardise(torch.cat([states(document.clean) for document in documents[::20]]))
    return [
        EncodedDocument(d.gold, _with_states(d.clean, states(d.clean).half()), None)
        for d in documents
    ]


def _with_states(example: Example, states: Tensor) -> Example:
    return replace(example, features=example.features._replace(states=states))
