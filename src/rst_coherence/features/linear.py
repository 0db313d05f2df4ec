"""A frozen linear layer, in float32 or with 16-bit or 8-bit products."""

import platform
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

Linear = Callable[[Tensor], Tensor]
_EXACT_COLUMNS = 16
_OUTPUTS_PER_BLOCK = 128  # so that rounding the weights stays in the cache


def frozen_linear(weight: Tensor, bias: Tensor | None, precision: str) -> Linear:
    """`weight` is outputs x inputs, in any float type."""
    precision = usable_precision(precision, weight.device.type)
    if precision == "int8":
        return _Int8Linear(weight, bias)
    if precision == "bfloat16":
        return partial(_in_bfloat16, weight.bfloat16(), bias)
    inward = weight.float().t().contiguous()
    if bias is None:
        return lambda rows: torch.mm(rows, inward)
    return lambda rows: torch.mm(rows, inward).add_(bias)


def stacked(weights: Sequence[Tensor]) -> Tensor:
    """One layer's weight from several with the same inputs. A lone one is not copied."""
    return torch.cat(list(weights)) if len(weights) > 1 else weights[0]


def usable_precision(asked: str, device: str) -> str:
    """Without the hardware, it is float32."""
    has_hardware = {"int8": has_int8(), "bfloat16": has_bfloat16()}.get(asked)
    return asked if has_hardware and device == "cpu" else "float32"


def has_int8() -> bool:
    return platform.machine().lower() in ("x86_64", "amd64")


def int8_name() -> str:
    """What "int8" comes to on this processor."""
    if not has_int8():
        return "float32"
    return "int8-vnni" if _has_vnni() else "int8"


def has_bfloat16() -> bool:
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def _in_bfloat16(weight: Tensor, bias: Tensor | None, rows: Tensor) -> Tensor:
    result = F.linear(rows.bfloat16(), weight).float()
    return result if bias is None else result.add_(bias)


def _has_vnni() -> bool:
    return bool(torch.cpu.get_capabilities().get("avx512_vnni"))


class _Int8Product:
    """rows @ weight.T, with a scale for each row and each output.

    A transformer's states have a few huge columns, which would leave no bits for the rest. Those
    are multiplied in float32.
    """

    def __init__(self, weight: Tensor) -> None:
        from rst_coherence.features.whole_numbers import whole_number_product

        peaks = torch.maximum(weight.amax(1), -weight.amin(1))
        self._scales = peaks.float().clamp(min=1e-12) / 127
        small = torch.empty(weight.shape, dtype=torch.int8)
        for start in range(0, len(weight), _OUTPUTS_PER_BLOCK):
            block = slice(start, start + _OUTPUTS_PER_BLOCK)
            small[block] = (weight[block] / self._scales[block, None]).round_()
        self.by_input = small.t()
        self._largest = 127 if _has_vnni() else 63  # without it, sums of eight bits overflow
        self._multiply = whole_number_product(
            self.by_input.numpy(), self._scales.numpy(), self._largest
        )

    def __call__(self, rows: Tensor) -> Tensor:
        sizes = rows.abs()
        exact = sizes.amax(0).topk(min(_EXACT_COLUMNS, rows.shape[1])).indices
        steps = sizes.index_fill_(1, exact, 0).amax(1, keepdim=True).clamp_(min=1e-20)
        steps /= self._largest
        scaled = torch.div(rows, steps, out=sizes).index_fill_(1, exact, 0)
        result = torch.from_numpy(self._multiply(scaled.numpy())).mul_(steps)
        huge = rows.gather(1, exact.expand(len(rows), -1))
        return result.addmm_(huge, self.by_input[exact] * self._scales)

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
