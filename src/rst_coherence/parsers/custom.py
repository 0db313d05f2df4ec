"""A user's own parser: `parser.backend: "module:Class"`."""

import copy
from collections.abc import Sequence

from rst_coherence.compute.user_code import UserCode
from rst_coherence.parsers.interface import Backend, Failure, Opening, Parser, Request
from rst_coherence.parsers.settings import ParserSettings
from rst_coherence.storage.cache import fingerprint
from rst_coherence.trees.tree import Tree


class CustomParser(Parser):
    def __init__(self, settings: ParserSettings, code: UserCode) -> None:
        self._code, parser_class = code, code.load()
        with code.blame():
            self._parser = parser_class(**copy.deepcopy(settings.options))
        self.identity = {
            "backend": code.target,
            "options": fingerprint(settings.options)[:16],
            "code": code.identity[:16],
        }

    def parse(self, requests: Sequence[Request]) -> list[Tree | Failure]:
        return [self._parse(request.text) for request in requests]

    def _parse(self, text: str) -> Tree | Failure:
        if not text.strip():
            return Failure("empty text")
        with self._code.blame():
            tree = self._parser.parse(text)
        if tree is None:
            return Failure("the parser gave no tree")
        if not isinstance(tree, Tree):
            message = f"parse gave a {type(tree).__name__}. Give an rst_coherence.Tree, or None."
            raise self._code.fault(self._parser.parse, message)
        return tree


class CustomBackend(Backend):
    verified = ("options",)

    def open(self, settings: ParserSettings, opening: Opening) -> CustomParser:
        assert opening.code
        return CustomParser(settings, opening.code)


BACKEND = CustomBackend()
