"""The `codra` backend: a pool of containers, one parse at a time in each."""

import threading
from collections.abc import Sequence
from contextlib import closing

from rst_coherence.errors import UnavailableError
from rst_coherence.parsers.codra.container import Container, clear_orphans
from rst_coherence.parsers.codra.image import ENGINE_ERRORS, connect, ensure_image, require_base
from rst_coherence.parsers.codra.text import is_own_failure, judge, letters, prepare
from rst_coherence.parsers.interface import Backend, Failure, Opening, Request
from rst_coherence.parsers.settings import CodraSettings, ParserSettings
from rst_coherence.storage.code import code_fingerprint
from rst_coherence.trees.tree import Tree

_ATTEMPTS = 3
_KNOWN_SENTENCE = "If the weather holds, we will walk to the harbour.\n"


class CodraParser:
    def __init__(self, settings: CodraSettings, workers: int) -> None:
        self._settings = settings
        self._client = connect(settings.timeout_seconds + 60)
        try:
            clear_orphans(self._client)
            self._image = ensure_image(self._client, settings.base_image)
            base, host = require_base(self._client, settings.base_image), self._client.info()
        except ENGINE_ERRORS as error:
            raise UnavailableError(f"Could not prepare CODRA's image: {error}") from None
        fitting = int(0.8 * host["MemTotal"] / 2**20 / settings.memory_mb)
        self.concurrency: int = max(1, min(workers, host["NCPU"], fitting))
        self.identity = {
            "backend": "codra",
            "base_image": settings.base_image,
            "base_id": base.id,
            "image": self._image,
            "code": code_fingerprint(__name__)[:16],
        }
        self._lock, self._testing = threading.Lock(), threading.Lock()
        self._all: list[Container] = []
        self._idle: list[Container] = []
        self._closed = self._tested = False

    def parse(self, requests: Sequence[Request]) -> list[Tree | Failure]:
        self.self_test()
        texts = [prepare(request.text) for request in requests]
        return [self._parse(text) if letters(text) else Failure("empty text") for text in texts]

    def self_test(self) -> None:
        """A broken image would otherwise look like a corpus of failing documents."""
        with self._testing:
            if not self._tested and isinstance(result := self._parse(_KNOWN_SENTENCE), Failure):
                raise UnavailableError(
                    f"The image {self._settings.base_image} is not working: on a known sentence, "
                    f"{result.reason}. It needs an x86-64 engine, and parser.codra.memory_mb and "
                    f"timeout_seconds large enough. {result.detail}".strip()
                )
            self._tested = True

    def close(self) -> None:
        with self._lock:
            self._closed = True
            while self._all:
                self._all.pop().remove()
        self._client.close()

    def _parse(self, text: str) -> Tree | Failure:
        for _ in range(_ATTEMPTS):
            container = None
            try:
                container = self._take()
                reply = container.parse(text)
                if reply is None:
                    self._discard(container)
                    return Failure("timed out")
                if is_own_failure(reply[0]) and (reply[0] == 0 or container.is_running()):
                    self._idle.append(container)
                    return judge(text, *reply)
                fault = f"the container died with exit code {reply[0]}"
            except ENGINE_ERRORS as error:
                fault = str(error)
            if container:
                self._discard(container)
        raise UnavailableError(
            f"The container engine failed {_ATTEMPTS} times running ({fault[:300]}). Check that "
            "it is up, and run again: finished parses are kept."
        )

    def _take(self) -> Container:
        with self._lock:
            if self._closed:
                raise UnavailableError("The work was stopped.")
            if self._idle:
                return self._idle.pop()
            self._all.append(Container(self._client, self._image, self._settings))
            return self._all[-1]

    def _discard(self, container: Container) -> None:
        container.remove()
        with self._lock:
            self._all = [other for other in self._all if other is not container]


class CodraBackend(Backend):
    documents_per_call = 1
    runs_in_threads = True
    limit_failures = ("timed out", "out of memory")
    verified = ("base_id",)

    def open(self, settings: ParserSettings, opening: Opening) -> CodraParser:
        return CodraParser(settings.codra, opening.workers)

    def check(self, settings: ParserSettings, opening: Opening) -> None:
        with closing(CodraParser(settings.codra, 1)) as parser:
            parser.self_test()

    def limits(self, settings: ParserSettings) -> object:
        return settings.codra.model_dump()


BACKEND = CodraBackend()
