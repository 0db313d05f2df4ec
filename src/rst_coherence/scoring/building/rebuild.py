"""Rebuilding general-2. Its work is kept beside the output, so a second run resumes."""

import math
import random
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import torch
from rich.progress import Progress

from rst_coherence.errors import InputError
from rst_coherence.features.deberta import Deberta
from rst_coherence.features.pretrained import encoder_folder
from rst_coherence.scorers.general_2.network import Design, Judge
from rst_coherence.scorers.general_2.pieces import Cutter
from rst_coherence.scorers.general_2.training.fitting import fit_calibration
from rst_coherence.scorers.general_2.training.labelled import LabelledText, is_held_out
from rst_coherence.scorers.general_2.training.loop import TEXTS_PER_STEP, train
from rst_coherence.scorers.general_2.training.prose import Library, read_prose
from rst_coherence.scorers.general_2.weights import (
    Header,
    as_stored,
    open_reader,
    trace,
    write_weights,
)
from rst_coherence.scoring.building.labelled_files import read_labelled
from rst_coherence.storage.cache import fingerprint
from rst_coherence.storage.code import code_fingerprint

_LABELLED_PER_STEP = TEXTS_PER_STEP - 1  # and one that is constructed from the prose
_CALIBRATING_PASSAGES, _CALIBRATING_TEXTS = 100, 200  # with edits, and without


def rebuild(
    prose: Path,
    files: Sequence[Path],
    out: Path,
    steps: int | None = None,
    design: Design | None = None,
) -> None:
    """Without `steps`, it reads each labelled text once."""
    design = design or Design()
    texts = [text for path in files for text in read_labelled(path)]
    learned = [text for text in texts if not text.is_held_out]
    if not learned or len(learned) == len(texts):
        raise InputError(f"{len(texts)} labelled texts are too few to hold some out; give more.")
    documents = [document for document in read_prose(prose) if not is_held_out(document.text)]
    library = Library(documents)
    steps = steps or math.ceil(len(learned) / _LABELLED_PER_STEP)
    key = fingerprint(
        code_fingerprint(__name__),
        design.model_dump(),
        steps,
        [text.model_dump() for text in learned],
        [(document.genre, document.text) for document in documents],
    )
    checkpoint = out.with_name(f"{out.name}.work") / f"{key[:16]}.checkpoint"
    judge = _trained(design, learned, library, steps, checkpoint)
    write_scorer(out, design, judge, texts, [path.name for path in files])


def write_scorer(
    out: Path, design: Design, judge: Judge, texts: Sequence[LabelledText], names: list[str]
) -> None:
    """The calibration is fitted to the weights as they are stored and scored with."""
    tensors = as_stored(judge.state_dict())
    held_out = [text for text in texts if text.is_held_out]
    random.Random(0).shuffle(held_out)
    chosen = [text for text in held_out if text.edits][:_CALIBRATING_PASSAGES]
    chosen += [text for text in held_out if not text.edits][:_CALIBRATING_TEXTS]
    header = Header(
        design=design,
        calibration=fit_calibration(open_reader(design, tensors), chosen),
        trained_on=list(dict.fromkeys(names)),
        seen=sorted({trace(" ".join(text.sentences)) for text in texts}),
    )
    write_weights(out, header, tensors)


def _trained(
    design: Design, texts: Sequence[LabelledText], library: Library, steps: int, checkpoint: Path
) -> Judge:
    @lru_cache(2)
    def order(epoch: int) -> list[LabelledText]:
        return random.Random(epoch).sample(texts, len(texts))

    def texts_at(step: int) -> list[LabelledText]:
        numbers = range((step - 1) * _LABELLED_PER_STEP, step * _LABELLED_PER_STEP)
        labelled = [order(number // len(texts))[number % len(texts)] for number in numbers]
        return [*labelled, library.constructed(random.Random(step))]

    torch.manual_seed(0)
    folder = encoder_folder(design.encoder)
    judge = Judge(Deberta(folder, design.layers, "int8"), design.adapted_layers, design.rank)
    with Progress() as progress:
        bar = progress.add_task("Training", total=steps)

        def show(step: int, loss: float) -> None:
            progress.update(bar, completed=step)

        train(judge, Cutter(folder), texts_at, steps, checkpoint, show)
    return judge
