"""Advection where obstacles are near: the way back stops at a solid, and a sample beside one reads free voxels."""

import numpy as np

from ..cubic import WINDOW
from ..jit import inline, subroutine
from ..lanes import (
    WIDTH,
    Lanes,
    absolute,
    any_above,
    floor,
    if_above,
    iota,
    load,
    maximum,
    minimum,
    splat,
    store,
)
from ..lookups import picked, voxels_at
from ..sparse import BRICK_VOXELS, Bricks, Index, slot_of

Places = tuple[Lanes, Lanes, Lanes]
Window = tuple[np.ndarray, Index, Index]  # the sum of a field and its solids, and the voxels that it holds


@inline
def _wrapped(x: Lanes, width: float) -> Lanes:
    return x - floor(x / width) * width if width else x


@inline
def _are_free(values: Lanes) -> Lanes:
    """1, or 0 for a solid's NaN."""
    return maximum(values * 0 + 1, 0)


@inline
def _crossing(start: Lanes, way: Lanes, low: int, high: int) -> tuple[Lanes, Lanes]:
    """The shares of a way at which it enters and leaves these voxels, with a little to spare."""
    pace = 1 / if_above(absolute(way), 1e-9, way, 1e-9)
    one, other = ((low - 0.51) - start) * pace, ((high - 0.49) - start) * pace
    return minimum(one, other), maximum(one, other)


@inline
def _free_shares(solids: Bricks, low: Index, high: Index, here: Places, way: Places, width: float) -> Lanes:
    """As `free_share`, and below 0 from within a solid. It takes only the steps inside the box round the solids."""
    (x, y, z), (u, v, w) = here, way
    (in_x, out_x), (in_y, out_y) = _crossing(x, u, low[0], high[0]), _crossing(y, v, low[1], high[1])
    in_z, out_z = _crossing(z, w, low[2], high[2])
    steps, shares = floor(maximum(maximum(absolute(u), absolute(v)), absolute(w))) + 1, splat(1)
    step = 0 - floor(0 - maximum(maximum(in_x, in_y), maximum(in_z, 0)) * steps)
    end = floor(minimum(minimum(out_x, out_y), minimum(out_z, 1)) * steps) + 1
    while any_above(end, step):
        share = step / steps
        at_x, at_y, at_z = _wrapped(x + share * u + 0.5, width), y + share * v + 0.5, z + share * w + 0.5
        stops = if_above(end, step, 1 - _are_free(voxels_at(solids.table, solids.pool, at_x, at_y, at_z)), 0)
        shares, end = if_above(stops, 0, (step - 1) / steps, shares), if_above(stops, 0, step, end)
        step += 1
    return shares


@inline
def _sample_beside(field: Bricks, solids: Bricks, window: Window, x: Lanes, y: Lanes, z: Lanes, width: float) -> Lanes:
    """A trilinear sample from the free voxels alone. The window is quicker to read, and mostly holds them."""
    (values, low, high), (i, j, k) = window, (floor(x), floor(y), floor(z))
    depth = minimum(minimum(i - low[0], j - low[1]), k - low[2])
    depth = minimum(minimum(depth, (high[0] - 2) - i), minimum((high[1] - 2) - j, (high[2] - 2) - k))
    is_beyond, first = any_above(0 - depth, 0), ((i - low[0]) * WINDOW + j - low[1]) * WINDOW + k - (low[2] & ~7)
    value, weights = splat(0), splat(1e-9)
    for corner in range(8):
        a, b, c = corner >> 2, corner >> 1 & 1, corner & 1
        if is_beyond:
            at = _wrapped(i + (a + 0.5), width)
            voxel = voxels_at(field.table, field.pool, at, j + b, k + c)
            voxel += voxels_at(solids.table, solids.pool, at, j + b, k + c)
        else:
            voxel = picked(values, first, (a * WINDOW + b) * WINDOW + c)
        weight = absolute((x - i - (1 - a)) * (y - j - (1 - b)) * (z - k - (1 - c))) * _are_free(voxel)
        value, weights = value + weight * maximum(voxel, 0), weights + weight
    return value / weights


@subroutine
def sample_again(
    field: Bricks, solids: Bricks, low: Index, high: Index, window: Window, brick: Index, places: np.ndarray,
    wraps: bool, out: np.ndarray, start: int,
) -> None:  # fmt: skip
    """Wherever the way back, or the cubic sample at its end, met one of the solids from `low` up to `high`."""
    own = slot_of(field.table, brick[0] >> 3, brick[1] >> 3, brick[2] >> 3, wraps) * BRICK_VOXELS
    width, z = float(wraps * WIDTH * field.table.shape[0]), iota(brick[2])
    for row in range(0, BRICK_VOXELS, WIDTH):
        value = load(out, start + row)
        if not any_above(minimum(absolute(value), 1) + load(field.pool, own + row), 0):
            continue
        x, y = splat(brick[0] + (row >> 6)), splat(brick[1] + (row >> 3 & 7))
        u, v, w = load(places, row) - x, load(places, row + BRICK_VOXELS) - y, load(places, row + 2 * BRICK_VOXELS) - z
        share = _free_shares(solids, low, high, (x, y, z), (u, v, w), width)
        value, is_spoilt = if_above(0, share, 0, value), if_above(0, share, 0, 1 - share * _are_free(value))
        if any_above(is_spoilt, 0):
            share = if_above(is_spoilt, 0, share, 1)
            beside = _sample_beside(field, solids, window, x + share * u, y + share * v, z + share * w, width)
            value = if_above(is_spoilt, 0, beside, value)
        store(out, start + row, value)
