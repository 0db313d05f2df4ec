"""Parsing as a job for workers, and its results as cache entries."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from rst_coherence.compute.user_code import UserCode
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
    code: UserCode | None = None
    _parser: Parser | None = field(default=None, repr=False)

    def __call__(self, requests: Sequence[Request]) -> list[bytes]:
        if not self._parser:
            self._parser = backend_of(self.settings).open(self.settings, Opening(code=self.code))
        if self._parser.identity != self.identity:
            raise UnavailableError(
                f"A worker's parser ({dict(self._parser.identity)}) is not this workspace's "
                f"({dict(self.identity)}). Give every worker the same weights or image."
            )
        return parse_to_entries(self._parser, requests)

    def close(self) -> None:
        if self._parser:
            self._parser.close()


def parse_to_entries(parser: Parser, requests: Sequence[Request]) -> list[bytes]:
    """Each result as JSON with the RESULT_COLUMNS of the parses table."""
    return [json.dumps(_columns(result)).encode() for result in parser.parse(requests)]


def _columns(result: Tree | Failure) -> dict[str, str | None]:
    if isinstance(result, Failure):
        return {"tree": None, "failure": result.reason, "failure_detail": result.detail}
    return {"tree": write_json(result), "failure": None, "failure_detail": None}
