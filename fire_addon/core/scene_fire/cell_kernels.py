"""Loops over the gas's cells that a scene needs besides the solver's own. Fields have ghosts unless said."""

import math

import numpy as np

from ..cubic import sample
from ..fluid.domain import GHOSTS, interior
from ..fluid.gas_kernels import HEAT, column, my_slabs, strides
from ..jit import kernel
from ..lanes import WIDTH, iota, load, maximum, minimum, splat, store
from ..slabwise import across_slabs, share_of
from ..sparse import BRICK
from ..threads import across_threads


@kernel
def carry(
    part: int,
    parts: int,
    values: np.ndarray,
    flow: np.ndarray,
    mixing: float,
    loss: float,
    varies: bool,
    out: np.ndarray,
) -> None:
    """Advect (channels, x, y, z) by a `Flow`'s field. All lose the share `mixing`, and the first `loss` too."""
    channel = strides(flow)[0]
    for c in range(len(values)):
        field = values[c]
        for x in my_slabs(part, parts, flow):
            for y in range(GHOSTS, flow.shape[2] - GHOSTS):
                z = iota(GHOSTS)
                for at in column(flow, x, y):
                    value = sample(
                        field, x - load(flow, at), y - load(flow, at + channel), z - load(flow, at + 2 * channel)
                    )
                    haste = load(flow, at + HEAT * channel) if varies else splat(1)
                    value -= (value * mixing + (1e-9 if c else loss)) * haste
                    store(out, at + c * channel, minimum(maximum(value, 0), 2))
                    z += WIDTH


@kernel
def enlarged(coarse: np.ndarray, factor: int, out: np.ndarray) -> None:
    """Linear interpolation into a field's cells. `coarse` has no ghosts, and one more value on each side."""
    count_x, count_y, count_z = (
        factor * (coarse.shape[0] - 2),
        factor * (coarse.shape[1] - 2),
        factor * (coarse.shape[2] - 2),
    )
    lines = np.empty((coarse.shape[0], coarse.shape[1], count_z), np.float32)
    for z in range(count_z):
        k, t = divmod((z + 0.5) / factor + 0.5, 1)
        for i in range(coarse.shape[0]):
            for j in range(coarse.shape[1]):
                lines[i, j, z] = coarse[i, j, int(k)] * (1 - t) + coarse[i, j, int(k) + 1] * t
    for x in range(count_x):
        at_x, u = divmod((x + 0.5) / factor + 0.5, 1)
        for y in range(count_y):
            at_y, v = divmod((y + 0.5) / factor + 0.5, 1)
            near, slab = int(at_x * coarse.shape[1] + at_y) * count_z, coarse.shape[1] * count_z
            for z in range(0, count_z, WIDTH):
                low = load(lines, near + z) * (1 - v) + load(lines, near + count_z + z) * v
                high = load(lines, near + slab + z) * (1 - v) + load(lines, near + slab + count_z + z) * v
                store(
                    out, ((x + GHOSTS) * out.shape[1] + y + GHOSTS) * out.shape[2] + GHOSTS + z, low + (high - low) * u
                )


@kernel
def _reduce(part: int, parts: int, field: np.ndarray, factor: int, takes_peak: bool, out: np.ndarray) -> None:
    height, shape = field.shape[2] - WIDTH, out.shape
    line = np.empty(height, np.float32)
    for x in share_of(part, parts, 0, shape[0]):
        for y in range(shape[1]):
            for z in range(0, height, WIDTH):
                total = splat(0)
                for i in range(GHOSTS + x * factor, GHOSTS + (x + 1) * factor):
                    for j in range(GHOSTS + y * factor, GHOSTS + (y + 1) * factor):
                        value = load(field, (i * field.shape[1] + j) * field.shape[2] + GHOSTS + z)
                        total = maximum(value, total) if takes_peak else total + value * (1 / factor**3)
                store(line, z, total)
            for z in range(shape[2]):
                cube = np.float32(0)
                for k in range(z * factor, (z + 1) * factor):
                    cube = max(cube, line[np.uint32(k)]) if takes_peak else cube + line[np.uint32(k)]
                out[x, y, z] = cube


def reduced(field: np.ndarray, factor: int, takes_peak: bool) -> np.ndarray:
    """The mean of each cube of cells, or its peak above 0. The result has no ghosts."""
    out = np.empty([cells // factor for cells in interior(field).shape], np.float32)
    across_slabs(_reduce, field, factor, takes_peak, out, nanoseconds=0.3)
    return out


@kernel
def headroom(is_open: np.ndarray, cells: float) -> np.ndarray:
    """0 just under a ceiling, and 1 from this many cells below it. `is_open` is that of the faces along z."""
    out = np.ones(is_open.shape, np.float32)
    for x in range(is_open.shape[0]):
        for y in range(is_open.shape[1]):
            free = math.inf
            for z in range(is_open.shape[2] - 2, -1, -1):
                free = free + 1 if is_open[x, y, z + 1] else 0.0
                out[x, y, z] = min(free / cells, 1.0)
    return out


@kernel
def warm(
    cells: np.ndarray, supply: np.ndarray, heating: float, swelling: float, heat: np.ndarray, expansion: np.ndarray
) -> None:
    """`cells` are flat indices. The rates are per step, at a supply of 1."""
    heat, expansion = heat.ravel(), expansion.ravel()
    for index, cell in enumerate(cells):
        heat[cell] -= math.expm1(-heating * supply[index]) * (1 - heat[cell])
        expansion[cell] += swelling * supply[index]


@kernel
def burn_in_flames(
    part: int, parts: int, fuel: np.ndarray, heating: float, swelling: float, heat: np.ndarray, expansion: np.ndarray
) -> None:
    """Where there is coarse fuel, the gas warms and swells. The rates are per step."""
    for vector in share_of(part, parts, 0, fuel.size // WIDTH):
        at = vector * WIDTH
        burning, before = minimum(load(fuel, at) * 4, 1), load(heat, at)
        gained = maximum(1 - before, 0) * burning
        store(heat, at, before + gained * heating)
        store(expansion, at, gained * swelling)


@kernel
def find_haste(
    part: int, parts: int, fuel: np.ndarray, crowding: np.ndarray, model: tuple[float, float, float, float]
) -> None:
    """Turn `crowding` into how fast fuel burns. `model` is that in the open, in a crowd, and each field's gain."""
    slab, row = fuel.shape[1] * fuel.shape[2], fuel.shape[2]
    in_open, in_crowd, per_fuel, per_crowding = model
    for vector in share_of(part, parts, (slab + row) // WIDTH + 1, (fuel.size - slab - row) // WIDTH - 2):
        at = vector * WIDTH
        near = load(fuel, at + slab) + load(fuel, at - slab) + load(fuel, at + row) + load(fuel, at - row)
        near += load(fuel, at + slab + row) + load(fuel, at + slab - row)
        near += load(fuel, at - slab + row) + load(fuel, at - slab - row)
        near += load(fuel, at - 1) + load(fuel, at + 1)
        rich = near * (0.1 * per_fuel) + load(crowding, at) * per_crowding
        store(crowding, at, (in_open - in_crowd) / (rich * rich + 1) + in_crowd)


@kernel
def _blur_and_turn(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Along the first of two axes, which gains a value at each end and becomes the last."""
    count, reach = len(values), len(weights) // 2
    out, line = np.empty((values.shape[1], count + 2), np.float32), np.empty(values.shape[1], np.float32)
    for at in range(-1, count + 1):
        line[:] = 0
        for other in range(max(at - reach, 0), min(at + reach + 1, count)):
            weight, row = weights[other - at + reach], values[other]
            for index in range(len(line)):
                line[index] += weight * row[index]
        out[:, at + 1] = line
    return out


def blurred(values: np.ndarray, deviation: float, is_level: bool = False) -> np.ndarray:
    """(x, y, z) with no ghosts, by a Gaussian, which may be flat. The result has one more value on each side."""
    reach = math.ceil(2.5 * deviation)
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / deviation) ** 2)
    weights = (weights / weights.sum()).astype(np.float32)
    for taps in weights, weights, np.ones(1, np.float32) if is_level else weights:
        rows = np.ascontiguousarray(values).reshape(len(values), -1)
        values = _blur_and_turn(rows, taps).reshape(*values.shape[1:], -1)
    return values


@kernel
def _fill_leaves(
    part: int, parts: int, values: np.ndarray, near: np.ndarray, corners: np.ndarray, pool: np.ndarray
) -> None:
    for slot in share_of(part, parts, 0, len(corners)):
        x, y, z = corners[slot, 0], corners[slot, 1], corners[slot, 2]
        for channel in range(len(values)):
            for i in range(max(-x, 0), min(near.shape[0] - x, BRICK)):
                for j in range(max(-y, 0), min(near.shape[1] - y, BRICK)):
                    for k in range(max(-z, 0), min(near.shape[2] - z, BRICK)):
                        a, b, c = np.uint32(x + i), np.uint32(y + j), np.uint32(z + k)
                        if near[a, b, c]:
                            pool[slot, np.uint32(i), np.uint32(j), np.uint32(k), channel] = values[channel, a, b, c]


def as_leaves(values: np.ndarray, near: np.ndarray, first: tuple[int, int, int]) -> tuple[np.ndarray, np.ndarray]:
    """The bricks that hold cells which are `near`, and (count, 8, 8, 8, channels) of those cells' values.

    `values` is (channels, x, y, z) with no ghosts, and its first cell is cell `first` of brick 0.
    """
    x, y, z = (-(-(start + cells) // BRICK) for start, cells in zip(first, near.shape, strict=True))
    whole = np.zeros((x * BRICK, y * BRICK, z * BRICK), bool)
    whole[tuple(map(slice, first, np.add(first, near.shape)))] = near
    bricks = np.argwhere(whole.view(np.uint64).reshape(x, BRICK, y, BRICK, z).max(1).max(2))  # eight bools at a time
    pool = np.zeros((len(bricks), BRICK, BRICK, BRICK, len(values)), np.float32)
    corners = np.ascontiguousarray(BRICK * bricks - first)
    across_threads(_fill_leaves, values, near, corners, pool, seconds=1.5e-9 * pool.size)
    return bricks, pool


@kernel
def add_to_blocks(light: np.ndarray, kelvin: np.ndarray, factor: int, sums: np.ndarray) -> None:
    """For each cube of (x, y, z) cells: its light, and that times each cell's x, y, z and `kelvin`."""
    for x in range(light.shape[0]):
        for y in range(light.shape[1]):
            for z in range(light.shape[2]):
                if light[x, y, z] > 0:
                    for at, value in enumerate((1.0, float(x), float(y), float(z), np.float64(kelvin[x, y, z]))):
                        sums[x // factor, y // factor, z // factor, at] += light[x, y, z] * value
