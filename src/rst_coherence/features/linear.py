"""A frozen linear layer, in float32 or with 8-bit products."""

import warnings
from collections.abc import Callable
from functools import cached_property
from typing import Any

import torch
from torch import Tensor

Linear = Callable[[Tensor], Tensor]
_EXACT_COLUMNS = 16


def frozen_linear(weight: Tensor, bias: Tensor | None, precision: str) -> Linear:
    """`weight` is outputs x inputs. 8-bit products are used on x86 processors alone."""
    if precision == "int8" and weight.is_cpu and has_int8():
        return _Int8Linear(weight, bias)
    inward = weight.t().contiguous()
    if bias is None:
        return lambda rows: torch.mm(rows, inward)
    return lambda rows: torch.mm(rows, inward).add_(bias)


def has_int8() -> bool:
    return torch.backends.quantized.engine in ("x86", "fbgemm")


def _has_vnni() -> bool:
    """Then PyTorch's plain 8-bit product is the faster, and needs no slow packing."""
    return bool(torch.cpu.get_capabilities().get("avx512_vnni"))


class _Int8Product:
    """rows @ weight.T, with a scale for each row and each output.

    A transformer's states have a few huge columns, which would leave no bits for the rest. Those
    are multiplied in float32.
    """

    def __init__(self, weight: Tensor) -> None:
        self._scales = torch.maximum(weight.amax(1), -weight.amin(1)).clamp(min=1e-12) / 127
        self.by_input = (weight / self._scales[:, None]).round_().to(torch.int8).t()
        self._packed = None if _has_vnni() else self._pack(weight)

    def _pack(self, weight: Tensor) -> Any:
        zeros = torch.zeros(len(weight), dtype=torch.long)
        with warnings.catch_warnings(action="ignore"):  # PyTorch plans to move these operators
            small = torch.quantize_per_channel(weight, self._scales.double(), zeros, 0, torch.qint8)
            return torch.ops.quantized.linear_prepack(small, None)

    def __call__(self, rows: Tensor) -> Tensor:
        sizes = rows.abs()
        exact = sizes.amax(0).topk(min(_EXACT_COLUMNS, rows.shape[1])).indices
        peaks = sizes.index_fill_(1, exact, 0).amax(1, keepdim=True).clamp_(min=1e-20)
        if self._packed is None:
            peaks /= 127
            scaled = torch.div(rows, peaks, out=sizes).index_fill_(1, exact, 0).round_()
            sums = torch._int_mm(scaled.to(torch.int8), self.by_input)
            result = sums.view(torch.float32).copy_(sums).mul_(self._scales)  # in place, for speed
        else:  # seven bits, since sums of eight overflow on these processors
            scaled = (rows / peaks).index_fill_(1, exact, 0)
            result = torch.ops.quantized.linear_dynamic(scaled, self._packed, True)
        return result.mul_(peaks).addmm_(rows[:, exact], self.by_input[exact] * self._scales)

    def transposed(self) -> "_Int8Product":
        return _Int8Product((self.by_input * self._scales).contiguous())


class _Int8Linear:
    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        self.forwards, self._bias = _Int8Product(weight), bias

    @cached_property
    def backwards(self) -> _Int8Product:
        return self.forwards.transposed()

    def __call__(self, rows: Tensor) -> Tensor:
        result = _Through.apply(rows, self) if rows.requires_grad else self.forwards(rows)
        return result if self._bias is None else result.add_(self._bias)


class _Through(torch.autograd.Function):
    """Lets gradients pass through an 8-bit layer to the adapters below it."""

    @staticmethod
    def forward(context: Any, rows: Tensor, layer: _Int8Linear) -> Tensor:
        context.layer = layer
        return layer.forwards(rows)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return context.layer.backwards(gradient), None
