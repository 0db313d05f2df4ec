"""The `builtin` backend."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from rst_coherence.errors import InputError
from rst_coherence.features.pretrained import MINILM, ROBERTA, encoder_folder
from rst_coherence.parsers.builtin.header import read_header
from rst_coherence.parsers.builtin.tokens import INSIDE, TooLongError, tokenise
from rst_coherence.parsers.interface import Backend, Failure, Opening, Parser, Request
from rst_coherence.parsers.settings import ParserSettings
from rst_coherence.storage.code import code_fingerprint
from rst_coherence.storage.files import file_sha256
from rst_coherence.text.settings import Splitter
from rst_coherence.trees.tree import Tree

if TYPE_CHECKING:
    from rst_coherence.parsers.builtin.weights import Ensemble

WEIGHTS = Path(__file__).with_name("weights.safetensors")
SIZES = {"fast": WEIGHTS, "accurate": WEIGHTS.with_name("accurate.safetensors")}
_ENCODERS = {"fast": MINILM, "accurate": ROBERTA}
_EXPORTED = "parser.safetensors"


class BuiltinParser(Parser):
    """Loads torch only when it first parses, since a cached stage never does."""

    def __init__(
        self, weights: Path = WEIGHTS, splitter: Splitter = "learned", device: str = "cpu"
    ) -> None:
        if not weights.is_file():
            raise InputError(f"The parser's weights, {weights}, are missing; restore them.")
        self._weights, self._splitter, self._device = weights, splitter, device

    @cached_property
    def identity(self) -> dict[str, str]:  # type: ignore[override]
        header = read_header(self._weights)
        identity = {
            "backend": "builtin",
            "weights": file_sha256(self._weights)[:16],
            "encoder": f"{header['encoder']}@{header['encoder_revision'][:12]}",
            "code": code_fingerprint(__name__)[:16],
            "sentences": self._splitter,
        }
        return identity if self._device == "cpu" else identity | {"device": self._device}

    def parse(self, requests: Sequence[Request]) -> list[Tree | Failure]:
        return [self._parse_or_fail(request.text) for request in requests]

    def parse_text(
        self,
        text: str,
        edu_offsets: Sequence[int] | None = None,
        by_sentence: bool = False,
        by_line: bool = False,
    ) -> Tree:
        # First, so that a refusal is quick. A user's own EDU may hold nothing but a reply mark.
        tokens = tokenise(text, self._splitter, edu_offsets is not None, by_line)
        if by_sentence:
            edu_offsets = tokens.starts[tokens.boundaries != INSIDE].tolist()
        from rst_coherence.parsers.builtin.model import build_tree

        return build_tree(self._ensemble, text, tokens, edu_offsets)

    def _parse_or_fail(self, text: str) -> Tree | Failure:
        try:
            return self.parse_text(text) if text.strip() else Failure("empty text")
        except TooLongError as error:
            return Failure("too long", str(error))

    @cached_property
    def _ensemble(self) -> "Ensemble":
        from rst_coherence.parsers.builtin.weights import load_ensemble

        return load_ensemble(self._weights, self._device)


class BuiltinBackend(Backend):
    verified = ("weights", "encoder")
    uses_device = True

    def open(self, settings: ParserSettings, opening: Opening) -> BuiltinParser:
        weights = opening.exported / _EXPORTED if opening.exported else SIZES[settings.size]
        return BuiltinParser(weights, settings.sentences, opening.device)

    def check(self, settings: ParserSettings, opening: Opening) -> None:
        super().check(settings, opening)
        encoder_folder(_ENCODERS[settings.size])

    def export_files(self, settings: ParserSettings) -> dict[str, Path]:
        return {_EXPORTED: SIZES[settings.size]}


BACKEND = BuiltinBackend()
