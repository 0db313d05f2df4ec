"""Training the sentence judge on constructed faults. It resumes from its last checkpoint."""

import random
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from rst_coherence.compute.checkpoints import keep_checkpoint, restore_checkpoint
from rst_coherence.compute.workers import default_workers
from rst_coherence.scorers.general_1.damage import UNKNOWN, Line, as_written, damaged, fault_labels
from rst_coherence.scorers.general_1.network import SentenceJudge
from rst_coherence.scorers.general_1.prose import Library

_PASSAGES_PER_STEP, _DAMAGED_PER_PASSAGE = 4, 2
_LEARNING_RATE, _WARM_UP_STEPS, _DECAY_SHARE = 4e-4, 30, 0.5
_FAULT_WEIGHTS = (2.0, 2.0, 1.0, 1.0)
_STEPS_PER_CHECKPOINT = 25
_MAX_PIECES = 500


def pretrain(
    judge: SentenceJudge,
    tokenizer: Any,
    library: Library,
    steps: int,
    checkpoint: Path,
    after_step: Callable[[int, float], None],
) -> None:
    parameters = list(judge.parameters())
    optimiser = torch.optim.AdamW(parameters, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
    if not (done := restore_checkpoint(checkpoint, judge, optimiser)):
        rng = random.Random(-1)
        judge.prepare([_pieces(tokenizer, as_written(library.passage(rng))) for _ in range(24)])

    def learn(number: int) -> tuple[float, tuple[Tensor, ...]]:
        loss = passage_loss(judge, tokenizer, library, random.Random(number))
        return loss.item(), torch.autograd.grad(loss, parameters)

    # A thread for each passage scales better than threads inside small products.
    with ThreadPoolExecutor(default_workers(), "", torch.set_num_threads, (1,)) as threads:
        for step in range(done + 1, steps + 1):
            numbers = range(step * _PASSAGES_PER_STEP, (step + 1) * _PASSAGES_PER_STEP)
            losses, gradients = zip(*threads.map(learn, numbers), strict=True)
            for parameter, *parts in zip(parameters, *gradients, strict=True):
                parameter.grad = torch.stack(parts).mean(0)
            torch.nn.utils.clip_grad_norm_(parameters, 1.0)
            share = min(step / _WARM_UP_STEPS, 1, (steps + 1 - step) / (_DECAY_SHARE * steps))
            optimiser.param_groups[0]["lr"] = _LEARNING_RATE * share
            optimiser.step()
            if step % _STEPS_PER_CHECKPOINT == 0 or step == steps:
                keep_checkpoint(checkpoint, step, judge, optimiser)
            after_step(step, sum(losses) / len(losses))


def passage_loss(
    judge: SentenceJudge, tokenizer: Any, library: Library, rng: random.Random
) -> Tensor:
    """Each sentence's faults are to be named, and the passage is to beat its damaged versions."""
    while True:
        passage = library.passage(rng)
        versions = [as_written(passage)]
        versions += [damaged(passage, library, rng) for _ in range(_DAMAGED_PER_PASSAGE)]
        windows = [_pieces(tokenizer, lines) for lines in versions]
        if all(all(window) and sum(map(len, window)) <= _MAX_PIECES for window in windows):
            break
    outputs = [reading.outputs for reading in judge(windows)]
    labels = torch.tensor([row for lines in versions for row in fault_labels(lines, passage)])
    weights = (labels != UNKNOWN) * torch.tensor(_FAULT_WEIGHTS)
    faults = F.binary_cross_entropy_with_logits(torch.cat(outputs)[:, :-1], labels, weights)
    original, *others = (rows[:, -1].mean() for rows in outputs)
    # One fault moves a long passage's mean less, so its lead is scaled up.
    leads = (original - torch.stack(others)) * len(versions[0]) ** 0.5
    return 2 * faults + 0.5 * F.softplus(-leads).mean()


def _pieces(tokenizer: Any, lines: list[Line]) -> list[list[int]]:
    return [tokenizer.encode(f" {line.text}", add_special_tokens=False).ids for line in lines]
