"""The two steps from new texts to scores: preparing documents, and rating them."""

import logging
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from rst_coherence.corpus.build import build_document
from rst_coherence.corpus.document import Document
from rst_coherence.corpus.paragraphs import normalise
from rst_coherence.corpus.settings import MAX_TEXT_CHARACTERS
from rst_coherence.errors import InputError
from rst_coherence.features.encodings.encoder import Encoder, Units, describe_encoder
from rst_coherence.features.vectors.sources import lookup_vectors
from rst_coherence.models.learner import make_learner
from rst_coherence.parsers.builtin.backend import BuiltinParser
from rst_coherence.parsers.interface import Failure, Request, open_parser
from rst_coherence.scoring.bundle import PARSER_WEIGHTS, read_bundle, scoring_code
from rst_coherence.scoring.calibration import mean_probabilities, with_temperature
from rst_coherence.storage.section import NO_PATH
from rst_coherence.text.punctuation import repair
from rst_coherence.trees.tree import Tree

_TOO_LONG = Failure("too long", f"the text is over {MAX_TEXT_CHARACTERS:,} characters; split it.")


@dataclass(frozen=True)
class Score:
    """`label` is 1 (incoherent), 2 (neutral) or 3 (coherent); `probabilities` is in that order."""

    label: int
    probabilities: tuple[float, ...]
    constructed_labels: bool

    @property
    def expected(self) -> float:
        """The mean class, from 1 to 3: a finer measure than the label."""
        return sum(label * share for label, share in enumerate(self.probabilities, 1))


class Rater:
    """An exported model. It repairs and parses a text as the pipeline did its training texts."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.manifest, self._members = read_bundle(self._folder)
        self._builtin = BuiltinParser(self._folder / PARSER_WEIGHTS)
        self._encoder = self._find_encoder()
        if self.manifest.parser.backend == "files":
            raise InputError(
                f"The model in {folder} was trained on supplied trees, so it cannot parse new "
                "text in the same way. Train with parser.backend builtin or codra to score."
            )

        if self.manifest.code != scoring_code(self.manifest.variant):
            logging.getLogger(__name__).warning(
                "Note: other code than this exported %s. A newer release scores it the same; "
                "if its workspace's src was edited, put that folder on PYTHONPATH.",
                folder,
            )

    def _find_encoder(self) -> Encoder:
        settings, revision = self.manifest.encoder, self.manifest.encoder_revision
        if revision is None and self.manifest.variant.family == "extended":
            # A folder, not a published model. A relative path was written from the workspace.
            path = self._folder.parent / settings.name
            settings = settings.model_copy(update={"name": str(path)})
            found = path.is_dir() and describe_encoder(settings)["fingerprint"]
            if found != self.manifest.encoder_fingerprint:
                raise InputError(
                    f"{self._folder} needs the encoder that it was trained with, in {path}. "
                    "That folder is missing or has changed; restore it, or train again."
                )
        return Encoder(settings, revision)

    def prepare(self, texts: Sequence[str]) -> list[Document | Failure]:
        documents = iter(self._documents([t for t in texts if len(t) <= MAX_TEXT_CHARACTERS]))
        return [_TOO_LONG if len(t) > MAX_TEXT_CHARACTERS else next(documents) for t in texts]

    def _documents(self, texts: Sequence[str]) -> list[Document | Failure]:
        paragraphs, punctuation = self.manifest.corpus["paragraphs"], self.manifest.punctuation
        repaired = [repair(normalise(text, paragraphs), punctuation).text for text in texts]
        return [
            tree if isinstance(tree, Failure) else build_document(text, tree)
            for text, tree in zip(repaired, self._parse(repaired), strict=True)
        ]

    def _parse(self, texts: Sequence[str]) -> list[Tree | Failure]:
        requests = [Request(text) for text in texts]
        if self.manifest.parser.backend == "builtin":
            return self._builtin.parse(requests)
        with closing(open_parser(self.manifest.parser)) as parser:
            return parser.parse(requests)

    def rate(self, documents: Sequence[Document]) -> list[Score]:
        if not documents:
            return []
        learner = make_learner(self.manifest.variant, documents, self._inputs(documents))
        means = mean_probabilities(learner, self._members, np.arange(len(documents)))
        constructed = self.manifest.corpus["constructed_labels"]
        return [
            Score(int(row.argmax()) + 1, tuple(row.tolist()), constructed)
            for row in with_temperature(means, self.manifest.temperature)
        ]

    def _inputs(self, documents: Sequence[Document]) -> Any:
        if self.manifest.variant.family == "extended":
            return (self._encoder.encode(Units.of(document)) for document in documents)
        vectors = self.manifest.vectors
        if vectors.path != NO_PATH:  # a relative path was written from the workspace
            vectors = vectors.model_copy(update={"path": str(self._folder.parent / vectors.path)})
        units = (u for d in documents for u in (*d.edu_words, *(s.words for s in d.sentences)))
        return lookup_vectors((word for unit in units for word in unit), vectors)
