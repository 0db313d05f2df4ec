"""Reads the variants' predictions; writes results/metrics.json, statistics.json and plots."""

from typing import Any

from pipeline.paths import Paths
from rst_coherence.corpus.table import CORPUS, CorpusAbout
from rst_coherence.evaluation.answers import MAJORITY, majority_runs, read_runs
from rst_coherence.evaluation.for_dvc import class_plot, details, mean_plot, metrics
from rst_coherence.evaluation.metrics import leading_metric
from rst_coherence.evaluation.protocol import evaluated_indices, make_folds, sources
from rst_coherence.evaluation.ratings import Ratings
from rst_coherence.evaluation.results import Inputs
from rst_coherence.evaluation.study import summarise
from rst_coherence.features.encodings.table import ENCODINGS
from rst_coherence.features.vectors.table import VECTORS
from rst_coherence.parsers.table import PARSES
from rst_coherence.settings.schema import Settings
from rst_coherence.storage.files import file_sha256, write_json


def aggregate(settings: Settings, paths: Paths) -> dict[str, Any]:
    # A removed variant's file would stay in the folder, and so in this stage's hash.
    listed = {paths.predictions(name) for name in settings.variants}
    for stale in set(paths.predictions("*").parent.glob("*.parquet")) - listed:
        stale.unlink()
    corpus = CorpusAbout.model_validate(CORPUS.about(paths.corpus))
    ratings = Ratings.read(paths.trees).on_scale_of(corpus)
    folds = make_folds(ratings, settings.evaluation, settings.train.domains == "separate")
    evaluated, runs = ratings[evaluated_indices(folds)], {MAJORITY: majority_runs(ratings, folds)}
    for name in settings.variants:
        runs[name] = read_runs(paths.predictions(name), evaluated, sources(folds), paths.columns)
    inputs = Inputs(
        corpus=corpus,
        parser=PARSES.about(paths.parses)["parser"],
        vectors=VECTORS.about(paths.word_vectors) or None,
        encoder=ENCODINGS.about(paths.encodings) or None,
        trees=file_sha256(paths.trees),
    )
    lead = leading_metric(evaluated, are_classes=inputs.corpus.scale.kind != "terciles")
    study = summarise(evaluated, runs, settings.statistics, inputs, lead)
    study.evaluation = settings.evaluation
    write_json(paths.results / "statistics.json", study.model_dump(by_alias=True))
    write_json(paths.results / "metrics.json", metrics(study))
    write_json(paths.results / "details.json", details(study))
    write_json(paths.results / "plots/average.json", mean_plot(study))
    write_json(paths.results / "plots/classes.json", class_plot(study))
    return {"variants": len(settings.variants), "documents": len(evaluated)}
