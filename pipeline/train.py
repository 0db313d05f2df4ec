"""Reads data/trees.parquet and the family's vectors; writes data/predictions/<variant>.parquet."""

from collections.abc import Iterator
from importlib.metadata import version
from typing import Any

import numpy as np
import pyarrow as pa

from pipeline.fan_out import FanOut, Work
from pipeline.paths import Paths
from rst_coherence.corpus.document_table import DOCUMENTS, read_documents
from rst_coherence.errors import SettingsError
from rst_coherence.evaluation.predictions import PREDICTIONS
from rst_coherence.evaluation.protocol import FOLD_COLUMNS, make_folds
from rst_coherence.evaluation.runs import SeedJob, evaluated_rows, read_run
from rst_coherence.models.learner import make_learner, read_inputs
from rst_coherence.models.settings import Variant
from rst_coherence.settings.schema import Settings
from rst_coherence.storage.cache import Cache, code_fingerprint, fingerprint
from rst_coherence.storage.files import file_sha256

_SEEDS_PER_ROW_GROUP = 50


def train(settings: Settings, paths: Paths, fan_out: FanOut, name: str) -> dict[str, Any]:
    if name not in settings.variants:
        raise SettingsError(f"params.yaml has no variant {name}.")
    variant, inputs = settings.variant(name), paths.vectors(settings.variants[name].family)
    ratings = DOCUMENTS.read(paths.trees, ["id", *FOLD_COLUMNS])
    folds = make_folds(
        ratings.to_pydict(), settings.evaluation, variant.train.domains == "separate"
    )
    learner = make_learner(variant, list(read_documents(paths.trees)), read_inputs(variant, inputs))

    cache, seeds = Cache(paths.cache("seeds")), range(variant.train.seeds)
    identity = _identity(variant, settings, paths)

    def keep(seed: int, entry: bytes) -> None:
        cache.put(fingerprint(identity, seed), entry)

    todo = [seed for seed in seeds if cache.get(fingerprint(identity, seed)) is None]
    fan_out(Work("runs", SeedJob(learner, folds), todo, keep, len(seeds) - len(todo)))

    runs = {seed: read_run(cache.require(fingerprint(identity, seed))) for seed in seeds}
    finished = [seed for seed in seeds if np.isfinite(runs[seed]).all()]
    diverged = sorted(set(seeds) - set(finished))
    documents = ratings.take(evaluated_rows(folds))

    def table(seed: int) -> pa.Table:
        return pa.table(
            {
                "seed": np.full(len(documents), seed),
                **{column: documents[column] for column in ("id", "domain", "label")},
                "prediction": runs[seed].argmax(1) + 1,
                **{f"probability_{index + 1}": runs[seed][:, index] for index in range(3)},
            }
        )

    def row_groups() -> Iterator[pa.Table]:
        for start in range(0, len(finished), _SEEDS_PER_ROW_GROUP):
            yield pa.concat_tables(map(table, finished[start : start + _SEEDS_PER_ROW_GROUP]))

    about = {
        "variant": variant.model_dump(),
        "evaluation": settings.evaluation,
        "parameters": learner.parameter_count,
        "diverged_seeds": diverged,
    }
    PREDICTIONS.write(paths.predictions(name), row_groups(), about)
    warning = f"{name}: {len(diverged)} of {len(seeds)} runs diverged; lower its learning rate."
    return {
        "runs": len(seeds),
        "reused": len(seeds) - len(todo),
        "parameters": learner.parameter_count,
        "warnings": [warning] if diverged else [],
    }


def _identity(variant: Variant, settings: Settings, paths: Paths) -> str:
    """Everything but the seed that determines a run. How many seeds there are does not."""
    code = (f"models/{variant.family}", "evaluation/runs.py", "trees/tree.py")
    return fingerprint(
        variant.model_dump(exclude={"train": {"seeds"}}),
        settings.evaluation,
        [file_sha256(path) for path in (paths.trees, paths.vectors(variant.family))],
        code_fingerprint(*code),
        [version(library) for library in ("numpy", "numba", "scipy", "torch")],
    )
