"""Reads data/trees.parquet and the family's input; writes data/predictions/<variant>.parquet."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from pipeline.paths import Paths
from pipeline.variant import VariantRuns
from pipeline.work import Work
from rst_coherence.errors import InputError, SettingsError
from rst_coherence.evaluation.answers import own_source
from rst_coherence.evaluation.predictions import PREDICTIONS, PredictionsAbout
from rst_coherence.evaluation.protocol import Fold, evaluated_indices, make_folds, sources
from rst_coherence.evaluation.ratings import Ratings
from rst_coherence.evaluation.runs import RUN_COLUMNS, SeedJob, Task, read_run, write_run
from rst_coherence.settings.schema import Settings
from rst_coherence.storage.cache import fingerprint

_SEEDS_PER_ROW_GROUP = 50


class TrainStage:
    def __init__(self, settings: Settings, paths: Paths, name: str) -> None:
        if name not in settings.variants:
            raise SettingsError(f"params.yaml has no variant {name}.")
        variant, ratings = settings.variant(name), Ratings.read(paths.trees)
        folds = make_folds(ratings, settings.evaluation, variant.train.domains == "separate")
        self._variant, self._evaluation = variant, settings.evaluation
        self._tasks, self._runs = _tasks(ratings, folds), VariantRuns(variant, paths)
        self._identity, self._seeds = self._runs.identity(*self._tasks), range(variant.train.seeds)
        self._evaluated, self._trained_on = ratings[evaluated_indices(folds)], sources(folds)
        self._output = paths.predictions(name)
        size = len(self._trained_on) * len(self._evaluated)
        with suppress(InputError):  # after `dvc pull` there is an output, but no cache
            _take_up(self._output, self._runs, self._identity, size)

    def documents_to_measure(self) -> Work | None:
        return self._runs.to_measure(self._seeds, self._identity)

    def seeds_to_train(self) -> Work | None:
        return self._runs.to_run(self._identity, self._seeds, partial(SeedJob, tasks=self._tasks))

    def write_predictions(self) -> dict[str, Any]:
        evaluated, trained_on, seeds = self._evaluated, self._trained_on, self._seeds
        runs = {seed: read_run(self._runs.result(self._identity, seed)) for seed in seeds}
        finished = {seed: run for seed, run in runs.items() if np.isfinite(run).all()}
        about = PredictionsAbout(
            variant=self._variant,
            evaluation=self._evaluation,
            parameters=self._runs.parameter_count,
            diverged_seeds=sorted(set(seeds) - set(finished)),
            identity=self._identity,
            device=self._runs.device,
        )
        tables = _tables(finished, evaluated, trained_on)
        PREDICTIONS.write(self._output, tables, about.model_dump())
        figures: dict[str, Any] = {"runs": len(seeds), "reused": self._runs.reused}
        if about.parameters is not None:
            figures["parameters"] = about.parameters
        if finished:
            main = own_source(evaluated, trained_on) * len(evaluated) + np.arange(len(evaluated))
            right = [run[main, :3].argmax(1) + 1 == evaluated.labels for run in finished.values()]
            figures["accuracy over all documents"] = 100 * float(np.mean(right))
        if count := len(about.diverged_seeds):
            name = self._variant.name
            figures["warnings"] = [
                f"{name}: {count} of {len(seeds)} runs diverged; lower its learning rate."
            ]
        return figures


def _tasks(ratings: Ratings, folds: Sequence[Fold]) -> list[Task]:
    indices, trained_on = evaluated_indices(folds), sources(folds)
    return [
        Task(
            ratings.training(fold.train, fold.dev),
            fold.evaluate,
            trained_on.index(fold.trained_on) * len(indices)
            + np.searchsorted(indices, fold.evaluate),
        )
        for fold in folds
    ]


def _take_up(output: Path, cached: VariantRuns, identity: str, size: int) -> None:
    """Caches the runs in the stage's last output, if they are the same work."""
    about = PREDICTIONS.about(output)
    if about.get("identity") != identity:
        return
    table = PREDICTIONS.read(output, ["seed", *RUN_COLUMNS])
    values = np.column_stack([table[name].to_numpy() for name in RUN_COLUMNS])
    runs = values.reshape(-1, size, len(RUN_COLUMNS))
    found = dict(zip(table["seed"].to_numpy()[::size].tolist(), runs, strict=True))
    found |= dict.fromkeys(about["diverged_seeds"], np.full((size, len(RUN_COLUMNS)), np.nan))
    for seed, run in found.items():
        cached.cache.restore(fingerprint(identity, seed), write_run(run))
    cached.keep_parameter_count(about["parameters"])


def _tables(
    runs: dict[int, Any], evaluated: Ratings, trained_on: Sequence[str | None]
) -> Iterator[pa.Table]:
    def repeated(values: Any) -> pa.Array:
        return pa.array(np.tile(values, len(trained_on)))

    ids, domains, labels = map(repeated, (evaluated.ids, evaluated.domains, evaluated.labels))
    ratings = repeated(evaluated.scores)
    source = pa.array([name for name in trained_on for _ in range(len(evaluated))], pa.string())
    tables = [
        pa.table(
            {
                "seed": np.full(len(run), seed),
                "id": ids,
                "domain": domains,
                "label": labels,
                "prediction": run[:, :3].argmax(1) + 1,
                **dict(zip(RUN_COLUMNS, run.T, strict=True)),
                "rating": ratings,
                "trained_on": source,
            }
        )
        for seed, run in runs.items()
    ]
    for start in range(0, len(tables), _SEEDS_PER_ROW_GROUP):
        yield pa.concat_tables(tables[start : start + _SEEDS_PER_ROW_GROUP])
