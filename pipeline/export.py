"""Reads the training split and its vectors; writes the model folder."""

import shutil
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from pipeline.paths import Paths
from rst_coherence.corpus.document_table import DOCUMENTS, read_documents
from rst_coherence.corpus.table import CORPUS
from rst_coherence.errors import SettingsError
from rst_coherence.evaluation.protocol import FOLD_COLUMNS, make_folds
from rst_coherence.features.encodings.table import ENCODINGS
from rst_coherence.models.learner import make_learner, read_inputs
from rst_coherence.parsers.builtin.backend import WEIGHTS
from rst_coherence.parsers.table import PARSES
from rst_coherence.scoring.bundle import PARSER_WEIGHTS, Manifest, scoring_code, write_bundle
from rst_coherence.scoring.calibration import fit_temperature, mean_probabilities
from rst_coherence.scoring.card import model_card
from rst_coherence.settings.schema import Settings
from rst_coherence.storage.files import write_text


# One thread, as in the train stage's workers, so that the same seed is the same model.
@threadpool_limits.wrap(1)
def export(settings: Settings, paths: Paths) -> dict[str, Any]:
    name, seeds = settings.export.variant, range(settings.export.seeds)
    variant = settings.variant(name)
    inputs = read_inputs(variant, paths.vectors(variant.family))
    learner = make_learner(variant, list(read_documents(paths.trees)), inputs)
    ratings = DOCUMENTS.read(paths.trees, FOLD_COLUMNS).to_pydict()
    fold = make_folds(ratings, "cross_validation")[0]
    trial = [learner.fit(fold.train, seed) for seed in seeds]
    probabilities = mean_probabilities(learner, trial, fold.evaluate)
    training = np.union1d(fold.train, fold.evaluate)
    members = [learner.fit(training, seed) for seed in seeds]
    if not np.isfinite(probabilities + mean_probabilities(learner, members, fold.evaluate)).all():
        raise SettingsError(f"{name} diverged, so it cannot be exported; lower its learning rate.")

    labels = np.array(ratings["label"])[fold.evaluate]
    encoder = ENCODINGS.about(paths.vectors("extended"))
    manifest = Manifest(
        name=name,
        variant=variant,
        seeds=len(seeds),
        temperature=fit_temperature(probabilities, labels),
        training_documents=len(training),
        corpus=CORPUS.about(paths.corpus),
        text_column=settings.corpus.table.columns.text,
        id_column=settings.corpus.table.columns.id,
        punctuation=settings.punctuation,
        parser=settings.parser.model_copy(update={"files": type(settings.parser.files)()}),
        parser_identity=PARSES.about(paths.parses)["parser"],
        vectors=settings.vectors,
        encoder=settings.encoder,
        encoder_revision=encoder["revision"],
        encoder_fingerprint=encoder["fingerprint"],
        code=scoring_code(variant),
    )
    write_bundle(paths.model, manifest, members)
    if settings.parser.backend == "builtin":
        shutil.copyfile(WEIGHTS, paths.model / PARSER_WEIGHTS)
    accuracy = 100 * float(np.mean(probabilities.argmax(1) + 1 == labels))
    write_text(paths.model / "README.md", model_card(manifest, len(labels), accuracy))
    return {"variant": name, "temperature": manifest.temperature, "held_out_accuracy": accuracy}
