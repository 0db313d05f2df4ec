"""Counting what operators launch, move and multiply. On the `meta` device nothing is computed."""

import math
from dataclasses import dataclass
from typing import Any

from torch import Tensor
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

_NO_KERNEL = {"empty", "empty_like", "new_empty", "_unsafe_view"}
_ONLY_WRITE = {"zero_", "fill_", "zeros_like", "ones_like", "new_zeros", "new_ones"}
_PRODUCTS = {"bmm", "baddbmm", "baddbmm_"}
_TILE = 32  # a GPU computes whole tiles of a product, however few rows it has


@dataclass(frozen=True)
class Launch:
    operator: str
    bytes: int  # read and written, as if nothing stayed in a cache
    flops: int  # in products


class Launches(TorchDispatchMode):
    """Records each operator that runs inside a `with` block, except those that make views."""

    def __init__(self) -> None:
        super().__init__()
        self.recorded: list[Launch] = []

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        name = func.overloadpacket.__name__
        if not func.is_view and name not in _NO_KERNEL:
            moved, flops = _bytes_moved(name, args, result), _flops(name, args)
            self.recorded.append(Launch(name, moved, flops))
        return result


def _bytes_moved(name: str, args: Any, result: Any) -> int:
    if name in _ONLY_WRITE:
        return _size(result)
    if name in ("index", "index_select"):
        return _size(args[1:]) + 2 * _size(result)
    if name == "index_copy_":
        return _size(args[2]) + 2 * _size(args[3])
    if name == "baddbmm":  # the bias is first copied into the result
        return _size(args) + 3 * _size(result)
    if name == "_fused_adam_":  # reads four buffers, and writes all but the gradient
        return 7 * _size(args[0])
    return _size(args) + _size(result)


def _size(values: Any) -> int:
    """Of the tensors among `values`. A broadcast axis is read once."""
    total = 0
    for tensor in tree_leaves(values):
        if isinstance(tensor, Tensor):
            stored = [n for n, stride in zip(tensor.shape, tensor.stride(), strict=True) if stride]
            total += math.prod(stored) * tensor.element_size()
    return total


def _flops(name: str, args: Any) -> int:
    if name not in _PRODUCTS:
        return 0
    (runs, rows, depth), columns = args[-2].shape, args[-1].shape[2]
    tiles = math.ceil(rows / _TILE) * math.ceil(columns / _TILE)
    return int(2 * runs * tiles * _TILE**2 * depth)
