"""Rebuilding the shipped scorer. Its work is kept beside the output, so a second run resumes."""

import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from rich.progress import Progress, track

from rst_coherence.errors import InputError
from rst_coherence.evaluation.rated_table import RatedTable, TableChoices, read_rated
from rst_coherence.scorers.general_1.blend import Numbers, features
from rst_coherence.scorers.general_1.blending import RatedFeatures, fit_blend
from rst_coherence.scorers.general_1.damage import as_written, damaged
from rst_coherence.scorers.general_1.network import Design
from rst_coherence.scorers.general_1.pretraining import pretrain
from rst_coherence.scorers.general_1.prose import Library, read_prose
from rst_coherence.scorers.general_1.reading import Reader, new_language_model
from rst_coherence.scorers.general_1.spelling import Speller
from rst_coherence.scorers.general_1.weights import GeneralWeights, new_judge, write_weights
from rst_coherence.storage.cache import Cache, fingerprint
from rst_coherence.text import blocks

_PASSAGES = 300


def rebuild(
    prose: Path, tables: Sequence[Path], out: Path, steps: int, design: Design | None = None
) -> None:
    """It learns from the first table's ratings. The others only help to set the scale."""
    design, work = design or Design(), out.with_name(f"{out.name}.work")
    rated = [_read_table(path) for path in tables]  # first, since it is quick to fail
    torch.manual_seed(0)
    judge, tokenizer = new_judge(design)
    documents = [d for d in read_prose(prose, Speller(tokenizer)) if not d.is_held_out]
    library = Library(documents)
    identity = fingerprint(design.model_dump(), steps, [d.sentences for d in documents])
    with Progress() as progress:
        bar = progress.add_task("Constructed faults", total=steps)

        def show(step: int, loss: float) -> None:
            progress.update(bar, completed=step)

        checkpoint = work / f"{identity[:16]}.checkpoint"
        pretrain(judge, tokenizer, library, steps, checkpoint, show)
    judge.half().float()  # the blend is fitted to the weights as they will be stored
    reader = Reader(judge.eval(), tokenizer, new_language_model(), Cache(work / "readings"))
    first, *others = (_features(reader, table) for table in rated)
    blend = fit_blend(first, others, prose_states(reader, library))
    write_weights(out, GeneralWeights(design, judge.state_dict(), blend, tables[0].name))


def prose_states(reader: Reader, library: Library) -> Numbers:
    """Of passages, half of them damaged, so that damage does not pass for a kind of text."""
    rng, states = random.Random(0), []
    for number in track(range(_PASSAGES), "Prose"):
        passage = library.passage(rng)
        lines = damaged(passage, library, rng) if number % 2 else as_written(passage)
        states.append(reader.mean_state([line.text for line in lines]))
    return np.array(states, float)


def _read_table(path: Path) -> RatedTable:
    table = read_rated(path, TableChoices({"text": "text"}))
    if table.kind != "ratings" or len({entry.rating for entry in table.entries}) < 3:
        raise InputError(f"{path} needs a column text, and a column score with varied ratings.")
    return table


def _features(reader: Reader, table: RatedTable) -> RatedFeatures:
    entries = [entry for entry in table.entries if blocks.read_prose(entry.text).sentences]
    rows = [
        features(reader([s.words for s in blocks.read_prose(e.text).sentences]))
        for e in track(entries, table.about.name)
    ]
    return RatedFeatures(np.array(rows), np.array([entry.rating for entry in entries], float))
