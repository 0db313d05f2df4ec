"""A file line by line, so that its size costs no memory and a bad byte costs only its line."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from rst_coherence.errors import InputError
from rst_coherence.storage.files import not_decodable, unknown_encoding

_BAD_BYTE = re.compile("[\udc80-\udcff]")


@dataclass(frozen=True)
class Line:
    number: int
    text: str
    fault: InputError | None


@dataclass(frozen=True)
class FileLines:
    """Each loop reads the file again. `setting` is how the user names an encoding."""

    path: Path
    encoding: str
    setting: str

    def __iter__(self) -> Iterator[Line]:
        with self.path.open("rb") as stream:
            yield from self.read(stream)

    def read(self, stream: IO[bytes]) -> Iterator[Line]:
        number = 0
        try:
            lines = io.TextIOWrapper(stream, self.encoding, errors="surrogateescape")
            for number, text in enumerate(lines, 1):
                fault = self._fault(number) if _BAD_BYTE.search(text) else None
                yield Line(number, text.removeprefix("\ufeff") if number == 1 else text, fault)
        except LookupError:
            raise unknown_encoding(self.encoding) from None
        except UnicodeError:
            raise self._fault(number + 1) from None

    def _fault(self, number: int) -> InputError:
        return not_decodable(self.path, number, self.encoding, self.setting)
