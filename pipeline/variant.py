"""One variant's learner and its cached runs, which the train and export stages share."""

import json
from collections.abc import Callable, Sequence
from dataclasses import astuple
from functools import cached_property, partial
from hashlib import sha256
from pkgutil import resolve_name
from typing import Any

import numpy as np

from pipeline.paths import Paths
from pipeline.work import Work
from rst_coherence.compute.user_code import UserCode
from rst_coherence.corpus.document_table import read_documents
from rst_coherence.evaluation.runs import SeedJob
from rst_coherence.models.family import family_of, run_modules
from rst_coherence.models.learner import Learner
from rst_coherence.models.settings import Variant
from rst_coherence.storage.cache import Cache, fingerprint
from rst_coherence.storage.code import code_fingerprint
from rst_coherence.storage.files import file_sha256

Job = Callable[[Sequence[int]], Sequence[bytes]]


class VariantRuns:
    """The learner is made only if some run is not cached."""

    def __init__(self, variant: Variant, paths: Paths) -> None:
        self._variant, self._paths = variant, paths
        self._family, self.cache = family_of(variant), Cache(paths.cache("seeds"))
        self._measures = Cache(paths.cache("measures"))
        self.reused = 0
        self.device = self._family.device(variant)
        files = [paths.trees, *(paths.root / f for f in self._family.outside_files(variant))]
        if self._family.needs:
            files.append(paths.root / self._family.needs.path)
        modules = [*run_modules(variant), SeedJob.__module__, read_documents.__module__]
        # How many seeds there are changes none of them, and neither does the variant's name.
        self._identity = fingerprint(
            variant.model_dump(exclude={"name": True, "train": {"seeds"}}),
            self.device,
            [file_sha256(path) for path in files],
            code_fingerprint(*modules, root=paths.root),
        )

    def identity(self, *tasks: Any) -> str:
        """Everything but the seed that determines a run of these Tasks or Trainings."""
        return fingerprint(self._identity, _digests([astuple(task) for task in tasks]))

    def to_measure(self, seeds: Sequence[int], *identities: str) -> Work | None:
        """The family's slow pass over the texts, if the learner will be needed for these runs."""
        measure = self._family.measure(self._variant)
        keys = [self._identity, *(fingerprint(each, seed) for each in identities for seed in seeds)]
        if not measure or all(map(self.cache.get, keys)):
            return None

        def keep(text: str, value: Any) -> None:
            self._measures.put(self._measure_key(text), json.dumps(value).encode())

        texts = (document.text for document in read_documents(self._paths.trees))
        todo, done = self._measures.missing(texts, self._measure_key)
        return Work("documents", resolve_name(measure)(self._variant), todo, keep, done, 4)

    def to_run(
        self, identity: str, seeds: Sequence[int], job: Callable[[Learner], Job]
    ) -> Work | None:
        def keep(seed: int, entry: bytes) -> None:
            self.cache.put(fingerprint(identity, seed), entry)

        todo, done = self.cache.missing(seeds, partial(fingerprint, identity))
        self.reused += done
        if not todo:
            return None
        size = self.learner.seeds_per_call
        return Work("runs", job(self.learner), todo, keep, done, size, self.device)

    def result(self, identity: str, seed: int) -> bytes:
        return self.cache.require(fingerprint(identity, seed))

    def keep_parameter_count(self, count: int | None) -> None:
        self.cache.put(self._identity, json.dumps(count).encode())

    @property
    def parameter_count(self) -> int | None:
        if self.cache.get(self._identity) is None:
            self.keep_parameter_count(self.learner.parameter_count)
        count: int | None = json.loads(self.cache.require(self._identity))
        return count

    @cached_property
    def user_code(self) -> UserCode | None:
        target, setting = self._family.user_class(self._variant), f"variants.{self._variant.name}"
        return UserCode.find(target, setting, self._paths.root) if target else None

    @cached_property
    def learner(self) -> Learner:
        variant, family = self._variant, self._family
        documents = [document.unrated() for document in read_documents(self._paths.trees)]
        inputs: Any = self.user_code
        if family.needs:
            inputs = resolve_name(family.needs.reader)(self._paths.root / family.needs.path)
        elif family.measure(variant):
            keys = (self._measure_key(document.text) for document in documents)
            inputs = [json.loads(self._measures.require(key)) for key in keys]
        learner: Learner = resolve_name(family.learner_of(variant))(variant, documents, inputs)
        return learner

    def _measure_key(self, text: str) -> str:
        return fingerprint(self._measure_identity, text)

    @cached_property
    def _measure_identity(self) -> str:
        measure = self._family.measure(self._variant) or ""
        return fingerprint(measure, self._variant.options, code_fingerprint(measure))


def _digests(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return sha256(value.astype("<f8").tobytes()).hexdigest()
    return value and [_digests(item) for item in value]
