"""Loops over the fine fields that a scene needs besides the solver's own."""

import math

import numpy as np

from ..fluid.solids import free_share, is_solid
from ..fluid.upsampling import Splines, upsample
from ..jit import inline, kernel, lean_kernel
from ..lanes import WIDTH, any_above, if_above, iota, load, maximum, minimum, splat, store, total
from ..render.emission import SHEET_START, SHEET_WIDTH, sheet_light
from ..slabwise import share_of
from ..sparse import BRICK, BRICK_VOXELS, Bricks
from .model import BODY

_LIFT = 0.6  # of a ball's radius. Fuel within a voxel or two of a wall would burn off in one step
_CORE = 1.5  # Above 1, a ball has a level core, so that a layer of them leaves no streaks.
_SOOTIEST, _TOO_RICH = 0.1, 0.35  # the fuel at which most soot forms, and at which none does


@kernel
def fit_balls(
    part: int, parts: int, places: np.ndarray, normals: np.ndarray, radius: float, solids: Bricks, centres: np.ndarray,
    spans: np.ndarray,
) -> None:  # fmt: skip
    """The centre of the ball before each point, and (count, 2, 3): the voxels that it reaches between solids."""
    table, mask = solids
    for index in share_of(part, parts, 0, len(places)):
        (x, y, z), (u, v, w) = places[index], normals[index]
        clear = 1.02 * (abs(u) + abs(v) + abs(w))  # From here on, its own surface makes no voxel solid.
        lift = max(_LIFT * radius, clear)
        centre = x + u * lift, y + v * lift, z + w * lift
        centres[index, 0], centres[index, 1], centres[index, 2] = centre
        back = u * (clear - lift), v * (clear - lift), w * (clear - lift)
        if (
            is_solid(table, mask, centre[0], centre[1], centre[2], False)
            or free_share(table, mask, centre, back, False) < 1
        ):
            continue
        for axis in range(3):
            middle = math.floor(centre[axis] + 0.5)
            for side in range(2):
                free, sign = 0, 2 * side - 1
                while free < radius:
                    way = sign * (free + 1)
                    if is_solid(
                        table,
                        mask,
                        centre[0] + way * (axis == 0),
                        centre[1] + way * (axis == 1),
                        centre[2] + way * (axis == 2),
                        False,
                    ):
                        break
                    free += 1
                spans[index, side, axis] = min(max(middle + sign * free + side, 0), BRICK * table.shape[axis])


@kernel
def mark_spans(spans: np.ndarray, wanted: np.ndarray) -> None:
    for low, high in spans:
        for x in range(low[0] >> 3, (high[0] + 7) >> 3):
            for y in range(low[1] >> 3, (high[1] + 7) >> 3):
                for z in range(low[2] >> 3, (high[2] + 7) >> 3):
                    wanted[x, y, z] = True


@kernel
def splat_balls(
    part: int, parts: int, centres: np.ndarray, spans: np.ndarray, normals: np.ndarray, richness: np.ndarray,
    radius: float, out: Bricks,
) -> None:  # fmt: skip
    """The richest counts, so the fuel does not depend on the number of points. None lies behind its own surface."""
    own = share_of(part, parts, 0, BRICK * out.table.shape[0])
    for ball in range(len(centres)):
        x0, x1 = max(spans[ball, 0, 0], own.start), min(spans[ball, 1, 0], own.stop)
        if x0 >= x1:
            continue
        (cx, cy, cz), (u, v, w), gain = centres[ball], normals[ball], richness[ball] * _CORE / radius**2
        z0, z1 = spans[ball, 0, 2], spans[ball, 1, 2]
        for z in range(z0 >> 3, (z1 + 7) >> 3):
            up = iota(z * BRICK - cz)
            allowed = minimum(iota(z * BRICK - z0 + 1), (z1 - z * BRICK) - iota(0)) * 1e3
            allowed = minimum(allowed, richness[ball])
            above, squared = up * w + _LIFT * radius, up * up
            for x in range(x0, x1):
                for y in range(spans[ball, 0, 1], spans[ball, 1, 1]):
                    room = radius**2 - (x - cx) ** 2 - (y - cy) ** 2
                    if room > 0:
                        value = minimum(
                            minimum((room - squared) * gain, allowed), above + ((x - cx) * u + (y - cy) * v)
                        )
                        at = out.table[x >> 3, y >> 3, z] * BRICK_VOXELS + ((x & 7) * BRICK + (y & 7)) * BRICK
                        store(out.pool, at, maximum(value, load(out.pool, at)))


@inline
def _summed(pool: np.ndarray, start: int, i: int, j: int, factor: int, row: np.ndarray) -> bool:
    """Soot from a square of a brick's columns. It forms where the fuel is running out."""
    made = splat(0)
    for a in range(i, i + factor):
        for b in range(j, j + factor):
            left = load(pool, start + (a * BRICK + b) * WIDTH)
            made += minimum(left * (1 / _SOOTIEST), 1) * maximum(1 - left * (1 / _TOO_RICH), 0)
    store(row, 0, made)
    return any_above(made, 0)


@kernel
def make_soot(
    part: int,
    parts: int,
    slots: np.ndarray,
    voxels: np.ndarray,
    fuel: np.ndarray,
    yields: np.ndarray,
    factor: int,
    solids: Bricks,
    soot: Bricks,
) -> None:
    """For each brick of fuel: its slot, the voxel of soot at which it starts, and its yield. No two share a voxel."""
    row = np.empty(WIDTH, np.float32)
    for index in share_of(part, parts, 0, len(slots)):
        x, y, z = voxels[index]
        slot, solid = soot.table[x >> 3, y >> 3, z >> 3], solids.table[x >> 3, y >> 3, z >> 3]
        rate = yields[index] / factor**3
        for i in range(BRICK // factor):
            for j in range(BRICK // factor):
                if _summed(fuel, slots[index] * BRICK_VOXELS, i * factor, j * factor, factor, row):
                    for lane in range(BRICK):
                        a, b, c = (x + i) & 7, (y + j) & 7, (z + lane // factor) & 7
                        if solids.pool[solid, a, b, c] == 0:
                            soot.pool[slot, a, b, c] += row[lane] * rate


@kernel
def add_to_cells(bricks: np.ndarray, values: np.ndarray, refine: int, out: np.ndarray) -> None:
    """Add the mean of the voxels to each of the (x, y, z) cells. `refine` is even, so two voxels share a cell."""
    row, cells = np.empty(WIDTH, np.float32), np.arange(BRICK * (bricks.max() + 1) if len(bricks) else 0) // refine
    for index in range(len(bricks)):
        x, y, z = bricks[index, 0] * BRICK, bricks[index, 1] * BRICK, bricks[index, 2] * BRICK
        for i in range(0, BRICK, 2):
            for j in range(0, BRICK, 2):
                at = index * BRICK_VOXELS + (i * BRICK + j) * WIDTH
                square = load(values, at) + load(values, at + WIDTH)
                square += load(values, at + BRICK * WIDTH) + load(values, at + (BRICK + 1) * WIDTH)
                store(row, 0, square * (1 / refine**3))
                for k in range(0, BRICK, 2):
                    out[cells[x + i], cells[y + j], cells[z + k]] += row[k] + row[k + 1]


@kernel
def take_fuel(
    part: int, parts: int, pool: np.ndarray, slots: np.ndarray, least: float, out: np.ndarray, shares: np.ndarray
) -> None:
    """For each of the slots: its voxels that are above `least`, and about the mean light of its sheet."""
    for index in share_of(part, parts, 0, len(slots)):
        light, slot = splat(0), slots[index]
        for at in range(0, BRICK_VOXELS, WIDTH):
            value = load(pool, slot * BRICK_VOXELS + at)
            store(out, index * BRICK_VOXELS + at, if_above(value, least, value, 0))
        for row in range(0, BRICK * BRICK, 3):
            depth = (load(pool, slot * BRICK_VOXELS + row * WIDTH) - SHEET_START) * (1 / SHEET_WIDTH)
            light += sheet_light(depth, depth, BODY)[0]
        shares[index] = total(light) * (3 / BRICK_VOXELS)


@lean_kernel
def scale_bricks(
    part: int, parts: int, bricks: np.ndarray, field: Bricks, factors: np.ndarray, splines: Splines, floor: float,
    out: np.ndarray, scratch: np.ndarray, upsampled: np.ndarray,
) -> None:  # fmt: skip
    """Take `floor` from each brick's values, and multiply what is left by a field of one channel, times its refine."""
    for index in share_of(part, parts, 0, len(bricks)):
        x, y, z = BRICK * bricks[index, 0], BRICK * bricks[index, 1], BRICK * bricks[index, 2]
        upsample(factors, 0, splines, x, y, z, scratch, upsampled)
        start = field.table[x >> 3, y >> 3, z >> 3] * BRICK_VOXELS
        for at in range(0, BRICK_VOXELS, WIDTH):
            store(
                out, index * BRICK_VOXELS + at, maximum(load(field.pool, start + at) - floor, 0) * load(upsampled, at)
            )
