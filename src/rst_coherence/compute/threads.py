"""Keeping PyTorch to one thread while it parses or scores.

Its threads spin as they wait for each other, so one that loses its core holds up all the others.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_lock = threading.Lock()
_open_blocks: list[int] = []  # the id of each one's thread
_callers_count = 1


@contextmanager
def limit_threads() -> Iterator[None]:
    """Does nothing if OMP_NUM_THREADS is set. Blocks may nest, and overlap in several threads."""
    global _callers_count
    if os.environ.get("OMP_NUM_THREADS"):
        yield
        return
    import torch

    thread = threading.get_ident()
    with _lock:
        count = torch.get_num_threads()  # in a new thread, asking later would undo the limit
        if not _open_blocks:
            _callers_count = count
        _open_blocks.append(thread)
        torch.set_num_threads(1)
    try:
        yield
    finally:
        with _lock:
            _open_blocks.remove(thread)
            if thread not in _open_blocks:  # PyTorch keeps a count for each thread
                torch.set_num_threads(_callers_count)
