"""Rebuilding the shipped scorer. Its work is kept beside the output, so a second run resumes."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from rich.progress import Progress, track

from rst_coherence.errors import InputError
from rst_coherence.evaluation.rated_table import RatedTable, TableChoices, read_rated
from rst_coherence.models.general.blending import RatedReadings, fit_blend
from rst_coherence.models.general.network import Design
from rst_coherence.models.general.pretraining import pretrain
from rst_coherence.models.general.prose import Library, read_prose
from rst_coherence.models.general.reading import Reader
from rst_coherence.models.general.spelling import Speller, sentences_of
from rst_coherence.models.general.weights import GeneralWeights, new_judge, write_weights
from rst_coherence.storage.cache import Cache, fingerprint


def rebuild(
    prose: Path, tables: Sequence[Path], out: Path, steps: int, design: Design | None = None
) -> None:
    design, work = design or Design(), out.with_name(f"{out.name}.work")
    rated = [_read_table(path) for path in tables]  # first, since it is quick to fail
    torch.manual_seed(0)
    judge, tokenizer = new_judge(design)
    documents = [d for d in read_prose(prose, Speller(tokenizer)) if not d.is_held_out]
    identity = fingerprint(design.model_dump(), steps, [d.sentences for d in documents])
    with Progress() as progress:
        bar = progress.add_task("Constructed faults", total=steps)

        def show(step: int, loss: float) -> None:
            progress.update(bar, completed=step)

        checkpoint = work / f"{identity[:16]}.checkpoint"
        pretrain(judge, tokenizer, Library(documents), steps, checkpoint, show)
    judge.half().float()  # the blend is fitted to the weights as they will be stored
    reader = Reader(judge.eval(), tokenizer, Cache(work / "readings"))
    blend = fit_blend([_readings(reader, table) for table in rated])
    names = [path.name for path in tables]
    write_weights(out, GeneralWeights(design, judge.state_dict(), blend, names))


def _read_table(path: Path) -> RatedTable:
    table = read_rated(path, TableChoices({"text": "text"}))
    if table.kind != "ratings" or len({entry.rating for entry in table.entries}) < 3:
        raise InputError(f"{path} needs a column text, and a column score with varied ratings.")
    return table


def _readings(reader: Reader, table: RatedTable) -> RatedReadings:
    entries = [entry for entry in table.entries if sentences_of(entry.text)]
    readings = [reader(e.text, sentences_of(e.text)) for e in track(entries, table.about.name)]
    return RatedReadings(readings, np.array([entry.rating for entry in entries], float))
