"""Advects a sparse field, a brick at a time: trace back, gather what lies there, sample it, let it decay."""

import math
from typing import NamedTuple

import numpy as np

from ..cubic import WINDOW, sample_window
from ..jit import inline, lean_kernel
from ..lanes import (
    WIDTH,
    absolute,
    any_above,
    broadcast,
    iota,
    largest,
    load,
    load_bytes,
    maximum,
    minimum,
    smallest,
    splat,
    store,
)
from ..maths import aligned_empty
from ..sparse import BRICK, BRICK_VOXELS, Bricks, Index, gather
from .among_solids import sample_again
from .eddies import EddyLayers, noise_column, noise_corner
from .occupancy import content_within
from .upsampling import SCRATCH, Splines, upsample

RICHEST = 1.5  # Values are held below this, which bounds their life.
_BESIDE = 2  # voxels from a solid that a sample beside it may read
# In a brick's places, after x, y and z: what scales the decay, and the voxels that each has risen.
_HASTE, _CLIMB = 3 * BRICK_VOXELS, 4 * BRICK_VOXELS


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
    haste: float  # for each unit of the flow's last channel; 0 if the decay is the same everywhere


@inline
def _window_along(low: float, high: float) -> tuple[int, int]:
    """The voxels that samples between these places read. A stretch that is too long loses both its ends."""
    start, end = math.floor(low - 0.01) - 1, math.floor(high) + 3
    spare = max(end - start - (WINDOW - BRICK), 0)
    return start + spare // 2, end - (spare + 1) // 2


@inline
def _widened(low: int, high: int, solid_low: int, solid_high: int) -> tuple[int, int]:
    """A window's stretch with the voxels round the solids, where ways stop, if they fit."""
    start, end = min(low, solid_low - _BESIDE), max(high, solid_high + _BESIDE)
    return (start, end) if end - start <= WINDOW - BRICK else (low, high)


@inline
def _trace_back(brick: Index, eddies: EddyLayers, rates: Rates, places: np.ndarray) -> tuple[Index, Index]:
    """Turn shifts into the places that the voxels come from, and return the window around those."""
    noise, _, weights = eddies
    channel, (x, y, z) = noise.size // 4, brick
    low_x = low_y = low_z = splat(np.inf)
    high_x = high_y = high_z = splat(-np.inf)
    push_a, push_b = splat(weights[0] * rates.eddy_push), splat(weights[1] * rates.eddy_push)
    still, per_speed = splat(rates.eddies_in_still_gas), splat(rates.eddies_per_speed)
    first, second = noise_corner(eddies, 0, brick), noise_corner(eddies, 1, brick)
    for i in range(BRICK):
        for j in range(BRICK):
            at, a, b = (i * BRICK + j) * WIDTH, noise_column(noise, first, i, j), noise_column(noise, second, i, j)
            u, v, w = load(places, at), load(places, at + BRICK_VOXELS), load(places, at + 2 * BRICK_VOXELS)
            share = minimum((absolute(u) + absolute(v) + absolute(w)) * per_speed + still, 1)
            gain_a, gain_b = share * push_a, share * push_b
            from_x = (x + i) - u + load_bytes(noise, a) * gain_a + load_bytes(noise, b) * gain_b
            from_y = (y + j) - v + load_bytes(noise, a + channel) * gain_a + load_bytes(noise, b + channel) * gain_b
            from_z = (
                iota(z) - w + load_bytes(noise, a + 2 * channel) * gain_a + load_bytes(noise, b + 2 * channel) * gain_b
            )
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
    return (x0, y0, z0), (x1, y1, z1)


@inline
def _decay(brick: Index, places: np.ndarray, inward: np.ndarray, rates: Rates, out: np.ndarray, start: int) -> None:
    """It goes faster toward the edge, so that tongues end there by themselves and are not cut off."""
    inward_z = load(inward, 2 * inward.shape[1] + brick[2])
    keep, loss, per_climb = splat(rates.keep), splat(rates.loss), splat(rates.loss_per_climb)
    gentle, steep = splat(rates.edge_loss), splat(rates.edge_cut)
    for i in range(BRICK):
        inward_xz = inward_z * broadcast(inward, brick[0] + i)
        for j in range(BRICK):
            at, outside = (i * BRICK + j) * WIDTH, 1 - inward_xz * broadcast(inward, inward.shape[1] + brick[1] + j)
            outside *= outside
            value, lost = minimum(load(out, start + at), RICHEST), loss + load(places, at + _CLIMB) * per_climb
            if rates.haste:
                lost += (lost + value * (1 - keep)) * (load(places, at + _HASTE) * rates.haste - 1)
            lost += outside * (gentle + outside * outside * outside * steep)
            store(out, start + at, maximum(value * keep - lost, 0))


@inline
def _sample(
    places: np.ndarray, low: Index, high: Index, skips: bool, window: np.ndarray, out: np.ndarray, start: int
) -> None:
    """Places are held inside the window. If it `skips`, those on its rim give nothing."""
    first_x, first_y, first_z = splat(low[0] + 1), splat(low[1] + 1), splat(low[2] + 1)
    last_x, last_y, last_z = splat(high[0] - 2.001), splat(high[1] - 2.001), splat(high[2] - 2.001)
    for at in range(0, BRICK_VOXELS, WIDTH):
        x = minimum(maximum(load(places, at), first_x), last_x)
        y = minimum(maximum(load(places, at + BRICK_VOXELS), first_y), last_y)
        z = minimum(maximum(load(places, at + 2 * BRICK_VOXELS), first_z), last_z)
        if skips:
            depth = minimum(minimum(x - first_x, last_x - x), minimum(y - first_y, last_y - y))
            if not any_above(minimum(depth, last_z - z), 0):
                store(out, start + at, 0)
                continue
        else:
            store(places, at, x)
            store(places, at + BRICK_VOXELS, y)
            store(places, at + 2 * BRICK_VOXELS, z)
        store(out, start + at, sample_window(window, x - low[0], y - low[1], z - (low[2] & ~7)))


def new_scratch() -> tuple[np.ndarray, ...]:
    return aligned_empty((SCRATCH,)), aligned_empty((5, BRICK, BRICK, BRICK)), aligned_empty((WINDOW**3,))


@lean_kernel
def advect(
    part: int, parts: int, bricks: np.ndarray, field: Bricks, extents: np.ndarray, solids: Bricks,
    solid_extents: np.ndarray, flow: np.ndarray, splines: Splines, eddies: EddyLayers, inward: np.ndarray,
    rates: Rates, out: np.ndarray, scratch: np.ndarray, places: np.ndarray, window: np.ndarray,
) -> None:  # fmt: skip
    """Brick n of `bricks` goes to slot n + 1 of `out`.

    `inward` is (3, voxels): along each axis, 0 at the edge and 1 well inside.
    """
    wraps = rates.wraps
    for index in range(part * len(bricks) // parts, (part + 1) * len(bricks) // parts):
        x, y, z = BRICK * bricks[index, 0], BRICK * bricks[index, 1], BRICK * bricks[index, 2]
        brick, start = (x, y, z), (index + 1) * BRICK_VOXELS
        for channel in range(3):
            upsample(flow, channel, splines, x, y, z, scratch, places)
        low, high = _trace_back(brick, eddies, rates, places)
        way_low = min(low[0], x), min(low[1], y), min(low[2], z)
        way_high = max(high[0], x + BRICK), max(high[1], y + BRICK), max(high[2], z + BRICK)
        solid_low, solid_high = way_high, way_low
        if len(solids.pool) > 1:
            solid_low, solid_high = content_within(solids.table, solid_extents, way_low, way_high, wraps)
        is_hemmed = solid_low[0] < solid_high[0]
        near, far = (way_low, way_high) if is_hemmed else (low, high)
        near, far = content_within(field.table, extents, near, far, wraps)
        if near[0] >= far[0]:
            for at in range(start, start + BRICK_VOXELS, WIDTH):
                store(out, at, 0)
            continue
        if is_hemmed:
            x0, x1 = _widened(low[0], high[0], solid_low[0], solid_high[0])
            y0, y1 = _widened(low[1], high[1], solid_low[1], solid_high[1])
            z0, z1 = _widened(low[2], high[2], solid_low[2], solid_high[2])
            low, high = (x0, y0, z0), (x1, y1, z1)
        else:
            low = max(low[0], near[0] - 2), max(low[1], near[1] - 2), max(low[2], near[2] - 2)
            high = min(high[0], far[0] + 2), min(high[1], far[1] + 2), min(high[2], far[2] + 2)
        gather(field.table, field.pool, low, high, wraps, False, window)
        if is_hemmed:
            gather(solids.table, solids.pool, low, high, wraps, True, window)
        _sample(places, low, high, not is_hemmed, window, out, start)
        if is_hemmed:
            sample_again(field, solids, solid_low, solid_high, (window, low, high), brick, places, wraps, out, start)
        if rates.haste:
            upsample(flow, 3, splines, x, y, z, scratch, places)
        _decay(brick, places, inward, rates, out, start)
