"""Advects a sparse field, a brick at a time: trace back, gather what lies there, sample it, let it decay."""

import math
from typing import NamedTuple

import numpy as np

from ..cubic import WINDOW, sample_window
from ..jit import inline, kernel, subroutine
from ..lanes import WIDTH, absolute, broadcast, iota, largest, load, maximum, minimum, smallest, splat, store, total
from ..sparse import BRICK, BRICK_VOXELS, Index, gather, holds_any, slot_of
from .eddies import EddyLayers
from .solids import free_share, is_solid, sample_beside
from .upsampling import SCRATCH, Splines, upsample

RICHEST = 1.5  # Values are held below this, which bounds their life.
_CLIMB = 3 * BRICK_VOXELS  # in a brick's places: after x, y and z, the voxels that each has risen


class Bricks(NamedTuple):
    """A sparse field's arrays."""

    table: np.ndarray
    pool: np.ndarray


class Rates(NamedTuple):
    """Per step, and in voxels."""

    keep: float
    loss: float
    loss_per_climb: float
    edge_loss: float
    edge_cut: float  # the loss at the very edge
    eddy_push: float
    eddies_in_still_gas: float
    eddies_per_speed: float
    wraps: bool


@kernel
def find_bricks(
    flow: np.ndarray, cells: np.ndarray, scale: float, margin: float, table: np.ndarray, wraps: bool
) -> np.ndarray:
    """The bricks whose gas may come from a live one, going by the flow at their corners."""
    wanted, low, high = np.zeros(table.shape, np.bool_), np.empty(3, np.int64), np.empty(3, np.int64)
    for x in range(table.shape[0]):
        for y in range(table.shape[1]):
            for z in range(table.shape[2]):
                for c, start in enumerate((x * BRICK, y * BRICK, z * BRICK)):
                    least, most = np.float32(np.inf), np.float32(-np.inf)
                    for corner in range(8):
                        i = np.uint32(cells[0, np.uint32(x * BRICK + 7 * (corner >> 2))] + 1)
                        j = np.uint32(cells[1, np.uint32(y * BRICK + 7 * (corner >> 1 & 1))] + 1)
                        shift = flow[
                            np.uint32(c), i, j, np.uint32(cells[2, np.uint32(z * BRICK + 7 * (corner & 1))] + 1)
                        ]
                        least, most = min(least, shift), max(most, shift)
                    low[c], high[c] = (
                        start - math.ceil(most * scale + margin),
                        start + BRICK - math.floor(least * scale - margin),
                    )
                wanted[x, y, z] = holds_any(table, (low[0], low[1], low[2]), (high[0], high[1], high[2]), wraps)
    return wanted


@inline
def _window_along(low: float, high: float) -> tuple[int, int]:
    """The voxels that samples between these places read. A stretch that is too long loses both its ends."""
    start, end = math.floor(low) - 1, math.floor(high) + 3
    spare = max(end - start - (WINDOW - BRICK), 0)
    return start + spare // 2, end - (spare + 1) // 2


@inline
def _trace_back(brick: Index, eddies: EddyLayers, rates: Rates, places: np.ndarray) -> tuple[Index, Index]:
    """Turn shifts into the places that the voxels come from, and return the window around those."""
    noise, shifts, weights = eddies
    side, channel, (x, y, z) = noise.shape[1], noise.size // 4, brick
    low_x = low_y = low_z = splat(np.inf)
    high_x = high_y = high_z = splat(-np.inf)
    push_a, push_b = splat(weights[0] * rates.eddy_push), splat(weights[1] * rates.eddy_push)
    still, per_speed = splat(rates.eddies_in_still_gas), splat(rates.eddies_per_speed)
    y_a, y_b, z_a, z_b = (
        (y + shifts[0, 1]) % side,
        (y + shifts[1, 1]) % side,
        (z + shifts[0, 2]) % side,
        (z + shifts[1, 2]) % side,
    )
    for i in range(BRICK):
        x_a, x_b = (x + i + shifts[0, 0]) % side * side, (x + i + shifts[1, 0]) % side * side
        for j in range(BRICK):
            at = (i * BRICK + j) * WIDTH
            a = (x_a + y_a + j - side * (y_a + j >= side)) * (side + WIDTH) + z_a
            b = (x_b + y_b + j - side * (y_b + j >= side)) * (side + WIDTH) + z_b
            u, v, w = load(places, at), load(places, at + BRICK_VOXELS), load(places, at + 2 * BRICK_VOXELS)
            share = minimum((absolute(u) + absolute(v) + absolute(w)) * per_speed + still, 1)
            gain_a, gain_b = share * push_a, share * push_b
            from_x = (x + i) - u + load(noise, a) * gain_a + load(noise, b) * gain_b
            from_y = (y + j) - v + load(noise, a + channel) * gain_a + load(noise, b + channel) * gain_b
            from_z = iota(z) - w + load(noise, a + 2 * channel) * gain_a + load(noise, b + 2 * channel) * gain_b
            from_z = maximum(from_z, 0)
            store(places, at, from_x)
            store(places, at + BRICK_VOXELS, from_y)
            store(places, at + 2 * BRICK_VOXELS, from_z)
            store(places, at + _CLIMB, maximum(w, 0))
            low_x, low_y, low_z = minimum(from_x, low_x), minimum(from_y, low_y), minimum(from_z, low_z)
            high_x, high_y, high_z = maximum(from_x, high_x), maximum(from_y, high_y), maximum(from_z, high_z)
    (x0, x1), (y0, y1) = (
        _window_along(smallest(low_x), largest(high_x)),
        _window_along(smallest(low_y), largest(high_y)),
    )
    z0, z1 = _window_along(smallest(low_z), largest(high_z))
    return (x0, y0, z0 & ~7), (x1, y1, z1)


@subroutine
def _among_solids(
    field: Bricks, solids: Bricks, brick: Index, places: np.ndarray, wraps: bool, out: np.ndarray, start: int
) -> None:
    """Sample again wherever the way back, or the cubic sample at its end, met a solid."""
    own = slot_of(field.table, brick[0] >> 3, brick[1] >> 3, brick[2] >> 3, wraps) * BRICK_VOXELS
    for row in range(0, BRICK_VOXELS, WIDTH):
        if total(absolute(load(out, start + row)) + load(field.pool, own + row)) == 0:
            continue
        i, j = row >> 6, row >> 3 & 7
        for k in range(BRICK):
            here, value = (float(brick[0] + i), float(brick[1] + j), float(brick[2] + k)), 0.0
            if not is_solid(solids.table, solids.pool, here[0], here[1], here[2], wraps):
                way = places[0, i, j, k] - here[0], places[1, i, j, k] - here[1], places[2, i, j, k] - here[2]
                share, value = free_share(solids.table, solids.pool, here, way, wraps), out[start >> 9, i, j, k]
                if share < 1 or value != value:
                    x, y, z = here[0] + share * way[0], here[1] + share * way[1], here[2] + share * way[2]
                    value = sample_beside(field.table, field.pool, solids.table, solids.pool, x, y, z, wraps)
            out[start >> 9, i, j, k] = value


@inline
def _decay(brick: Index, places: np.ndarray, inward: np.ndarray, rates: Rates, out: np.ndarray, start: int) -> float:
    """It goes faster toward the edge, so that tongues end there by themselves and are not cut off."""
    peak, inward_z = splat(0), load(inward, 2 * inward.shape[1] + brick[2])
    keep, loss, per_climb = splat(rates.keep), splat(rates.loss), splat(rates.loss_per_climb)
    gentle, steep = splat(rates.edge_loss), splat(rates.edge_cut)
    for i in range(BRICK):
        inward_xz = inward_z * broadcast(inward, brick[0] + i)
        for j in range(BRICK):
            at, outside = (i * BRICK + j) * WIDTH, 1 - inward_xz * broadcast(inward, inward.shape[1] + brick[1] + j)
            outside *= outside
            lost = (
                loss + load(places, at + _CLIMB) * per_climb + outside * (gentle + outside * outside * outside * steep)
            )
            left = maximum(minimum(load(out, start + at), RICHEST) * keep - lost, 0)
            store(out, start + at, left)
            peak = maximum(peak, left)
    return largest(peak)


@subroutine
def _advect_brick(
    brick: Index, field: Bricks, solids: Bricks, flow: np.ndarray, splines: Splines, eddies: EddyLayers,
    inward: np.ndarray, rates: Rates, scratch: np.ndarray, places: np.ndarray, window: np.ndarray, out: np.ndarray,
    start: int,
) -> float:  # fmt: skip
    (x, y, z), wraps = brick, rates.wraps
    for channel in range(3):
        upsample(flow, channel, splines, x, y, z, scratch, places)
    low, high = _trace_back(brick, eddies, rates, places)
    way_low = min(low[0], x), min(low[1], y), min(low[2], z)
    way_high = max(high[0], x + BRICK), max(high[1], y + BRICK), max(high[2], z + BRICK)
    is_hemmed = len(solids.pool) > 1 and holds_any(solids.table, way_low, way_high, wraps)
    if not holds_any(field.table, way_low if is_hemmed else low, way_high if is_hemmed else high, wraps):
        for at in range(start, start + BRICK_VOXELS, WIDTH):
            store(out, at, 0)
        return 0.0
    gather(field.table, field.pool, low, high, wraps, False, window)
    if is_hemmed:
        gather(solids.table, solids.pool, low, high, wraps, True, window)
    for c in range(3):
        first, last = splat(low[c] + 1), splat(high[c] - 2.01)
        for at in range(c * BRICK_VOXELS, (c + 1) * BRICK_VOXELS, WIDTH):
            store(places, at, minimum(maximum(load(places, at), first), last))
    for at in range(0, BRICK_VOXELS, WIDTH):
        from_x, from_y = load(places, at) - low[0], load(places, at + BRICK_VOXELS) - low[1]
        store(out, start + at, sample_window(window, from_x, from_y, load(places, at + 2 * BRICK_VOXELS) - low[2]))
    if is_hemmed:
        _among_solids(field, solids, brick, places, wraps, out, start)
    return _decay(brick, places, inward, rates, out, start)


@kernel
def advect(
    part: int, parts: int, bricks: np.ndarray, field: Bricks, solids: Bricks, flow: np.ndarray, splines: Splines,
    eddies: EddyLayers, inward: np.ndarray, rates: Rates, out: np.ndarray, peaks: np.ndarray,
) -> None:  # fmt: skip
    """Brick n of `bricks` goes to slot n + 1 of `out`, and its largest value to `peaks`.

    `inward` is (3, voxels): along each axis, 0 at the edge and 1 well inside.
    """
    scratch, places = np.empty(SCRATCH, np.float32), np.empty((4, BRICK, BRICK, BRICK), np.float32)
    window = np.empty(WINDOW**3, np.float32)
    for index in range(part * len(bricks) // parts, (part + 1) * len(bricks) // parts):
        brick = BRICK * bricks[index, 0], BRICK * bricks[index, 1], BRICK * bricks[index, 2]
        start = (index + 1) * BRICK_VOXELS
        peaks[index + 1] = _advect_brick(
            brick, field, solids, flow, splines, eddies, inward, rates, scratch, places, window, out, start
        )
