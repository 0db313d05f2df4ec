"""Reads data/trees.parquet and the family's input; writes data/predictions/<variant>.parquet."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from pipeline.fan_out import FanOut
from pipeline.paths import Paths
from pipeline.row import RowRuns
from rst_coherence.errors import InputError, SettingsError
from rst_coherence.evaluation.answers import own_source
from rst_coherence.evaluation.predictions import PREDICTIONS, PredictionsAbout
from rst_coherence.evaluation.protocol import Fold, evaluated_rows, make_folds, sources
from rst_coherence.evaluation.ratings import Ratings
from rst_coherence.evaluation.runs import RUN_COLUMNS, SeedJob, Task, read_run, write_run
from rst_coherence.settings.schema import Settings
from rst_coherence.storage.cache import fingerprint

_SEEDS_PER_ROW_GROUP = 50


def train(settings: Settings, paths: Paths, fan_out: FanOut, name: str) -> dict[str, Any]:
    if name not in settings.variants:
        raise SettingsError(f"params.yaml has no variant {name}.")
    variant, ratings = settings.variant(name), Ratings.read(paths.trees)
    folds = make_folds(ratings, settings.evaluation, variant.train.domains == "separate")
    tasks, row = _tasks(ratings, folds), RowRuns(variant, paths, fan_out)
    identity, seeds = row.identity(*tasks), range(variant.train.seeds)
    evaluated, trained_on = ratings[evaluated_rows(folds)], sources(folds)
    with suppress(InputError):  # after `dvc pull` there is an output, but no cache
        _take_up(paths.predictions(name), row, identity, len(trained_on) * len(evaluated))
    reused = row.complete(identity, seeds, lambda learner: SeedJob(learner, tasks))

    runs = {seed: read_run(row.result(identity, seed)) for seed in seeds}
    finished = {seed: run for seed, run in runs.items() if np.isfinite(run).all()}
    about = PredictionsAbout(
        variant=variant,
        evaluation=settings.evaluation,
        parameters=row.parameter_count,
        diverged_seeds=sorted(set(seeds) - set(finished)),
        identity=identity,
        device=row.device,
    )
    tables = _tables(finished, evaluated, trained_on)
    PREDICTIONS.write(paths.predictions(name), tables, about.model_dump())
    figures: dict[str, Any] = {"runs": len(seeds), "reused": reused}
    if about.parameters is not None:
        figures["parameters"] = about.parameters
    if finished:
        main = own_source(evaluated, trained_on) * len(evaluated) + np.arange(len(evaluated))
        right = [run[main, :3].argmax(1) + 1 == evaluated.labels for run in finished.values()]
        figures["accuracy over all documents"] = 100 * float(np.mean(right))
    if count := len(about.diverged_seeds):
        figures["warnings"] = [
            f"{name}: {count} of {len(seeds)} runs diverged; lower its learning rate."
        ]
    return figures


def _tasks(ratings: Ratings, folds: Sequence[Fold]) -> list[Task]:
    rows, trained_on = evaluated_rows(folds), sources(folds)
    return [
        Task(
            ratings.training(fold.train, fold.dev),
            fold.evaluate,
            trained_on.index(fold.trained_on) * len(rows) + np.searchsorted(rows, fold.evaluate),
        )
        for fold in folds
    ]


def _take_up(output: Path, row: RowRuns, identity: str, size: int) -> None:
    """Caches the runs in the stage's last output, if they are the same work."""
    about = PredictionsAbout.model_validate(PREDICTIONS.about(output))
    if about.identity != identity:
        return
    table = PREDICTIONS.read(output, ["seed", *RUN_COLUMNS])
    values = np.column_stack([table[name].to_numpy() for name in RUN_COLUMNS])
    runs = values.reshape(-1, size, len(RUN_COLUMNS))
    found = dict(zip(table["seed"].to_numpy()[::size].tolist(), runs, strict=True))
    found |= dict.fromkeys(about.diverged_seeds, np.full((size, len(RUN_COLUMNS)), np.nan))
    for seed, run in found.items():
        if row.cache.get(key := fingerprint(identity, seed)) is None:
            row.cache.put(key, write_run(run))
    row.keep_parameter_count(about.parameters)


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
