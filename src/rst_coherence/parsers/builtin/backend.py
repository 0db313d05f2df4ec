"""The `builtin` backend."""

from collections.abc import Sequence
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from rst_coherence.errors import InputError
from rst_coherence.features.pretrained import ENCODER_CODE, MINILM, MINILM_REVISION, encoder_folder
from rst_coherence.parsers.interface import Failure, Request
from rst_coherence.parsers.settings import ParserSettings
from rst_coherence.storage.cache import code_fingerprint
from rst_coherence.storage.files import file_sha256
from rst_coherence.trees.tree import Tree

if TYPE_CHECKING:
    from rst_coherence.parsers.builtin.features import TokenEncoder
    from rst_coherence.parsers.builtin.network import Network

WEIGHTS = Path(__file__).with_name("weights.safetensors")


class BuiltinParser:
    """Loads torch only when it first parses, since a cached stage never does."""

    concurrency = 1

    def __init__(self, weights: Path = WEIGHTS) -> None:
        self._weights = weights

    @cached_property
    def identity(self) -> dict[str, str]:
        code = code_fingerprint("parsers/builtin", "text/structure.py", *ENCODER_CODE)
        return {
            "backend": "builtin",
            "weights": file_sha256(self._weights)[:16],
            "encoder": f"{MINILM}@{MINILM_REVISION[:12]}",
            "code": code[:16],
            "nltk": version("nltk"),
        }

    def parse(self, requests: Sequence[Request]) -> list[Tree | Failure]:
        return [self._parse_or_fail(request.text) for request in requests]

    def parse_text(self, text: str, edu_offsets: Sequence[int] | None = None) -> Tree:
        from rst_coherence.parsers.builtin.tokens import tokenise

        tokens = tokenise(text)  # first, so that a refusal is quick
        from rst_coherence.parsers.builtin.model import build_tree

        networks, encode = self._loaded
        return build_tree(networks, text, tokens, encode(tokens), edu_offsets)

    def close(self) -> None:
        """Nothing outlives the process."""

    def _parse_or_fail(self, text: str) -> Tree | Failure:
        from rst_coherence.parsers.builtin.tokens import TooLongError

        try:
            return self.parse_text(text) if text.strip() else Failure("empty text")
        except TooLongError as error:
            return Failure("too long", str(error))

    @cached_property
    def _loaded(self) -> "tuple[list[Network], TokenEncoder]":
        from rst_coherence.parsers.builtin.features import TokenEncoder
        from rst_coherence.parsers.builtin.weights import load_networks

        networks, revision = load_networks(self._weights)
        return networks, TokenEncoder(revision)


def open_parser(settings: ParserSettings, workers: int) -> BuiltinParser:
    return BuiltinParser()


def check(settings: ParserSettings) -> None:
    if not WEIGHTS.is_file():
        raise InputError(f"{WEIGHTS} is missing; restore it with git.")
    encoder_folder(MINILM)
