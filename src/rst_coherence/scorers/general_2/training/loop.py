"""Training the network. It resumes from its last checkpoint."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import torch
from torch import Tensor

from rst_coherence.compute.checkpoints import keep_checkpoint, restore_checkpoint
from rst_coherence.scorers.general_2.layout import Layout, lay_out
from rst_coherence.scorers.general_2.network import Judge
from rst_coherence.scorers.general_2.pieces import WINDOW_PIECES, Cutter
from rst_coherence.scorers.general_2.training.labelled import LabelledText
from rst_coherence.scorers.general_2.training.loss import text_loss

TEXTS_PER_STEP = 8
_THREADS = 2  # fixed, so that the result does not depend on the machine's size
_LEARNING_RATE, _WARM_UP_STEPS, _DECAY_SHARE = 1e-3, 40, 0.6
_STEPS_PER_CHECKPOINT = 20


def train(
    judge: Judge,
    cutter: Cutter,
    texts_at: Callable[[int], Sequence[LabelledText]],
    steps: int,
    checkpoint: Path,
    after_step: Callable[[int, float], None],
) -> None:
    """`texts_at` gives each step's texts."""
    parameters = list(judge.parameters())
    optimiser = torch.optim.AdamW(parameters, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
    if not (done := restore_checkpoint(checkpoint, judge, optimiser)):
        _prepare(judge, [prepared(text, cutter)[1] for text in texts_at(1)])

    def learn(part: Sequence[tuple[LabelledText, Layout]]) -> tuple[float, Sequence[Tensor]]:
        texts, layouts = zip(*part, strict=True)
        loss = torch.stack(list(map(text_loss, texts, judge(layouts)))).sum() / TEXTS_PER_STEP
        return loss.item(), torch.autograd.grad(loss, parameters, materialize_grads=True)

    # A thread for each part of a batch scales better than threads inside small products.
    with ThreadPoolExecutor(_THREADS, "", torch.set_num_threads, (1,)) as threads:
        for step in range(done + 1, steps + 1):
            batch = [prepared(text, cutter) for text in texts_at(step)]
            losses, gradients = zip(*threads.map(learn, _even_parts(batch)), strict=True)
            for parameter, *parts in zip(parameters, *gradients, strict=True):
                parameter.grad = torch.stack(parts).sum(0)
            torch.nn.utils.clip_grad_norm_(parameters, 5.0)
            share = min(step / _WARM_UP_STEPS, 1, (steps + 1 - step) / (_DECAY_SHARE * steps))
            optimiser.param_groups[0]["lr"] = _LEARNING_RATE * share
            optimiser.step()
            if step % _STEPS_PER_CHECKPOINT == 0 or step == steps:
                keep_checkpoint(checkpoint, step, judge, optimiser)
            after_step(step, sum(losses))


def prepared(text: LabelledText, cutter: Cutter) -> tuple[LabelledText, Layout]:
    """A text is learned from as far as one window reaches."""
    sentences = [pieces[: WINDOW_PIECES - 2] for pieces in cutter(text.sentences)]
    while sum(len(pieces) + 1 for pieces in sentences) >= WINDOW_PIECES:
        sentences.pop()
    count = len(sentences)
    edits = [edit for edit in text.edits if edit.at < count]
    faults = text.faults and [fault for fault in text.faults if fault.at < count]
    kept = {"sentences": text.sentences[:count], "edits": edits, "faults": faults}
    alternatives = [(edit.at, cutter([edit.sentence])[0][:WINDOW_PIECES]) for edit in edits]
    return text.model_copy(update=kept), lay_out(sentences, cutter.markers, alternatives)


@torch.no_grad()
def _prepare(judge: Judge, layouts: Sequence[Layout]) -> None:
    states, _ = judge.encode(layouts)
    judge.head.moments.copy_(torch.stack([states.mean(0), states.std(0).clamp(min=1e-3)]))
    judge.head.output.weight.mul_(0.2)
    judge.head.output.bias[0] = 2.5  # most sentences are sound
    judge.head.pointer.weight.fill_(1 / judge.head.pointer.in_features)


def _even_parts(
    batch: Sequence[tuple[LabelledText, Layout]],
) -> list[list[tuple[LabelledText, Layout]]]:
    parts: list[list[tuple[LabelledText, Layout]]] = [[] for _ in range(_THREADS)]
    for item in sorted(batch, key=lambda item: -len(item[1].pieces)):
        min(parts, key=lambda part: sum(len(layout.pieces) for _, layout in part)).append(item)
    return parts
