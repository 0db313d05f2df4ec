"""A vector of float32 lanes as a numba type, with ordinary arithmetic.

numba vectorises short loops poorly, and these loops are about 100 items long.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from rst_coherence.models.paper.engine.target import HAS_AVX2, HAS_AVX512, IS_X86, LANES, kernel

FLOAT, INT32, INT64 = ir.FloatType(), ir.IntType(32), ir.IntType(64)
VECTOR = ir.VectorType(FLOAT, LANES)
_LANE_NUMBERS = ir.Constant(ir.VectorType(INT32, LANES), list(range(LANES)))


class _VectorType(types.Type):
    """A class of its own, as numba finds a type's layout by its class."""


_VECTOR_TYPE = _VectorType(f"float32x{LANES}")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, VECTOR)


def call(builder: Any, name: str, result: Any, *arguments: Any, **options: Any) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, signature, name)
    return builder.call(function, arguments, **options)


def splat(builder: Any, scalar: Any) -> Any:
    empty = ir.Constant(ir.VectorType(scalar.type, LANES), None)
    first = builder.insert_element(empty, scalar, INT32(0))
    return builder.shuffle_vector(first, empty, ir.Constant(_LANE_NUMBERS.type, None))


def as_vector_pointer(builder: Any, pointer: Any) -> Any:
    return builder.bitcast(pointer, VECTOR.as_pointer())


def fetch(builder: Any, pointer: Any) -> None:
    flags = INT32(0), INT32(2), INT32(1)  # for reading, into the second-level cache
    address = builder.bitcast(pointer, FLOAT.as_pointer())
    call(builder, "llvm.prefetch.p0", ir.VoidType(), address, *flags)


def _vector(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == _VECTOR_TYPE:
        return value
    return splat(builder, context.cast(builder, value, kind, types.float32))


def _access(context: Any, builder: Any, signature: Any, arguments: Any) -> tuple[Any, Any]:
    """The address of array[row, column], and which lanes from there are within `count`."""
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    row, column, count = (
        context.cast(builder, value, kind, types.int64)
        for value, kind in zip(arguments[1:4], signature.args[1:4], strict=True)
    )
    offset = builder.add(builder.mul(row, builder.extract_value(array.shape, 1)), column)
    mask = builder.icmp_signed("<", _LANE_NUMBERS, splat(builder, builder.trunc(count, INT32)))
    return as_vector_pointer(builder, builder.gep(array.data, [offset])), mask


@intrinsic
def load(_: Any, array: Any, row: Any, column: Any, count: Any) -> Any:
    """Up to `count` items from a C-ordered matrix; the other lanes are zero."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer, mask = _access(context, builder, signature, arguments)
        name = f"llvm.masked.load.v{LANES}f32.p0"
        return call(builder, name, VECTOR, pointer, INT32(4), mask, VECTOR(None))

    return _VECTOR_TYPE(array, row, column, count), build


@intrinsic
def store(_: Any, array: Any, row: Any, column: Any, count: Any, value: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, mask = _access(context, builder, signature, arguments)
        count = context.cast(builder, arguments[3], signature.args[3], types.int64)
        # Masked stores are very slow on AMD's processors, so only a row's end uses one.
        is_whole = builder.icmp_signed(">=", count, INT64(LANES))
        with builder.if_else(is_whole, likely=True) as (whole, partial):
            with whole:
                builder.store(arguments[4], pointer, align=4)
            with partial:
                name = f"llvm.masked.store.v{LANES}f32.p0"
                call(builder, name, ir.VoidType(), arguments[4], pointer, INT32(4), mask)

    return types.void(array, row, column, count, value), build


@intrinsic
def prefetch(_: Any, array: Any, row: Any, column: Any, count: Any) -> Any:
    """A hint, which is harmless past the array's end."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        fetch(builder, _access(context, builder, signature, arguments)[0])

    return types.void(array, row, column, count), build


def _lanewise(emit: Callable[[Any, Any, Any], Any]) -> Any:
    """A two-argument function of vectors, either of which may be a number."""

    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            pairs = zip(arguments, signature.args, strict=True)
            return emit(builder, *(_vector(context, builder, *pair) for pair in pairs))

        return _VECTOR_TYPE(left, right), build

    return apply


def _define(symbol: Any, instruction: str) -> None:
    apply = _lanewise(lambda builder, a, b: getattr(builder, instruction)(a, b, flags=["contract"]))

    @overload(symbol, strict=False)
    def _(left: Any, right: Any) -> Any:
        return (lambda left, right: apply(left, right)) if _VECTOR_TYPE in (left, right) else None


for _symbol, _instruction in (
    (operator.add, "fadd"),
    (operator.sub, "fsub"),
    (operator.mul, "fmul"),
    (operator.truediv, "fdiv"),
):
    _define(_symbol, _instruction)

# Both keep a NaN in their first argument, so that a divergence is never hidden.
at_least = _lanewise(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), b, a))
at_most = _lanewise(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), b, a))


@intrinsic
def inverse_root(_: Any, value: Any) -> Any:
    """1 / sqrt(x), good to at least 11 bits."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if HAS_AVX512:
            every_lane = ir.IntType(16)(-1)
            name = "llvm.x86.avx512.rsqrt14.ps.512"
            return call(builder, name, VECTOR, arguments[0], VECTOR(None), every_lane)
        if HAS_AVX2:
            return call(builder, "llvm.x86.avx.rsqrt.ps.256", VECTOR, arguments[0])
        root = call(builder, f"llvm.sqrt.v{LANES}f32", VECTOR, arguments[0])
        return builder.fdiv(VECTOR([1.0] * LANES), root)

    return _VECTOR_TYPE(value), build


@intrinsic
def swap_float_mode(_: Any, mode: Any) -> Any:
    """Set x86's MXCSR register and return its last value. Elsewhere denormals are not slow."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        slot = cgutils.alloca_once_value(builder, INT32(0))
        if IS_X86:
            call(builder, "llvm.x86.sse.stmxcsr", ir.VoidType(), slot)
        previous = builder.load(slot)
        if IS_X86:
            builder.store(arguments[0], slot)
            call(builder, "llvm.x86.sse.ldmxcsr", ir.VoidType(), slot)
        return previous

    return types.int32(types.int32), build


@kernel
def set_float_mode(mode: int) -> int:
    return swap_float_mode(mode)


@kernel
def tanh(x: Any) -> Any:
    """A minimax rational fit: as exact as float32, and cheaper than exp."""
    x = at_most(at_least(x, -8.5), 8.5)
    s = x * x
    above = (((1.42692308e-08 * s + 2.12510455e-05) * s + 3.53402691e-03) * s + 1.34132470e-01) * s
    below = (((8.14512429e-07 * s + 3.34886490e-04) * s + 2.60227516e-02) * s + 4.67465697e-01) * s
    return x * (above + 1.0) / (below + 1.0)
