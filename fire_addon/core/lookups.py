"""Values of an array or a sparse field, from eight unrelated places at a time."""

from collections.abc import Sequence

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.typing import Signature

from .lanes import LANES, WIDTH, Instruction, instruction, is_floats, shuffle

_INT = ir.IntType(32)
_INTS = ir.VectorType(_INT, WIDTH)


def _every(value: int) -> ir.Value:
    return ir.Constant(_INTS, [value] * WIDTH)


def _generate(context: BaseContext, builder: ir.IRBuilder, call: Signature, values: Sequence[ir.Value]) -> ir.Value:
    table, pool = (context.make_array(call.args[at])(context, builder, values[at]) for at in range(2))
    brick, within, is_inside = _every(0), _every(0), ir.Constant(ir.VectorType(ir.IntType(1), WIDTH), [1] * WIDTH)
    for place, length in zip(values[2:], cgutils.unpack_tuple(builder, table.shape), strict=True):
        bricks = builder.insert_element(_every(0), builder.trunc(length, _INT), _INT(0))
        bricks = shuffle(builder, bricks, bricks, [0] * WIDTH)
        is_inside = builder.and_(is_inside, builder.fcmp_ordered(">=", place, ir.Constant(place.type, None)))
        end = builder.sitofp(builder.shl(bricks, _every(3)), place.type)
        is_inside = builder.and_(is_inside, builder.fcmp_ordered("<", place, end))
        voxel = builder.fptosi(place, _INTS)
        brick = builder.add(builder.mul(brick, bricks), builder.lshr(voxel, _every(3)))
        within = builder.or_(builder.shl(within, _every(3)), builder.and_(voxel, _every(7)))
    brick, within = (builder.select(is_inside, index, _every(0)) for index in (brick, within))
    found = nothing = ir.Constant(values[2].type, None)
    for lane in map(_INT, range(WIDTH)):
        at, offset = (builder.zext(builder.extract_element(index, lane), cgutils.intp_t) for index in (brick, within))
        slot = builder.zext(builder.load(builder.gep(table.data, [at])), cgutils.intp_t)
        voxel = builder.add(builder.shl(slot, cgutils.intp_t(9)), offset)
        found = builder.insert_element(found, builder.load(builder.gep(pool.data, [voxel])), lane)
    return builder.select(is_inside, found, nothing)


@instruction
def voxels_at(
    typing: object, table: types.Array, pool: types.Array, x: types.Type, y: types.Type, z: types.Type
) -> Instruction:
    """Voxel n reaches from n to n + 1 here. Outside the table, and at NaN, all is empty."""
    fits = is_floats(pool) and (table.dtype, table.ndim, table.layout) == (types.int32, 3, "C")
    return (LANES(table, pool, LANES, LANES, LANES), _generate) if fits else None


@instruction
def picked(typing: object, array: types.Array, indices: types.Type, offset: types.Type) -> Instruction:
    """At `offset` past each of the flat indices, which are whole numbers and are never checked."""

    def generate(context: BaseContext, builder: ir.IRBuilder, call: Signature, values: Sequence[ir.Value]) -> ir.Value:
        data = builder.gep(context.make_array(call.args[0])(context, builder, values[0]).data, [values[2]])
        whole, found = builder.fptosi(values[1], _INTS), values[1]
        for lane in map(_INT, range(WIDTH)):
            at = builder.zext(builder.extract_element(whole, lane), cgutils.intp_t)
            found = builder.insert_element(found, builder.load(builder.gep(data, [at])), lane)
        return found

    return (LANES(array, LANES, types.intp), generate) if is_floats(array) else None
