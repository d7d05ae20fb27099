"""Eight floats at a time, for kernels.

LLVM will not vectorise loops that look values up at computed places, which is most of a fluid solver. `Lanes` is a
numba type for a vector of eight float32 with ordinary arithmetic. It lowers to portable LLVM vectors: AVX on x86,
pairs of NEON registers on Arm. Arrays are C-contiguous float32, indexed as if flat, and never bounds-checked.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Protocol, SupportsFloat, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.datamodel import DataModelManager
from numba.core.typing import Signature
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

WIDTH = 8
_FLOAT, _INT = ir.FloatType(), ir.IntType(32)
_VECTOR = ir.VectorType(_FLOAT, WIDTH)
_FUSED = ("contract",)

Emit = Callable[..., ir.Value]
Generate = Callable[[BaseContext, ir.IRBuilder, Signature, Sequence[ir.Value]], ir.Value | None]
Instruction = tuple[Signature, Generate] | None


class Lanes(Protocol):
    """A vector, as the type checker sees it."""

    def __add__(self, other: "Lanes | SupportsFloat") -> "Lanes": ...
    def __sub__(self, other: "Lanes | SupportsFloat") -> "Lanes": ...
    def __mul__(self, other: "Lanes | SupportsFloat") -> "Lanes": ...
    def __truediv__(self, other: "Lanes | SupportsFloat") -> "Lanes": ...
    def __radd__(self, other: float) -> "Lanes": ...
    def __rsub__(self, other: float) -> "Lanes": ...
    def __rmul__(self, other: float) -> "Lanes": ...
    def __rtruediv__(self, other: float) -> "Lanes": ...


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


LANES = _LanesType()


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: DataModelManager, numba_type: types.Type) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def instruction(definition: Callable[..., Instruction]) -> Callable[..., Lanes]:
    """numba's `intrinsic`, whose own type hints do not fit the calls."""
    return cast(Callable[..., Lanes], intrinsic(definition))


def shuffle(builder: ir.IRBuilder, first: ir.Value, second: ir.Value, order: Sequence[int]) -> ir.Value:
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(_INT, len(order)), list(order)))


def _as_lanes(context: BaseContext, builder: ir.IRBuilder, value: ir.Value, kind: types.Type) -> ir.Value:
    if kind == LANES:
        return value
    single = context.cast(builder, value, kind, types.float32)
    vector = builder.insert_element(ir.Constant(_VECTOR, None), single, _INT(0))
    return shuffle(builder, vector, vector, [0] * WIDTH)


def _generator(emit: Emit) -> Generate:
    def generate(context: BaseContext, builder: ir.IRBuilder, call: Signature, values: Sequence[ir.Value]) -> ir.Value:
        return emit(builder, *(_as_lanes(context, builder, *pair) for pair in zip(values, call.args, strict=True)))

    return generate


def _unary(emit: Emit) -> Callable[[Lanes | float], Lanes]:
    return instruction(lambda typing, a: (LANES(a), _generator(emit)))


def _binary(emit: Emit) -> Callable[[Lanes | float, Lanes | float], Lanes]:
    return instruction(lambda typing, a, b: (LANES(a, b), _generator(emit)))


def _llvm(name: str) -> Emit:
    def emit(builder: ir.IRBuilder, value: ir.Value) -> ir.Value:
        kind = ir.FunctionType(_VECTOR, [_VECTOR])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v8f32"), [value])

    return emit


def _larger(builder: ir.IRBuilder, a: ir.Value, b: ir.Value) -> ir.Value:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def _smaller(builder: ir.IRBuilder, a: ir.Value, b: ir.Value) -> ir.Value:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


def _reduction(combine: Emit) -> Callable[[Lanes], float]:
    def emit(builder: ir.IRBuilder, value: ir.Value) -> ir.Value:
        for step in 4, 2, 1:
            value = combine(builder, value, shuffle(builder, value, value, [lane ^ step for lane in range(WIDTH)]))
        return builder.extract_element(value, _INT(0))

    return cast(Callable[[Lanes], float], instruction(lambda typing, a: (types.float32(a), _generator(emit))))


splat = _unary(lambda builder, value: value)  # one number in every lane
iota = _unary(lambda builder, start: builder.fadd(start, ir.Constant(_VECTOR, [*map(float, range(WIDTH))])))
backwards = _unary(lambda builder, value: shuffle(builder, value, value, range(WIDTH)[::-1]))
floor, sqrt, absolute = (_unary(_llvm(name)) for name in ("floor", "sqrt", "fabs"))
maximum, minimum = _binary(_larger), _binary(_smaller)  # Both give their second argument where the first is NaN.
total = _reduction(lambda builder, a, b: builder.fadd(a, b))
largest, smallest = _reduction(_larger), _reduction(_smaller)


def sliding(first: int) -> Callable[[Lanes, Lanes], Lanes]:
    """Makes an instruction that takes eight lanes of two vectors in a row, from lane `first` on."""
    return _binary(lambda builder, a, b: shuffle(builder, a, b, range(first, first + WIDTH)))


@instruction
def if_above(typing: object, a: types.Type, b: types.Type, then: types.Type, otherwise: types.Type) -> Instruction:
    """Lane by lane. NaN is above nothing, and nothing is above it."""

    def emit(builder: ir.IRBuilder, *values: ir.Value) -> ir.Value:
        return builder.select(builder.fcmp_ordered(">", *values[:2]), *values[2:])

    return LANES(a, b, then, otherwise), _generator(emit)


def _any_above(builder: ir.IRBuilder, a: ir.Value, b: ir.Value) -> ir.Value:
    bits = builder.bitcast(builder.fcmp_ordered(">", a, b), ir.IntType(WIDTH))
    return builder.icmp_unsigned("!=", bits, bits.type(0))


any_above = cast(
    Callable[[Lanes, Lanes | float], bool],
    instruction(lambda typing, a, b: (types.boolean(a, b), _generator(_any_above))),
)


def _define(symbols: Sequence[Callable[..., object]], name: str) -> None:
    """Typed and lowered directly: an `overload` would run the whole compiler for each operator."""
    generate = _generator(lambda builder, a, b: getattr(builder, name)(a, b, flags=_FUSED))
    for symbol in symbols:
        type_callable(symbol)(lambda typing: lambda a, b: LANES if LANES in (a, b) else None)
        for operands in (_LanesType, _LanesType), (_LanesType, types.Number), (types.Number, _LanesType):
            lower_builtin(symbol, *operands)(generate)


_define((operator.add, operator.iadd), "fadd")
_define((operator.sub, operator.isub), "fsub")
_define((operator.mul, operator.imul), "fmul")
_define((operator.truediv, operator.itruediv), "fdiv")


def is_floats(array: types.Type) -> bool:
    return isinstance(array, types.Array) and array.dtype == types.float32 and array.layout == "C"


def _element(context: BaseContext, builder: ir.IRBuilder, call: Signature, values: Sequence[ir.Value]) -> ir.Value:
    data = context.make_array(call.args[0])(context, builder, values[0]).data
    return builder.gep(data, [context.cast(builder, values[1], call.args[1], types.intp)])


@instruction
def load(typing: object, array: types.Type, index: types.Type) -> Instruction:
    def generate(context: BaseContext, builder: ir.IRBuilder, call: Signature, values: Sequence[ir.Value]) -> ir.Value:
        return builder.load(builder.bitcast(_element(context, builder, call, values), _VECTOR.as_pointer()), align=4)

    return (LANES(array, index), generate) if is_floats(array) else None


@instruction
def broadcast(typing: object, array: types.Type, index: types.Type) -> Instruction:
    """One element, in every lane."""

    def generate(context: BaseContext, builder: ir.IRBuilder, call: Signature, values: Sequence[ir.Value]) -> ir.Value:
        return _as_lanes(context, builder, builder.load(_element(context, builder, call, values)), types.float32)

    return (LANES(array, index), generate) if is_floats(array) else None


@instruction
def store(typing: object, array: types.Type, index: types.Type, value: types.Type) -> Instruction:
    def generate(context: BaseContext, builder: ir.IRBuilder, call: Signature, values: Sequence[ir.Value]) -> None:
        address = builder.bitcast(_element(context, builder, call, values), _VECTOR.as_pointer())
        builder.store(_as_lanes(context, builder, values[2], value), address, align=4)

    return (types.void(array, index, value), generate) if is_floats(array) else None


@instruction
def load_bytes(typing: object, array: types.Array, index: types.Type) -> Instruction:
    """From an array of int8."""

    def generate(context: BaseContext, builder: ir.IRBuilder, call: Signature, values: Sequence[ir.Value]) -> ir.Value:
        address = builder.bitcast(
            _element(context, builder, call, values), ir.VectorType(ir.IntType(8), WIDTH).as_pointer()
        )
        return builder.sitofp(builder.load(address, align=1), _VECTOR)

    return (LANES(array, index), generate) if (array.dtype, array.layout) == (types.int8, "C") else None


@instruction
def prefetch(typing: object, array: types.Type, index: types.Type) -> Instruction:
    """Ask for an element's line of the cache, without waiting for it."""

    def generate(context: BaseContext, builder: ir.IRBuilder, call: Signature, values: Sequence[ir.Value]) -> None:
        address = builder.bitcast(_element(context, builder, call, values), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
        for_reading, into_the_nearest_cache, as_data = _INT(0), _INT(3), _INT(1)
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, for_reading, into_the_nearest_cache, as_data])

    return (types.void(array, index), generate) if is_floats(array) else None
