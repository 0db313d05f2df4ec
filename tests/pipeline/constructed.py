"""Studies of several shapes whose predictions are constructed, so that nothing is trained."""

import random

import numpy as np
import pyarrow as pa

from pipeline.aggregate import aggregate
from pipeline.report import report
from rst_coherence.evaluation.predictions import PREDICTIONS, PredictionsAbout
from rst_coherence.evaluation.protocol import evaluated_indices, make_folds, sources
from rst_coherence.evaluation.ratings import Ratings
from rst_coherence.trees.dis import write_dis
from tests.samples import make_settings, only, prepare, prose, sentence_chain, write_csv


def write_table(folder, texts, rating, domain=lambda n: "all", grouped=False):
    """`rating` and `domain` are functions of a text's number. Half the texts are for testing."""
    rng = random.Random(0)
    (folder / "trees").mkdir()
    lines = [["id", "text", "label", "domain", "split", "group", "system"]]
    for n in range(texts):
        text, split = f"{prose(rng)}\n\n{prose(rng)}", "test" if n < texts / 2 else "train"
        lines.append([f"t{n}", text, rating(n), domain(n), split, n // 6, f"System {n % 6}"])
        (folder / f"trees/t{n}.dis").write_text(write_dis(sentence_chain(text)))
    return [
        f"corpus.path={write_csv(folder / 'texts.csv', lines)}",
        *("parser.backend=files", f"parser.files.path={folder}/trees"),
        *(f"corpus.table.columns.{name}={name}" for name in ("group", "system") if grouped),
    ]


def write_study(paths, assignments, accuracies):
    """`accuracies` has, for each variant, the percentage that each of its seeds gets right."""
    prepare(make_settings(*assignments, *only("length")), paths)
    seeds = (f"variants.{name}.seeds={len(percents)}" for name, percents in accuracies.items())
    settings = make_settings(*assignments, *only(*accuracies), *seeds, "statistics.resamples=400")
    ratings = Ratings.read(paths.trees)
    folds, rng = make_folds(ratings, settings.evaluation), np.random.default_rng(0)
    evaluated = ratings[evaluated_indices(folds)]
    for name, percents in accuracies.items():
        runs = (
            one_run(evaluated, percent, seed, source, rng)
            for seed, percent in enumerate(percents)
            for source in sources(folds)
        )
        about = PredictionsAbout(variant=settings.variant(name), parameters=1234, diverged_seeds=[])
        PREDICTIONS.write(paths.predictions(name), runs, about.model_dump())
    aggregate(settings, paths)
    report(settings, paths)
    return paths.results / "report.html"


def one_run(evaluated, percent, seed, source, rng):
    count, labels = len(evaluated), evaluated.labels
    is_right = rng.permutation(count) < round(count * percent / 100)
    classes = np.where(is_right, labels, (labels + rng.integers(2, size=count)) % 3 + 1)
    sure = rng.uniform(0.4, 0.99, count)
    shares = {f"probability_{c}": np.where(classes == c, sure, (1 - sure) / 2) for c in (1, 2, 3)}
    class_means = np.array([evaluated.scores[labels == c].mean() for c in (1, 2, 3)])
    columns = {
        "seed": [seed] * count,
        "id": evaluated.ids.tolist(),
        "domain": evaluated.domains.tolist(),
        "label": labels,
        "prediction": classes,
        **shares,
        "score": class_means @ np.array(list(shares.values())),
        "rating": evaluated.scores,
        "trained_on": [source] * count,
    }
    return pa.table(columns)
