"""Keeping PyTorch to one thread while it parses or scores.

Its threads spin as they wait for each other, so one that loses its core holds up all the others.
"""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType
from typing import Any


@contextmanager
def limit_threads() -> Iterator[None]:
    """Does nothing if OMP_NUM_THREADS is set. Blocks may nest, and overlap in several threads."""
    if os.environ.get("OMP_NUM_THREADS"):
        yield
        return
    _LIMIT.enter()
    try:
        yield
    finally:
        _LIMIT.leave()


class _Limit:
    """Until torch is imported this is also an import hook, which applies the limit just after.

    Setting OMP_NUM_THREADS instead would hide PyTorch's default, which could then not be restored.
    """

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._holders: list[int] = []  # a thread's id for each open block
        self._callers_count: int | None = None

    def enter(self) -> None:
        if "torch" in sys.modules:
            import torch  # noqa: F401 (waits if another thread is still importing it)
        with self._lock:
            self._holders.append(threading.get_ident())
            if "torch" in sys.modules:
                self._apply()
            elif self not in sys.meta_path:
                sys.meta_path.insert(0, self)

    def leave(self) -> None:
        with self._lock:
            self._holders.remove(threading.get_ident())
            # PyTorch keeps a count for each thread, so each puts its own back.
            if self._callers_count and threading.get_ident() not in self._holders:
                sys.modules["torch"].set_num_threads(self._callers_count)
            if not self._holders:
                self._callers_count = None
                if self in sys.meta_path:
                    sys.meta_path.remove(self)

    def find_spec(self, name: str, *_: Any, **__: Any) -> ModuleSpec | None:
        if name != "torch":
            return None
        place = sys.meta_path.index(self)
        del sys.meta_path[place]
        try:
            spec: Any = find_spec(name)
        finally:
            sys.meta_path.insert(place, self)
        if spec:
            execute = spec.loader.exec_module

            def execute_and_limit(module: ModuleType) -> None:
                execute(module)
                with self._lock:
                    if self._holders:
                        self._apply()

            spec.loader.exec_module = execute_and_limit
        return spec

    def _apply(self) -> None:
        torch = sys.modules["torch"]
        count = torch.get_num_threads()  # in a new thread, asking later would undo the limit
        self._callers_count = self._callers_count or count
        torch.set_num_threads(1)


_LIMIT = _Limit()
