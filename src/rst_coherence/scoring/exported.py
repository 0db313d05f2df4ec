"""An exported model. It repairs and parses a text as the pipeline did its training texts."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np

from rst_coherence.compute.threads import limit_threads
from rst_coherence.compute.user_code import UserCode
from rst_coherence.corpus.build import build_document
from rst_coherence.corpus.document import Document
from rst_coherence.corpus.paragraphs import has_line_paragraphs, normalise
from rst_coherence.corpus.settings import MAX_TEXT_CHARACTERS
from rst_coherence.errors import InputError
from rst_coherence.models.family import family_of, run_modules
from rst_coherence.models.learner import Learner
from rst_coherence.parsers.interface import (
    Failure,
    Opening,
    Parser,
    Request,
    backend_of,
    find_parser_code,
)
from rst_coherence.scoring.bundle import CODE, WEIGHTS, read_bundle, scoring_code
from rst_coherence.scoring.calibration import with_temperature
from rst_coherence.scoring.card import CONSTRUCTED
from rst_coherence.scoring.cautions import cautions
from rst_coherence.scoring.inputs import open_inputs
from rst_coherence.scoring.score import TOO_LONG, Score
from rst_coherence.scoring.trust import require_trust
from rst_coherence.storage.cache import fingerprint
from rst_coherence.storage.code import code_fingerprint
from rst_coherence.storage.files import file_sha256
from rst_coherence.text.blocks import read_prose
from rst_coherence.text.plain import as_plain
from rst_coherence.text.punctuation import repair
from rst_coherence.text.reading import USUAL_READING, Reading
from rst_coherence.trees.tree import Tree

_LINE_PARAGRAPHS = (
    "Single line breaks seem to separate paragraphs, but the text was read as one. If they do, "
    "pass --paragraphs lines."
)
_MARKUP = (
    "The text has markup or layout, which this model reads as prose, as it did in training. To "
    "leave that out, pass --markup auto."
)


class ExportedRater:
    def __init__(self, folder: Path, trust_code: bool = False, device: str = "cpu") -> None:
        self._folder, self._device = folder, device
        self.manifest, self._members = read_bundle(folder)
        manifest, self._backend = self.manifest, backend_of(self.manifest.parser)
        self.note = CONSTRUCTED if manifest.corpus.constructed_labels else None
        self.training_note = f"It was trained on the training split of {manifest.corpus.name}."
        self.text_column, self.id_column = manifest.text_column, manifest.id_column
        if not self._backend.reads_the_text:
            raise InputError(
                f"The model in {folder} was trained on supplied trees, so it cannot parse new "
                "text in the same way. Train with another parser.backend to score."
            )
        if manifest.runs_users_code and not trust_code:
            require_trust(folder)
        self._inputs = open_inputs(manifest, folder, device)
        made_of = fingerprint(manifest.model_dump(mode="json"), file_sha256(folder / WEIGHTS))
        self._hash = made_of[:12]
        self._fitted: list[Any] = []
        if manifest.code != scoring_code(manifest.variant, manifest.parser):
            logging.getLogger(__name__).warning(
                "Note: other code than this exported %s. A newer release scores it the same; "
                "if its workspace's src was edited, score from inside that workspace.",
                folder,
            )

    @property
    def identity(self) -> str:
        """What decides its scores besides its signature: code that is found by name."""
        variant = self.manifest.variant
        ours = [module for module in run_modules(variant) if module.startswith("rst_coherence.")]
        target = family_of(variant).user_class(variant)
        theirs = target and UserCode.find(target, str(self._folder), self._folder / CODE).identity
        with closing(self._open_parser()) as parser:
            return fingerprint(code_fingerprint(*ours), theirs, dict(parser.identity))

    def signature(self, reading: Reading = USUAL_READING) -> str:
        precision = "float32" if self._device == "cpu" else self._device
        chosen = self._as_trained(reading).signature
        return f"{self.manifest.name}|weights:{self._hash}|{chosen}|{precision}"

    def rate(self, texts: Sequence[str], reading: Reading = USUAL_READING) -> list[Score | Failure]:
        with limit_threads():
            prepared = self.prepare(texts, reading)
            predicted = iter(self._predict([d for d in prepared if isinstance(d, Document)]))

        def score(typed: str, document: Document) -> Score:
            (chances, value), corpus = next(predicted), self.manifest.corpus
            warnings = cautions(document.text, len(document.sentences))
            return Score(
                label=int(np.argmax(chances)) + 1,
                probabilities=tuple(chances),
                constructed_labels=corpus.constructed_labels,
                score=value,
                scale=(corpus.scale.low, corpus.scale.high),
                warnings=(*warnings, *self._doubts(normalise(typed, "blank_lines"), reading)),
                signature=self.signature(reading),
            )

        found = zip(texts, prepared, strict=True)
        return [one if isinstance(one, Failure) else score(typed, one) for typed, one in found]

    def prepare(
        self, texts: Sequence[str], reading: Reading = USUAL_READING
    ) -> list[Document | Failure]:
        read = [self._read(text, self._as_trained(reading)) for text in texts]
        usable, splitter = [t for t in read if isinstance(t, str)], self.manifest.parser.sentences
        documents = (
            tree if isinstance(tree, Failure) else build_document(text, tree, splitter)
            for text, tree in zip(usable, self._parse(usable), strict=True)
        )
        return [one if isinstance(one, Failure) else next(documents) for one in read]

    def _as_trained(self, reading: Reading) -> Reading:
        return reading.with_defaults(self.manifest.corpus.paragraphs, self.manifest.corpus.markup)

    def _read(self, typed: str, chosen: Reading) -> str | Failure:
        """As the pipeline would hand it to the parser."""
        if len(typed) > MAX_TEXT_CHARACTERS:
            return TOO_LONG
        if not any(map(str.isalnum, typed)):
            return Failure("empty text")
        text = normalise(typed, "blank_lines")
        if chosen.markup == "auto":
            if not (prose := read_prose(text, chosen)).sentences:
                return Failure("empty text", prose.why_empty)
            text = as_plain(text, prose, chosen.paragraphs == "lines")
        text = normalise(text, chosen.paragraphs or "blank_lines")
        return repair(text, self.manifest.punctuation).text

    def _doubts(self, text: str, reading: Reading) -> Iterator[str]:
        chosen = self._as_trained(reading)
        prose, by_line = read_prose(text, Reading(chosen.paragraphs)), chosen.paragraphs == "lines"
        if chosen.markup == "auto":
            yield from prose.warnings
        elif not reading.markup and as_plain(text, prose, by_line) != text:
            yield _MARKUP
        if not by_line and has_line_paragraphs(text):
            yield _LINE_PARAGRAPHS

    def _predict(self, documents: Sequence[Document]) -> list[tuple[list[float], float]]:
        """Each one's calibrated probabilities, and its score."""
        if not documents:
            return []
        train = self.manifest.variant.train.model_copy(update={"device": self._device})
        variant = self.manifest.variant.model_copy(update={"train": train})
        learner: Learner = resolve_name(family_of(variant).learner_of(variant))(
            variant, documents, self._inputs(documents)
        )
        try:
            self._fitted = self._fitted or [learner.load(weights) for weights in self._members]
            found = [learner.predict(fitted, np.arange(len(documents))) for fitted in self._fitted]
        except (ValueError, LookupError):
            raise InputError(
                f"The weights in {self._folder} do not fit its model.json and inputs. Restore the "
                "word vectors or encoder that it was trained with, and undo any edit to model.json."
            ) from None
        means = np.mean([predicted.probabilities for predicted in found], 0, dtype=float)
        scores = np.mean([predicted.scores for predicted in found], 0, dtype=float)
        calibrated = with_temperature(means, self.manifest.temperature)
        return list(zip(calibrated.tolist(), scores.tolist(), strict=True))

    def _parse(self, texts: Sequence[str]) -> list[Tree | Failure]:
        requests = [Request(text) for text in texts]
        if not self._backend.holds_containers:
            return self._kept_parser.parse(requests)
        with closing(self._open_parser()) as parser:
            return parser.parse(requests)

    @cached_property
    def _kept_parser(self) -> Parser:
        return self._open_parser()

    def _open_parser(self) -> Parser:
        settings, trained = self.manifest.parser, self.manifest.parser_identity
        code = find_parser_code(settings, self._folder / CODE)
        parser = self._backend.open(
            settings, Opening(exported=self._folder, code=code, device=self._device)
        )
        for key in self._backend.verified:
            if key in trained and parser.identity[key] != trained[key]:
                parser.close()
                raise InputError(
                    f"{self._folder} was trained with another parser: its {key} was "
                    f"{trained[key]}, and is now {parser.identity[key]}. Restore it, or train "
                    "again."
                )
        return parser
