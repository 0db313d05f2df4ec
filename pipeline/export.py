"""Reads the training split and the family's input; writes the model folder."""

import shutil
from typing import Any

import numpy as np
from safetensors.numpy import load

from pipeline.fan_out import FanOut
from pipeline.paths import Paths
from pipeline.row import RowRuns
from rst_coherence.corpus.table import CORPUS, CorpusAbout
from rst_coherence.errors import SettingsError
from rst_coherence.evaluation.protocol import make_folds
from rst_coherence.evaluation.ratings import Ratings
from rst_coherence.evaluation.runs import FitJob, SeedJob, Task, read_run
from rst_coherence.features.encodings.table import ENCODINGS
from rst_coherence.features.vectors.table import VECTORS
from rst_coherence.models import family
from rst_coherence.models.settings import Variant
from rst_coherence.parsers.interface import backend_of, find_parser_code
from rst_coherence.parsers.settings import FilesSettings
from rst_coherence.parsers.table import PARSES
from rst_coherence.scoring.bundle import CODE, Manifest, scoring_code, write_bundle
from rst_coherence.scoring.calibration import fit_temperature
from rst_coherence.scoring.card import model_card
from rst_coherence.scoring.trust import remember_as_own
from rst_coherence.settings.schema import Settings
from rst_coherence.storage.files import file_sha256, write_text


def export(settings: Settings, paths: Paths, fan_out: FanOut) -> dict[str, Any]:
    variant, ratings = settings.variant(settings.export.variant), Ratings.read(paths.trees)
    seeds = range(
        1 if family.family_of(variant).is_deterministic(variant) else settings.export.seeds
    )
    # The train stage's number of seeds is no part of an export.
    train = variant.train.model_copy(update={"seeds": len(seeds)})
    variant = variant.model_copy(update={"train": train})
    row = RowRuns(variant, paths, fan_out)

    fold = make_folds(ratings, "dev" if "dev" in ratings.splits else "cross_validation")[0]
    trial = Task(ratings.training(fold.train), fold.evaluate, np.arange(len(fold.evaluate)))
    splits = (np.flatnonzero(ratings.splits == split) for split in ("train", "dev"))
    final = ratings.training(*splits)
    reused = row.complete(row.identity(trial), seeds, lambda learner: SeedJob(learner, [trial]))
    reused += row.complete(row.identity(final), seeds, lambda learner: FitJob(learner, final))
    runs = [read_run(row.result(row.identity(trial), seed))[:, :3] for seed in seeds]
    members = [load(row.result(row.identity(final), seed)) for seed in seeds]
    if any(np.isnan(values).any() for values in (*runs, *(v for m in members for v in m.values()))):
        raise SettingsError(
            f"{variant.name} diverged, so it cannot be exported; lower its learning rate."
        )

    probabilities, labels = np.mean(runs, 0, dtype=float), ratings.labels[fold.evaluate]
    temperature = fit_temperature(probabilities, labels)
    manifest = _manifest(settings, paths, variant, temperature, len(final.rows))
    write_bundle(paths.model, manifest, members)
    for name, source in backend_of(settings.parser).export_files(settings.parser).items():
        shutil.copyfile(source, paths.model / name)
    for code in filter(None, (row.user_code, find_parser_code(settings.parser, paths.root))):
        for name, content in code.sources.items():
            (paths.model / CODE / name).parent.mkdir(parents=True, exist_ok=True)
            (paths.model / CODE / name).write_bytes(content)
    if manifest.runs_users_code:
        remember_as_own(paths.model)
    accuracy = 100 * float(np.mean(probabilities.argmax(1) + 1 == labels))
    write_text(paths.model / "README.md", model_card(manifest, len(labels), accuracy))
    return {
        "variant": variant.name,
        "fits": 2 * len(seeds),
        "from the cache": reused,
        "temperature": temperature,
        "held_out_accuracy": accuracy,
    }


def _manifest(
    settings: Settings, paths: Paths, variant: Variant, temperature: float, documents: int
) -> Manifest:
    kind = family.family_of(variant)
    encoder = ENCODINGS.about(paths.encodings) if kind.needs == family.ENCODINGS else {}
    vectors = VECTORS.about(paths.word_vectors) if kind.needs == family.WORD_VECTORS else {}
    return Manifest(
        name=variant.name,
        variant=variant,
        seeds=variant.train.seeds,
        temperature=temperature,
        training_documents=documents,
        corpus=CorpusAbout.model_validate(CORPUS.about(paths.corpus)),
        text_column=settings.corpus.table.columns.text,
        id_column=settings.corpus.table.columns.id,
        punctuation=settings.punctuation,
        parser=settings.parser.model_copy(update={"files": FilesSettings()}),
        parser_identity=PARSES.about(paths.parses)["parser"],
        vectors=settings.vectors,
        vectors_fingerprint=vectors.get("fingerprint"),
        encoder=settings.encoder,
        encoder_revision=encoder.get("revision"),
        encoder_fingerprint=encoder.get("fingerprint"),
        outside_files={str(f): file_sha256(paths.root / f) for f in kind.outside_files(variant)},
        code=scoring_code(variant, settings.parser),
    )
