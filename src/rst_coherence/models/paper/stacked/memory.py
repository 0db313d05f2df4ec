"""How many seeds fit a device, and going on with fewer when they do not."""

import gc
import math
import re
from collections.abc import Callable, Sequence
from typing import TypeVar

import torch

from rst_coherence.compute.limits import available_memory
from rst_coherence.errors import UnavailableError
from rst_coherence.models.paper.stacked.documents import Documents

Seed = TypeVar("Seed")
Result = TypeVar("Result")

_GPU_SHARE = 0.8  # the allocator loses some to fragments
_HOST_SHARE = 0.25  # a host short of memory kills the process, so halving cannot help there
_COPIES = 6  # weights, gradients and two moments, and a step's reordered copies of the first two
_STATES_PER_SLOT, _STATES_PER_ITEM = 26, 14  # vectors of size H, rounded up from a tree's cells
_EXHAUSTED = re.compile("out of memory|can't allocate memory|not enough memory|ALLOC_FAILED")


def usable_bytes(device: torch.device) -> float:
    if device.type == "cuda":
        cached = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
        return _GPU_SHARE * (torch.cuda.mem_get_info(device)[0] + cached)
    return _HOST_SHARE * available_memory()  # Apple's GPUs share it


def seeds_that_fit(documents: Documents, device: torch.device) -> int:
    """In training, were the widest and the deepest documents all to meet in one step."""
    plan = documents.plan
    floats = _COPIES * plan.parameter_count
    for layer in documents.schedulers.values():
        slots = layer.most_slots * _STATES_PER_SLOT * plan.hidden
        items = layer.most_items * (_STATES_PER_ITEM * plan.hidden + 2 * plan.word_size)
        floats += layer.directions * (slots + items)
    return max(1, int(usable_bytes(device) // (4 * floats)))


def in_stacks(
    work: Callable[[Sequence[Seed]], Sequence[Result]], seeds: Sequence[Seed], documents: Documents
) -> list[Result]:
    """`work` on as many seeds at a time as fit. A stack that runs out of memory restarts halved."""
    size = seeds_that_fit(documents, documents.device)
    results: list[Result] = []
    while remaining := seeds[len(results) :]:
        stacks = math.ceil(len(remaining) / size)
        stack = remaining[: math.ceil(len(remaining) / stacks)]
        try:
            results += work(stack)
            continue
        except (MemoryError, RuntimeError) as error:
            is_named = isinstance(error, MemoryError | torch.OutOfMemoryError)  # not every one is
            if not is_named and not _EXHAUSTED.search(str(error)):
                raise
            if len(stack) == 1:
                raise UnavailableError(
                    "The device has too little free memory for even one seed. Free some, choose "
                    "another device, or set train.engine to compiled."
                ) from error
        # Only outside the handler does the traceback let go of the failed stack's tensors.
        gc.collect()
        torch.cuda.empty_cache()
        size = math.ceil(len(stack) / 2)
    return results
