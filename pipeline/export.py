"""Reads the training split and the family's input; writes the model folder."""

import shutil
from functools import partial
from typing import Any

import numpy as np
from safetensors.numpy import load

from pipeline.paths import Paths
from pipeline.variant import VariantRuns
from pipeline.work import Work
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


class ExportStage:
    """Trial fits on part of the training split calibrate the final fits on all of it."""

    def __init__(self, settings: Settings, paths: Paths) -> None:
        self._settings, self._paths = settings, paths
        variant, ratings = settings.variant(settings.export.variant), Ratings.read(paths.trees)
        is_deterministic = family.family_of(variant).is_deterministic(variant)
        self._seeds = range(1 if is_deterministic else settings.export.seeds)
        # The train stage's number of seeds is no part of an export.
        train = variant.train.model_copy(update={"seeds": len(self._seeds)})
        self._variant = variant.model_copy(update={"train": train})
        self._runs = VariantRuns(self._variant, paths)
        fold = make_folds(ratings, "dev" if "dev" in ratings.splits else "cross_validation")[0]
        self._held_out_labels = ratings.labels[fold.evaluate]
        places = np.arange(len(fold.evaluate))
        self._trial = Task(ratings.training(fold.train), fold.evaluate, places)
        splits = (np.flatnonzero(ratings.splits == split) for split in ("train", "dev"))
        self._final = ratings.training(*splits)
        self._trial_id, self._final_id = map(self._runs.identity, (self._trial, self._final))

    def documents_to_measure(self) -> Work | None:
        return self._runs.to_measure(self._seeds, self._trial_id, self._final_id)

    def trial_fits(self) -> Work | None:
        return self._runs.to_run(self._trial_id, self._seeds, partial(SeedJob, tasks=[self._trial]))

    def final_fits(self) -> Work | None:
        return self._runs.to_run(self._final_id, self._seeds, partial(FitJob, training=self._final))

    def write_model(self) -> dict[str, Any]:
        settings, paths, variant = self._settings, self._paths, self._variant
        trials = [read_run(self._runs.result(self._trial_id, seed))[:, :3] for seed in self._seeds]
        members = [load(self._runs.result(self._final_id, seed)) for seed in self._seeds]
        weights = [values for member in members for values in member.values()]
        if any(np.isnan(values).any() for values in (*trials, *weights)):
            raise SettingsError(
                f"{variant.name} diverged, so it cannot be exported; lower its learning rate."
            )
        probabilities, labels = np.mean(trials, 0, dtype=float), self._held_out_labels
        temperature = fit_temperature(probabilities, labels)
        manifest = _manifest(settings, paths, variant, temperature, len(self._final.indices))
        write_bundle(paths.model, manifest, members)
        for name, source in backend_of(settings.parser).export_files(settings.parser).items():
            shutil.copyfile(source, paths.model / name)
        parser_code = find_parser_code(settings.parser, paths.root)
        for code in filter(None, (self._runs.user_code, parser_code)):
            for name, content in code.sources.items():
                (paths.model / CODE / name).parent.mkdir(parents=True, exist_ok=True)
                (paths.model / CODE / name).write_bytes(content)
        if manifest.runs_users_code:
            remember_as_own(paths.model)
        accuracy = 100 * float(np.mean(probabilities.argmax(1) + 1 == labels))
        write_text(paths.model / "README.md", model_card(manifest, len(labels), accuracy))
        return {
            "variant": variant.name,
            "fits": 2 * len(self._seeds),
            "from the cache": self._runs.reused,
            "temperature": temperature,
            "held_out_accuracy": accuracy,
        }


def _manifest(
    settings: Settings, paths: Paths, variant: Variant, temperature: float, documents: int
) -> Manifest:
    kind = family.family_of(variant)
    encoder = ENCODINGS.about(paths.encodings) if kind.needs == family.ENCODINGS else {}
    vectors = VECTORS.about(paths.word_vectors) if kind.needs == family.WORD_VECTORS else {}
    precision = encoder.get("precision", settings.encoder.precision)  # the one that was used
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
        encoder=settings.encoder.model_copy(update={"precision": precision}),
        encoder_revision=encoder.get("revision"),
        encoder_fingerprint=encoder.get("fingerprint"),
        outside_files={str(f): file_sha256(paths.root / f) for f in kind.outside_files(variant)},
        code=scoring_code(variant, settings.parser),
    )
