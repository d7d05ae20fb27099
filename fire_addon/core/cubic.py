"""Catmull-Rom samples of a 3D array, eight places at a time."""

from collections.abc import Callable, Sequence

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.typing import Signature

from .lanes import LANES, WIDTH, Generate, Instruction, instruction, is_floats, shuffle

WINDOW = 40
_INT = ir.IntType(32)
_FOUR, _EIGHT = ir.VectorType(ir.FloatType(), 4), ir.VectorType(ir.FloatType(), WIDTH)
_FUSED = ("contract",)


def _blend(builder: ir.IRBuilder, values: list[ir.Value], weights: list[ir.Value]) -> ir.Value:
    result = builder.fmul(values[0], weights[0], flags=_FUSED)
    for value, weight in zip(values[1:], weights[1:], strict=True):
        result = builder.fadd(builder.fmul(value, weight, flags=_FUSED), result, flags=_FUSED)
    return result


def _cell_and_weights(builder: ir.IRBuilder, place: ir.Value, length: ir.Value) -> tuple[ir.Value, list[ir.Value]]:
    """Places are clamped, NaN included, so that no tap falls outside the array."""

    def every(value: float) -> ir.Value:
        return ir.Constant(_EIGHT, [value] * WIDTH)

    last = builder.insert_element(every(0.0), builder.sitofp(length, ir.FloatType()), _INT(0))
    last = builder.fsub(shuffle(builder, last, last, [0] * WIDTH), every(2 + 1 / 256))
    place = builder.select(builder.fcmp_ordered(">", place, every(1.0)), place, every(1.0))
    place = builder.select(builder.fcmp_ordered("<", place, last), place, last)
    cell = builder.fptosi(place, ir.VectorType(_INT, WIDTH))
    t = builder.fsub(place, builder.sitofp(cell, _EIGHT))
    weights = []
    for polynomial in (-0.5, 1.0, -0.5, 0.0), (1.5, -2.5, 0.0, 1.0), (-1.5, 2.0, 0.5, 0.0), (0.5, -0.5, 0.0, 0.0):
        weight = every(polynomial[0])
        for term in polynomial[1:]:
            weight = builder.fmul(weight, t, flags=_FUSED)
            weight = builder.fadd(weight, every(term), flags=_FUSED) if term else weight
        weights.append(weight)
    return cell, weights


def _transposed(builder: ir.IRBuilder, rows: list[ir.Value]) -> list[ir.Value]:
    """Transpose four vectors as two 4x4 blocks, side by side."""
    low, high = (0, 8, 1, 9, 4, 12, 5, 13), (2, 10, 3, 11, 6, 14, 7, 15)
    mixed = [[shuffle(builder, rows[at], rows[at + 1], order) for at in (0, 2)] for order in (low, high)]
    halves = (0, 1, 8, 9, 4, 5, 12, 13), (2, 3, 10, 11, 6, 7, 14, 15)
    return [shuffle(builder, first, second, order) for first, second in mixed for order in halves]


def _are_consecutive(builder: ir.IRBuilder, indices: ir.Value) -> ir.Value:
    expected = builder.add(shuffle(builder, indices, indices, [0] * WIDTH), ir.Constant(indices.type, [*range(WIDTH)]))
    differ = builder.bitcast(builder.icmp_unsigned("!=", indices, expected), ir.IntType(WIDTH))
    return builder.icmp_unsigned("==", differ, differ.type(0))


def _either(builder: ir.IRBuilder, condition: ir.Value, *ways: Callable[[], ir.Value]) -> ir.Value:
    ends = []
    with builder.if_else(condition) as branches:
        for branch, way in zip(branches, ways, strict=True):
            with branch:
                ends.append((way(), builder.block))
    result = builder.phi(_EIGHT)
    for end in ends:
        result.add_incoming(*end)
    return result


def _sampler(side: int | None) -> Generate:
    """The four taps along the last axis are one load, so each half of a vector gathers a place's 64 taps in 16.

    The gas is mostly so smooth that its eight places lie in consecutive cells. Then each tap is one load for them all.
    """

    def generate(context: BaseContext, builder: ir.IRBuilder, call: Signature, values: Sequence[ir.Value]) -> ir.Value:
        view = context.make_array(call.args[0])(context, builder, values[0])
        shape = [context.get_constant(types.intp, side)] * 3 if side else cgutils.unpack_tuple(builder, view.shape)
        axes = [_cell_and_weights(builder, *pair) for pair in zip(values[1:], shape, strict=True)]
        index = shape[0].type
        step_b, step_a = shape[2], builder.mul(shape[1], shape[2])
        start = axes[2][0]
        for (cell, _), step in zip(axes, (step_a, step_b), strict=False):
            steps = builder.insert_element(cell, builder.trunc(step, _INT), _INT(0))
            start = builder.add(start, builder.mul(cell, shuffle(builder, steps, steps, [0] * WIDTH)))

        def taps(lane: int, kind: ir.Type = _FOUR, first: int = 0) -> list[list[ir.Value]]:
            """Each address is a step from the last, which needs fewer registers than sixteen offsets."""
            row = builder.gep(corner, [builder.zext(builder.extract_element(start, _INT(lane)), index)])
            row = builder.gep(row, [index(first)])
            rows = []
            for _ in range(4):
                places = [row]
                for _ in range(3):
                    places.append(builder.gep(places[-1], [step_b]))
                rows.append([builder.load(builder.bitcast(place, kind.as_pointer()), align=4) for place in places])
                row = builder.gep(row, [step_a])
            return rows

        corner = builder.gep(view.data, [builder.sub(index(-1), builder.add(step_b, step_a))])

        def scattered() -> ir.Value:
            columns = []
            for lane in range(4):
                pick = [lane] * 4 + [lane + 4] * 4
                along_a, along_b = ([shuffle(builder, w, w, pick) for w in weights] for _, weights in axes[:2])
                pairs = [
                    [shuffle(builder, low, high, range(WIDTH)) for low, high in zip(*rows, strict=True)]
                    for rows in zip(taps(lane), taps(lane + 4), strict=True)
                ]
                columns.append(_blend(builder, [_blend(builder, row, along_b) for row in pairs], along_a))
            return _blend(builder, _transposed(builder, columns), axes[2][1])

        def in_a_row() -> ir.Value:
            columns = [
                _blend(builder, [_blend(builder, row, axes[1][1]) for row in taps(0, _EIGHT, tap)], axes[0][1])
                for tap in range(4)
            ]
            return _blend(builder, columns, axes[2][1])

        return scattered() if side else _either(builder, _are_consecutive(builder, start), in_a_row, scattered)

    return generate


@instruction
def sample(typing: object, array: types.Array, x: types.Type, y: types.Type, z: types.Type) -> Instruction:
    return (LANES(array, LANES, LANES, LANES), _sampler(None)) if is_floats(array) and array.ndim == 3 else None


@instruction
def sample_window(typing: object, array: types.Array, x: types.Type, y: types.Type, z: types.Type) -> Instruction:
    """For a cube of `WINDOW` a side, whose fixed strides make every address a constant offset."""
    return (LANES(array, LANES, LANES, LANES), _sampler(WINDOW)) if is_floats(array) else None
