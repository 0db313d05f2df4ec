"""What the pipeline asks of a parser.

A backend is a package `rst_coherence.parsers.<name>` whose `backend` module has
`open_parser(settings, workers) -> Parser` and `check(settings) -> None`. `check` is quick, and
raises an error that says what is missing and how to get it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Protocol

from rst_coherence.parsers.settings import ParserSettings
from rst_coherence.trees.tree import Tree


@dataclass(frozen=True, slots=True)
class Request:
    """A text to parse. Only a backend that looks trees up reads more than the text."""

    text: str
    id: str = ""
    domain: str = ""
    split: str = ""


@dataclass(frozen=True, slots=True)
class Failure:
    """Why one document has no tree. `reason` is a short fixed phrase that holds no corpus text."""

    reason: str
    detail: str = ""


# Failures that a larger limit in `parser.codra` may cure.
LIMIT_FAILURES = ("timed out", "out of memory")


class Parser(Protocol):
    @property
    def identity(self) -> Mapping[str, str]:
        """Everything but the text that determines a tree: provenance, and the cache key."""

    @property
    def concurrency(self) -> int:
        """How many threads may call `parse` at once."""

    def parse(self, requests: Sequence[Request]) -> list[Tree | Failure]:
        """One result a request. A fault that is not a document's own raises UnavailableError."""

    def close(self) -> None:
        """Release everything held. May be called from another thread to interrupt `parse`."""


def open_parser(settings: ParserSettings, workers: int = 1) -> Parser:
    backend = import_module(f"rst_coherence.parsers.{settings.backend}.backend")
    parser: Parser = backend.open_parser(settings, workers)
    return parser


def check_parser(settings: ParserSettings) -> None:
    import_module(f"rst_coherence.parsers.{settings.backend}.backend").check(settings)
