"""Aggregating the paper's full grid: 8 variants x 1,000 seeds x 800 documents."""

import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from rst_coherence.bench.measure import in_a_worker
from rst_coherence.bench.synthetic import PAPER_VARIANTS
from rst_coherence.corpus.table import CorpusAbout
from rst_coherence.evaluation.answers import read_runs
from rst_coherence.evaluation.predictions import PREDICTIONS, PredictionsAbout
from rst_coherence.evaluation.ratings import Ratings
from rst_coherence.evaluation.results import Inputs
from rst_coherence.evaluation.settings import StatisticsSettings
from rst_coherence.evaluation.study import summarise
from rst_coherence.models.settings import TrainSettings, Variant

_SEEDS, _DOCUMENTS = 1000, 800
_LABELS, _DOMAINS = np.arange(_DOCUMENTS) % 3 + 1, np.repeat(list("abcd"), _DOCUMENTS // 4)


def bench_statistics() -> dict[str, Any]:
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        for name, flags in PAPER_VARIANTS.items():
            variant = Variant(**flags.model_dump(), train=TrainSettings(seeds=_SEEDS))
            columns = {f.name: pa.nulls(_SEEDS * _DOCUMENTS, f.type) for f in PREDICTIONS.schema}
            scores = rng.uniform(1, 3, _SEEDS * _DOCUMENTS)
            table = pa.table(columns | {"prediction": scores.round(), "score": scores})
            about = PredictionsAbout(variant=variant, parameters=0, diverged_seeds=[])
            PREDICTIONS.write(Path(folder, name), [table], about.model_dump())
        seconds, memory = in_a_worker(_aggregate, folder)
    return {"seconds": seconds, "peak_mb": memory}


def _aggregate(folder: str) -> float:
    started = time.perf_counter()
    ratings = Ratings.of({"label": _LABELS.tolist(), "domain": _DOMAINS.tolist()})
    runs = {name: read_runs(Path(folder, name), ratings, [None]) for name in PAPER_VARIANTS}
    inputs = Inputs(corpus=CorpusAbout(kind="table", name="random", label_column="label"))
    summarise(ratings, runs, StatisticsSettings(), inputs, "accuracy")
    return time.perf_counter() - started
