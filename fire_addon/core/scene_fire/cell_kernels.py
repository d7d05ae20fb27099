"""Loops over the gas's cells that a scene needs besides the solver's own. Fields have ghosts unless said."""

import math

import numpy as np

from ..cubic import sample
from ..fluid.domain import GHOSTS
from ..fluid.gas_kernels import HEAT, column, my_slabs, strides
from ..jit import kernel
from ..lanes import WIDTH, iota, load, maximum, minimum, splat, store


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
def reduced(field: np.ndarray, factor: int, takes_peak: bool) -> np.ndarray:
    """The mean of each cube of cells, or its peak above 0. The result has no ghosts."""
    height = field.shape[2] - WIDTH
    shape = (field.shape[0] - 2 * GHOSTS) // factor, (field.shape[1] - 2 * GHOSTS) // factor, height // factor
    out, line = np.zeros(shape, np.float32), np.empty(height, np.float32)
    for x in range(shape[0]):
        for y in range(shape[1]):
            for z in range(0, height, WIDTH):
                total = splat(0)
                for i in range(GHOSTS + x * factor, GHOSTS + (x + 1) * factor):
                    for j in range(GHOSTS + y * factor, GHOSTS + (y + 1) * factor):
                        value = load(field, (i * field.shape[1] + j) * field.shape[2] + GHOSTS + z)
                        total = maximum(value, total) if takes_peak else total + value * (1 / factor**3)
                store(line, z, total)
            for z in range(shape[2]):
                for k in range(z * factor, (z + 1) * factor):
                    out[x, y, z] = max(out[x, y, z], line[k]) if takes_peak else out[x, y, z] + line[k]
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
def burn_in_flames(fuel: np.ndarray, heating: float, swelling: float, heat: np.ndarray, expansion: np.ndarray) -> None:
    """Where there is coarse fuel, the gas warms and swells. The rates are per step."""
    for at in range(0, fuel.size, WIDTH):
        burning, before = minimum(load(fuel, at) * 4, 1), load(heat, at)
        gained = maximum(1 - before, 0) * burning
        store(heat, at, before + gained * heating)
        store(expansion, at, gained * swelling)


@kernel
def find_haste(fuel: np.ndarray, crowding: np.ndarray, model: tuple[float, float, float, float]) -> None:
    """Turn `crowding` into how fast fuel burns. `model` is that in the open, in a crowd, and each field's gain."""
    slab, row = fuel.shape[1] * fuel.shape[2], fuel.shape[2]
    in_open, in_crowd, per_fuel, per_crowding = model
    for at in range(slab + row + WIDTH, fuel.size - slab - row - 2 * WIDTH, WIDTH):
        near = load(fuel, at + slab) + load(fuel, at - slab) + load(fuel, at + row) + load(fuel, at - row)
        near += load(fuel, at + slab + row) + load(fuel, at + slab - row)
        near += load(fuel, at - slab + row) + load(fuel, at - slab - row)
        near += load(fuel, at - 1) + load(fuel, at + 1)
        rich = near * (0.1 * per_fuel) + load(crowding, at) * per_crowding
        store(crowding, at, (in_open - in_crowd) / (rich * rich + 1) + in_crowd)


def blurred(values: np.ndarray, deviation: float) -> np.ndarray:
    """(x, y, z) with no ghosts, by about a Gaussian. The result has one more value on each side, for `enlarged`."""
    passes = max(round(2 * deviation**2), 1)
    values = np.pad(values, passes + 1)
    for _ in range(3):
        for _ in range(passes):
            values = 0.25 * (values[:-2] + values[2:]) + 0.5 * values[1:-1]
        values = np.moveaxis(values, 0, 2)
    return np.ascontiguousarray(values)
