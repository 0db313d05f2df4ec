"""The `codra` backend: each parser has a container, which is replaced if it dies."""

from collections.abc import Sequence
from contextlib import closing, suppress

from rst_coherence.errors import UnavailableError, WorkerLostError
from rst_coherence.parsers.codra.container import Container, clear_orphans
from rst_coherence.parsers.codra.image import ENGINE_ERRORS, connect, ensure_image, require_base
from rst_coherence.parsers.codra.text import is_own_failure, judge, letters, prepare
from rst_coherence.parsers.interface import Backend, Failure, Opening, Parser, Request
from rst_coherence.parsers.settings import CodraSettings, ParserSettings
from rst_coherence.storage.code import code_fingerprint
from rst_coherence.trees.tree import Tree

_KNOWN_SENTENCE = "If the weather holds, we will walk to the harbour.\n"


class CodraParser(Parser):
    def __init__(self, settings: CodraSettings, attempts: int = 3) -> None:
        self._settings, self._attempts = settings, attempts
        self._client = connect(settings.timeout_seconds + 60)
        try:
            clear_orphans(self._client)
            self._image = ensure_image(self._client, settings.base_image)
            base, host = require_base(self._client, settings.base_image), self._client.info()
        except ENGINE_ERRORS as error:
            raise UnavailableError(f"Could not prepare CODRA's image: {error}") from None
        fitting = int(0.8 * host["MemTotal"] / 2**20 / settings.memory_mb)
        self.most_workers = max(1, min(host["NCPU"], fitting))
        self.identity = {
            "backend": "codra",
            "base_image": settings.base_image,
            "base_id": base.id,
            "image": self._image,
            "code": code_fingerprint(__name__)[:16],
        }
        self._container: Container | None = None
        self._tested = False

    def parse(self, requests: Sequence[Request]) -> list[Tree | Failure]:
        self.self_test()
        texts = [prepare(request.text) for request in requests]
        return [self._parse(text) if letters(text) else Failure("empty text") for text in texts]

    def self_test(self) -> None:
        """A broken image would otherwise look like a corpus of failing documents."""
        if not self._tested and isinstance(result := self._parse(_KNOWN_SENTENCE), Failure):
            raise UnavailableError(
                f"The image {self._settings.base_image} is not working: on a known sentence, "
                f"{result.reason}. It needs an x86-64 engine, and parser.codra.memory_mb and "
                f"timeout_seconds large enough. {result.detail}".strip()
            )
        self._tested = True

    def close(self) -> None:
        self._discard_container()
        with suppress(*ENGINE_ERRORS):
            clear_orphans(self._client)  # those of the stage's workers, which have ended by now
        self._client.close()

    def _parse(self, text: str) -> Tree | Failure:
        for _ in range(self._attempts):
            try:
                container = self._container or Container(self._client, self._image, self._settings)
                self._container = container
                reply = container.parse(text)
                if reply is None:
                    self._discard_container()
                    return Failure("timed out")
                if is_own_failure(reply[0]) and (reply[0] == 0 or container.is_running()):
                    return judge(text, *reply)
                fault = f"it died with exit code {reply[0]}"
            except ENGINE_ERRORS as error:
                fault = str(error)
            self._discard_container()
        raise WorkerLostError(
            f"A container failed ({fault[:300]}). If that goes on, check the engine and run "
            "again: finished parses are kept."
        )

    def _discard_container(self) -> None:
        if container := self._container:
            self._container = None
            container.remove()


class CodraBackend(Backend):
    documents_per_call = 1
    holds_containers = True
    limit_failures = ("timed out", "out of memory")
    verified = ("base_id",)

    def open(self, settings: ParserSettings, opening: Opening) -> CodraParser:
        return CodraParser(settings.codra, opening.attempts)

    def check(self, settings: ParserSettings, opening: Opening) -> None:
        with closing(CodraParser(settings.codra)) as parser:
            parser.self_test()

    def limits(self, settings: ParserSettings) -> object:
        return settings.codra.model_dump()


BACKEND = CodraBackend()
