"""The two register tiles from which every matrix product is made, written as LLVM IR.

An operand is (array, offset, step, step): a float32 array, and positions counted in items.
"""

from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from rst_coherence.models.paper.engine.simd import (
    FLOAT,
    INT64,
    VECTOR,
    as_vector_pointer,
    call,
    fetch,
    splat,
)
from rst_coherence.models.paper.engine.target import LANES, ROWS, VECTORS


class _Operand:
    def __init__(self, context: Any, builder: Any, kind: Any, value: Any) -> None:
        array, *numbers = cgutils.unpack_tuple(builder, value)
        offset, *self._steps = numbers
        self._builder = builder
        self._base = builder.gep(
            context.make_array(kind[0])(context, builder, array).data, [offset]
        )

    def at(self, first: Any, second: Any, extra: int = 0) -> Any:
        pointer = self._base
        for index, step in zip((first, second), self._steps, strict=True):
            index = INT64(index) if isinstance(index, int) else index
            pointer = self._builder.gep(pointer, [self._builder.mul(index, step)])
        return self._builder.gep(pointer, [INT64(extra)])

    def vector(self, first: Any, second: Any, number: int) -> Any:
        return as_vector_pointer(self._builder, self.at(first, second, number * LANES))


def _operands(context: Any, builder: Any, signature: Any, arguments: Any) -> list[_Operand]:
    pairs = zip(signature.args[2:6], arguments[2:6], strict=True)
    return [_Operand(context, builder, kind, value) for kind, value in pairs]


def _for_each_height(builder: Any, rows: Any, most: int, emit: Callable[[int], None]) -> None:
    """One unrolled copy of the tile for each number of rows."""
    for height in range(1, most + 1):
        with builder.if_then(builder.icmp_signed("==", rows, INT64(height))):
            emit(height)


def _accumulate(builder: Any, slot: Any, left: Any, right: Any) -> None:
    total = call(builder, f"llvm.fmuladd.v{LANES}f32", VECTOR, left, right, builder.load(slot))
    builder.store(total, slot)


@intrinsic
def outer_tile(_: Any, rows: Any, depth: Any, a: Any, b: Any, c: Any, ahead: Any, add: Any) -> Any:
    """c[row, :] = sum over k of a[row, k] * b[k, :], for up to ROWS rows of one panel.

    With `add`, it is added to c. Meanwhile ahead[k] is fetched from memory, for what comes next.
    """

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        a, b, c, ahead = _operands(context, builder, signature, arguments)

        def emit(height: int) -> None:
            cells = [(row, number) for row in range(height) for number in range(VECTORS)]
            sums = {cell: cgutils.alloca_once_value(builder, VECTOR(None)) for cell in cells}
            with builder.if_then(arguments[6]):
                for row, n in cells:
                    builder.store(builder.load(c.vector(row, 0, n), align=4), sums[row, n])
            with cgutils.for_range(builder, arguments[1]) as loop:
                fetch(builder, ahead.at(loop.index, 0))
                line = [builder.load(b.vector(loop.index, 0, n), align=4) for n in range(VECTORS)]
                for row in range(height):
                    factor = splat(builder, builder.load(a.at(row, loop.index)))
                    for number, vector in enumerate(line):
                        _accumulate(builder, sums[row, number], factor, vector)
            for row, number in cells:
                builder.store(builder.load(sums[row, number]), c.vector(row, 0, number), align=4)

        _for_each_height(builder, arguments[0], ROWS, emit)

    return types.void(types.int64, types.int64, a, b, c, ahead, types.boolean), build


@intrinsic
def dot_tile(_: Any, rows: Any, panels: Any, a: Any, b: Any, c: Any) -> Any:
    """c[row, k] = sum over panels of a[row, panel, :] . b[k, panel, :].

    For up to VECTORS rows, and ROWS values of k.
    """

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        a, b, c = _operands(context, builder, signature, arguments)

        def emit(height: int) -> None:
            cells = [(row, k) for row in range(height) for k in range(ROWS)]
            sums = {cell: cgutils.alloca_once_value(builder, VECTOR(None)) for cell in cells}
            with cgutils.for_range(builder, arguments[1]) as loop:
                for n in range(VECTORS):
                    left = [
                        builder.load(a.vector(r, loop.index, n), align=4) for r in range(height)
                    ]
                    for k in range(ROWS):
                        right = builder.load(b.vector(k, loop.index, n), align=4)
                        for row in range(height):
                            _accumulate(builder, sums[row, k], left[row], right)
            for cell in cells:
                name, lanes = f"llvm.vector.reduce.fadd.v{LANES}f32", builder.load(sums[cell])
                total = call(builder, name, FLOAT, FLOAT(-0.0), lanes, fastmath=["reassoc"])
                builder.store(total, c.at(*cell))

        _for_each_height(builder, arguments[0], VECTORS, emit)

    return types.void(types.int64, types.int64, a, b, c), build
