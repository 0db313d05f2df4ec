"""What the pipeline asks of a parser.

A backend is a file `parsers/<name>/backend.py` that sets `BACKEND` to an instance of a subclass of
`Backend`. Slow imports belong inside its methods.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from rst_coherence.compute.user_code import UserCode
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


class Parser(ABC):
    identity: Mapping[str, str]  # all but the text that determines a tree; also the cache key
    most_workers: int | None = None  # if something besides the cores limits them

    @abstractmethod
    def parse(self, requests: Sequence[Request]) -> list[Tree | Failure]:
        """One result for each. A fault that is not a document's own raises UnavailableError."""

    def close(self) -> None:  # noqa: B027 (most hold nothing)
        """Release everything held."""


@dataclass(frozen=True)
class Opening:
    """`exported` is a model's folder, when the parser is opened for scoring."""

    exported: Path | None = None
    code: UserCode | None = None
    device: str = "cpu"
    attempts: int = 3  # at a text whose container dies


class Backend(ABC):
    reads_the_text = True  # if not, it looks trees up, and nothing is cached or parsed twice
    documents_per_call = 8
    uses_device = False
    holds_containers = False  # if so, a scorer closes its parser between calls
    limit_failures: tuple[str, ...] = ()  # those that a change to `limits` may cure
    verified: tuple[str, ...] = ()  # keys of the identity that must be the same when scoring

    @abstractmethod
    def open(self, settings: ParserSettings, opening: Opening) -> Parser: ...

    def check(self, settings: ParserSettings, opening: Opening) -> None:
        """Raises an error that says what is missing and how to get it. It must be quick."""
        self.open(settings, opening).close()

    def limits(self, settings: ParserSettings) -> object:
        return None

    def export_files(self, settings: ParserSettings) -> dict[str, Path]:
        """What an exported model must carry, by its name there."""
        return {}


def backend_modules(settings: ParserSettings) -> list[str]:
    """Where the code that makes a tree starts."""
    if settings.user_class:
        return [f"{__package__}.custom", settings.user_class]
    return [f"{__package__}.{settings.backend}.backend"]


def backend_of(settings: ParserSettings) -> Backend:
    backend: Backend = import_module(backend_modules(settings)[0]).BACKEND
    return backend


def find_parser_code(settings: ParserSettings, folder: Path) -> UserCode | None:
    target = settings.user_class
    return UserCode.find(target, "parser.backend", folder) if target else None
