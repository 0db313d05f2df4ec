"""A user's own class: finding it, carrying it to workers and exports, and reporting its faults."""

import importlib
import inspect
import re
import sys
import tempfile
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from rst_coherence.errors import InputError, SettingsError
from rst_coherence.storage.cache import fingerprint
from rst_coherence.storage.code import code_fingerprint, reach
from rst_coherence.storage.template import LIBRARY_ROOT

CLASS_NAME = re.compile(r"[^\W\d]\w*(?:\.[^\W\d]\w*)*:[^\W\d]\w*")
_loaded: dict[str, str] = {}  # for each of users' modules, which sources it was imported from


@dataclass(frozen=True)
class UserCode:
    """`sources` are the files under `folder` that the class reaches: none for an installed one."""

    target: str  # "module:Class"
    setting: str  # where the user named it, for messages
    folder: Path
    sources: dict[str, bytes] = field(repr=False)
    identity: str

    @classmethod
    def find(cls, target: str, setting: str, folder: Path) -> "UserCode":
        folder, module = folder.resolve(), target.partition(":")[0]
        files = reach(module, root=folder).files
        if not {f"{module.replace('.', '/')}{end}.py" for end in ("", "/__init__")} & set(files):
            raise SettingsError(
                f"{setting}: there is no {module.replace('.', '/')}.py in {folder}, and no such "
                "installed module. For `dvc exp run --temp` or `--queue`, `git add` the file."
            )
        sources = {key: path.read_bytes() for key, path in files.items() if path == folder / key}
        return cls(target, setting, folder, sources, code_fingerprint(module, root=folder))

    def load(self) -> Any:
        """The class. Another machine gets it from `sources`."""
        module, _, name = self.target.partition(":")
        with self.blame():
            if self.sources and _loaded.get(module) != self.identity:
                self._make_importable()
                _loaded[module] = self.identity
            # Python would take a cached compilation for an edit of the same size and second.
            before, sys.dont_write_bytecode = sys.dont_write_bytecode, True
            try:
                found = importlib.import_module(module)
            finally:
                sys.dont_write_bytecode = before
        if not hasattr(found, name):
            raise SettingsError(f"{self.setting}: the module {module} has no class {name}.")
        return getattr(found, name)

    @contextmanager
    def blame(self) -> Iterator[None]:
        """Turns what the user's code raises into one message, with their own last line."""
        try:
            yield
        except (Exception, SystemExit) as error:
            raise InputError(
                f"{self.setting}: {self._place(error)}: {type(error).__name__}: {error}"
            ) from None

    def fault(self, method: Any, message: str) -> InputError:
        """For a method that gave a wrong result."""
        code = getattr(inspect.unwrap(method), "__code__", None)
        place = (
            f"{Path(code.co_filename).name}, line {code.co_firstlineno}" if code else self.target
        )
        return InputError(f"{self.setting}: {place}: {message}")

    def _place(self, error: BaseException) -> str:
        if isinstance(error, SyntaxError) and error.filename:
            return f"{Path(error.filename).name}, line {error.lineno}"
        frames = [
            frame
            for frame in traceback.extract_tb(error.__traceback__)
            if self._is_theirs(Path(frame.filename))
        ]
        if not frames:
            return self.target
        return f"{Path(frames[-1].filename).name}, line {frames[-1].lineno} (`{frames[-1].line}`)"

    def _is_theirs(self, path: Path) -> bool:
        if path.is_relative_to(LIBRARY_ROOT):
            return False
        if not self.sources:
            return re.split(r"[.:]", self.target)[0] in (*path.parts, path.stem)
        return any(path == self._home() / key for key in self.sources)

    def _home(self) -> Path:
        paths = {self.folder / key: content for key, content in self.sources.items()}
        if all(path.is_file() and path.read_bytes() == content for path, content in paths.items()):
            return self.folder
        home = Path(_scratch().name, fingerprint(self.identity))
        for key, content in self.sources.items():
            (home / key).parent.mkdir(parents=True, exist_ok=True)
            (home / key).write_bytes(content)
        return home

    def _make_importable(self) -> None:
        for key in self.sources:
            name = key.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
            if name.partition(".")[0] not in sys.stdlib_module_names:
                sys.modules.pop(name, None)
        sys.path.insert(0, str(self._home()))
        importlib.invalidate_caches()


@cache
def _scratch() -> "tempfile.TemporaryDirectory[str]":
    return tempfile.TemporaryDirectory()
