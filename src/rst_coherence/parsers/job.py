"""Parsing as a job for workers, and its results as cache entries."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from rst_coherence.errors import UnavailableError
from rst_coherence.parsers.interface import Failure, Opening, Parser, Request, backend_of
from rst_coherence.parsers.settings import ParserSettings
from rst_coherence.trees.json_format import write_json
from rst_coherence.trees.tree import Tree

RESULT_COLUMNS = ("tree", "failure", "failure_detail")


@dataclass
class ParseJob:
    """Opens its parser where it first runs, and makes sure that it is the submitter's."""

    settings: ParserSettings
    identity: Mapping[str, str]
    opening: Opening = field(default_factory=Opening)
    _parser: Parser | None = field(default=None, repr=False)

    def __call__(self, requests: Sequence[Request]) -> list[bytes]:
        if not self._parser:
            self._parser = backend_of(self.settings).open(self.settings, self.opening)
        if self._parser.identity != self.identity:
            raise UnavailableError(
                f"A worker's parser ({dict(self._parser.identity)}) is not this workspace's "
                f"({dict(self.identity)}). Give every worker the same weights or image."
            )
        return [to_entry(result) for result in self._parser.parse(requests)]

    def close(self) -> None:
        if self._parser:
            self._parser.close()


def to_entry(result: Tree | Failure) -> bytes:
    """JSON with the RESULT_COLUMNS of the parses table."""
    if isinstance(result, Failure):
        columns = {"tree": None, "failure": result.reason, "failure_detail": result.detail}
    else:
        columns = {"tree": write_json(result), "failure": None, "failure_detail": None}
    return json.dumps(columns).encode()
