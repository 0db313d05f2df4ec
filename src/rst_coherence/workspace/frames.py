"""A study's outputs as pandas data frames."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import pandas as pd

from rst_coherence.corpus.document_table import read_documents
from rst_coherence.corpus.table import CORPUS
from rst_coherence.evaluation.predictions import PREDICTIONS
from rst_coherence.evaluation.results import read_study


@dataclass(frozen=True)
class StudyFrames:
    """All but `metrics` join on `domain` and `id`. `trees.tree` holds Trees."""

    corpus: pd.DataFrame
    trees: pd.DataFrame
    predictions: pd.DataFrame
    metrics: pd.DataFrame


def load_study(folder: str | PathLike[str] = ".") -> StudyFrames:
    """The corpus, trees, predictions and metrics of a workspace that has been run."""
    root = Path(folder)
    study = read_study(root / "results/statistics.json")
    trees = [(d.domain, d.id, d.tree) for d in read_documents(root / "data/trees.parquet")]
    predictions = [
        PREDICTIONS.read(root / f"data/predictions/{name}.parquet").to_pandas().assign(variant=name)
        for name, row in study.variants.items()
        if row.variant
    ]
    metrics = [
        (name, domain, metric, cell.mean, *cell.interval, cell.seed_margin)
        for name, row in study.variants.items()
        for domain, cells in (row.cells or {}).items()
        for metric, cell in cells.items()
    ]
    names = ["variant", "domain", "metric", "mean", "low", "high", "seed_margin"]
    return StudyFrames(
        CORPUS.read(root / "data/corpus.parquet").to_pandas(),
        pd.DataFrame(trees, columns=["domain", "id", "tree"]),
        pd.concat(predictions, ignore_index=True),
        pd.DataFrame(metrics, columns=names),
    )
