"""Operations on `Lanes` that move numbers from lane to lane."""

from collections.abc import Callable, Sequence

from llvmlite import ir
from numba import types
from numba.core.base import BaseContext
from numba.core.typing import Signature

from ..lanes import LANES, WIDTH, Instruction, Lanes, instruction, is_floats, shuffle

_INT = ir.IntType(32)
_INTS = ir.VectorType(_INT, WIDTH)


def _fixed(*order: int) -> Callable[[Lanes, Lanes], Lanes]:
    """Lanes 8 to 15 are those of the second argument."""

    def generate(context: BaseContext, builder: ir.IRBuilder, call: Signature, values: Sequence[ir.Value]) -> ir.Value:
        return shuffle(builder, values[0], values[1], order)

    return instruction(lambda typing, a, b: (LANES(LANES, LANES), generate))


# Each half of a vector can hold one RGBA.
low_halves, high_halves = _fixed(0, 1, 2, 3, 8, 9, 10, 11), _fixed(4, 5, 6, 7, 12, 13, 14, 15)
alphas = _fixed(3, 3, 3, 3, 15, 15, 15, 15)
zip_low, zip_high = _fixed(0, 8, 1, 9, 2, 10, 3, 11), _fixed(4, 12, 5, 13, 6, 14, 7, 15)


def _collected(builder: ir.IRBuilder, places: ir.Value, fetch: Callable[[ir.Value], ir.Value]) -> ir.Value:
    result, indices = ir.Constant(places.type, None), builder.fptosi(places, _INTS)
    for lane in range(WIDTH):
        result = builder.insert_element(result, fetch(builder.extract_element(indices, _INT(lane))), _INT(lane))
    return result


@instruction
def pick(typing: object, source: types.Type, places: types.Type) -> Instruction:
    """For each lane, the lane of `source` that its place names, rounded down. Places are from 0 to below 8."""

    def generate(context: BaseContext, builder: ir.IRBuilder, call: Signature, values: Sequence[ir.Value]) -> ir.Value:
        return _collected(builder, values[1], lambda index: builder.extract_element(values[0], index))

    return LANES(LANES, LANES), generate


@instruction
def look_up(typing: object, array: types.Type, places: types.Type) -> Instruction:
    """For each lane, the element that its place names, rounded down."""

    def generate(context: BaseContext, builder: ir.IRBuilder, call: Signature, values: Sequence[ir.Value]) -> ir.Value:
        data = context.make_array(call.args[0])(context, builder, values[0]).data
        return _collected(builder, values[1], lambda index: builder.load(builder.gep(data, [index])))

    return (LANES(array, LANES), generate) if is_floats(array) else None
