"""Eight floats at a time, for kernels.

LLVM will not vectorise loops that look values up at computed places, which is most of a fluid solver. `Lanes` is a
numba type for a vector of eight float32 with ordinary arithmetic. It lowers to portable LLVM vectors: AVX on x86,
pairs of NEON registers on Arm. Arrays are C-contiguous float32, indexed as if flat, and never bounds-checked.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

WIDTH = 8
_FLOAT, _INT = ir.FloatType(), ir.IntType(32)
_VECTOR = ir.VectorType(_FLOAT, WIDTH)
_FUSED = ("contract",)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


Lanes = _LanesType()


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def shuffle(builder: Any, first: Any, second: Any, order: Sequence[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(_INT, len(order)), list(order)))


def _as_lanes(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == Lanes:
        return value
    single = context.cast(builder, value, kind, types.float32)
    vector = builder.insert_element(ir.Constant(_VECTOR, None), single, _INT(0))
    return shuffle(builder, vector, vector, [0] * WIDTH)


def _generator(emit: Callable[..., Any]) -> Callable[..., Any]:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return emit(
            builder, *(_as_lanes(context, builder, *pair) for pair in zip(arguments, signature.args, strict=True))
        )

    return generate


def _unary(emit: Callable[..., Any], result: Any = Lanes) -> Any:
    return intrinsic(lambda typing, a: (result(a), _generator(emit)))


def _binary(emit: Callable[..., Any]) -> Any:
    return intrinsic(lambda typing, a, b: (Lanes(a, b), _generator(emit)))


def _llvm(name: str) -> Callable[..., Any]:
    def emit(builder: Any, value: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v8f32"), [value])

    return emit


def _larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def _smaller(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


def _reduction(combine: Callable[..., Any]) -> Callable[..., Any]:
    def emit(builder: Any, value: Any) -> Any:
        for step in 4, 2, 1:
            value = combine(builder, value, shuffle(builder, value, value, [lane ^ step for lane in range(WIDTH)]))
        return builder.extract_element(value, _INT(0))

    return emit


def _running_total(builder: Any, value: Any) -> Any:
    for step in 1, 2, 4:
        order = [lane - step if lane >= step else WIDTH for lane in range(WIDTH)]
        value = builder.fadd(value, shuffle(builder, value, ir.Constant(_VECTOR, None), order))
    return value


splat = _unary(lambda builder, value: value)  # one number in every lane
iota = _unary(lambda builder, start: builder.fadd(start, ir.Constant(_VECTOR, [*map(float, range(WIDTH))])))
floor, root, magnitude = (_unary(_llvm(name)) for name in ("floor", "sqrt", "fabs"))
maximum, minimum = _binary(_larger), _binary(_smaller)  # Both give their second argument where the first is NaN.
total = _unary(_reduction(lambda builder, a, b: builder.fadd(a, b)), types.float32)
largest = _unary(_reduction(_larger), types.float32)
running_total = _unary(_running_total)
# Each lane's predecessor, given the eight values that came before.
previous = _binary(lambda builder, before, now: shuffle(builder, before, now, range(WIDTH - 1, 2 * WIDTH - 1)))


def _define(symbols: Sequence[Any], name: str) -> None:
    """Typed and lowered directly: an `overload` would run the whole compiler for each operator."""
    generate = _generator(lambda builder, a, b: getattr(builder, name)(a, b, flags=_FUSED))
    for symbol in symbols:
        type_callable(symbol)(lambda typing: lambda a, b: Lanes if Lanes in (a, b) else None)
        for operands in (_LanesType, _LanesType), (_LanesType, types.Number), (types.Number, _LanesType):
            lower_builtin(symbol, *operands)(generate)


_define((operator.add, operator.iadd), "fadd")
_define((operator.sub, operator.isub), "fsub")
_define((operator.mul, operator.imul), "fmul")
_define((operator.truediv, operator.itruediv), "fdiv")


def _is_floats(array: Any) -> bool:
    return isinstance(array, types.Array) and array.dtype == types.float32 and array.layout == "C"


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    index = context.cast(builder, arguments[1], signature.args[1], types.intp)
    return builder.bitcast(builder.gep(data, [index]), _VECTOR.as_pointer())


def instruction(definition: Callable[..., Any]) -> Any:
    """numba's `intrinsic`, whose own type hints do not fit the calls."""
    return intrinsic(definition)


@instruction
def load(typing: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return (Lanes(array, index), generate) if _is_floats(array) else None


@instruction
def store(typing: Any, array: Any, index: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        lanes = _as_lanes(context, builder, arguments[2], value)
        builder.store(lanes, _address(context, builder, signature, arguments), align=4)

    return (types.void(array, index, value), generate) if _is_floats(array) else None
