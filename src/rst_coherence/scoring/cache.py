"""Scores that were given before, kept in the user's cache folder."""

import json
import logging
import os
from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from rst_coherence.parsers.interface import Failure
from rst_coherence.scoring.score import Fault, Rater, Score, SentenceFit
from rst_coherence.storage.cache import Cache, fingerprint
from rst_coherence.storage.code import code_fingerprint
from rst_coherence.text.reading import USUAL_READING, Reading

_VERSION = 1


def cache_folder() -> Path:
    chosen = os.environ.get("RST_COHERENCE_SCORE_CACHE")
    return Path(chosen) if chosen else user_cache_path("rst-coherence") / "scores"


class CachedRater:
    """A rater that asks another only about texts that are new to it. Failures are not kept.

    A key holds the text, the signature, and all the code that the rater's module can reach. A
    rater whose scores depend on more says so in an attribute, `identity`.
    """

    def __init__(self, rater: Rater) -> None:
        self.note, self.training_note = rater.note, rater.training_note
        self.text_column, self.id_column = rater.text_column, rater.id_column
        # A rater that names faults lists their kinds, so that finding none is not silence.
        self.fault_kinds: tuple[str, ...] = getattr(rater, "fault_kinds", ())
        self.reused = 0  # how many scores came from the cache
        self.is_keeping = True
        self._rater, self._cache = rater, Cache(cache_folder())

    def signature(self, reading: Reading = USUAL_READING) -> str:
        return self._rater.signature(reading)

    def rate(self, texts: Sequence[str], reading: Reading = USUAL_READING) -> list[Score | Failure]:
        made_by = fingerprint(self._identity, self.signature(reading), asdict(reading))
        keys = {text: fingerprint(made_by, text) for text in texts}
        found: dict[str, Score | Failure] = {
            text: score for text, key in keys.items() if (score := self._get(key))
        }
        self.reused += sum(text in found for text in texts)
        if new := [text for text in keys if text not in found]:
            for text, result in zip(new, self._rater.rate(new, reading), strict=True):
                found[text] = result
                if isinstance(result, Score):
                    self._put(keys[text], result)
        return [found[text] for text in texts]

    @cached_property
    def _identity(self) -> str:
        code = code_fingerprint(__name__, type(self._rater).__module__)
        return fingerprint(_VERSION, code, getattr(self._rater, "identity", None))

    def _get(self, key: str) -> Score | None:
        try:
            entry = self._cache.get(key)
        except OSError:
            return None
        return None if entry is None else json.loads(entry, object_hook=_restored)

    def _put(self, key: str, score: Score) -> None:
        try:
            if self.is_keeping:
                self._cache.put(key, json.dumps(asdict(score)).encode())
        except OSError as error:  # the scores themselves are still good
            self.is_keeping = False
            warning = "Warning: scores are not being cached in %s: %s."
            logging.getLogger(__name__).warning(warning, self._cache.folder, error.strerror)


def _restored(fields: dict[str, Any]) -> Any:
    """A score or a part of one. Validating it would turn a whole number, 5, into 5.0."""
    kind = Score if "label" in fields else SentenceFit if "fit" in fields else Fault
    values: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in fields.items()}
    return kind(**values)
