"""Where a sparse field holds something, to the voxel, and where it will after a step. Empty space costs nothing."""

import math

import numpy as np

from ..jit import kernel, subroutine
from ..lanes import WIDTH, largest, load, maximum, minimum, smallest, splat, store
from ..slabwise import share_of
from ..sparse import BRICK, BRICK_VOXELS, Index, slot_of
from ..threads import across_threads


@kernel
def _find_extents(part: int, parts: int, pool: np.ndarray, extents: np.ndarray) -> None:
    peaks, along_y = np.empty((3, BRICK), np.float32), np.empty((BRICK, WIDTH), np.float32)
    for slot in share_of(part, parts, 1, len(pool)):
        whole, along_y[:] = splat(0), 0
        for i in range(BRICK):
            slab = splat(0)
            for j in range(BRICK):
                row = minimum(load(pool, slot * BRICK_VOXELS + (i * BRICK + j) * WIDTH), 1)
                slab = maximum(row, slab)
                store(along_y, j * WIDTH, maximum(row, load(along_y, j * WIDTH)))
            whole, peaks[0, i] = maximum(slab, whole), largest(slab)
        if largest(whole) > 0:
            store(peaks, 2 * BRICK, whole)
            extents[slot, 0, 0] = extents[slot, 0, 1] = extents[slot, 0, 2] = BRICK
            for at in range(BRICK):
                peaks[1, at] = largest(load(along_y, at * WIDTH))
                for axis in range(3):
                    if peaks[axis, at] > 0:
                        extents[slot, 0, axis], extents[slot, 1, axis] = min(extents[slot, 0, axis], at), at + 1


def find_extents(pool: np.ndarray) -> np.ndarray:
    """As (slots, 2, 3): along each axis, the first voxel that is above zero or NaN, and the one after the last."""
    extents = np.zeros((len(pool), 2, 3), np.int8)
    across_threads(_find_extents, pool, extents, seconds=2e-7 * len(pool))
    return extents


def without_empty(table: np.ndarray, extents: np.ndarray) -> np.ndarray:
    """Take the bricks that hold nothing out of the table, in place."""
    live = np.flatnonzero(table != 0)
    table.flat[live[extents[table.flat[live], 1, 0] == 0]] = 0
    return table


@subroutine
def content_within(table: np.ndarray, extents: np.ndarray, low: Index, high: Index, wraps: bool) -> tuple[Index, Index]:
    """The box around what the voxels from `low` up to `high` hold. If nothing, its low end is not below its high."""
    (x0, y0, z0), (x1, y1, z1) = high, low
    for x in range(low[0] >> 3, (high[0] + 7) >> 3):
        for y in range(max(low[1] >> 3, 0), min((high[1] + 7) >> 3, table.shape[1])):
            for z in range(max(low[2] >> 3, 0), min((high[2] + 7) >> 3, table.shape[2])):
                slot = np.uint32(slot_of(table, x, y, z, wraps))
                if slot:
                    a0, a1 = max(x * BRICK + extents[slot, 0, 0], low[0]), min(x * BRICK + extents[slot, 1, 0], high[0])
                    b0, b1 = max(y * BRICK + extents[slot, 0, 1], low[1]), min(y * BRICK + extents[slot, 1, 1], high[1])
                    c0, c1 = max(z * BRICK + extents[slot, 0, 2], low[2]), min(z * BRICK + extents[slot, 1, 2], high[2])
                    if a0 < a1 and b0 < b1 and c0 < c1:
                        x0, y0, z0 = min(x0, a0), min(y0, b0), min(z0, c0)
                        x1, y1, z1 = max(x1, a1), max(y1, b1), max(z1, c1)
    return (x0, y0, z0), (x1, y1, z1)


@kernel
def _find_bricks(
    part: int, parts: int, flow: np.ndarray, cells: np.ndarray, scale: float, margin: float, table: np.ndarray,
    tops: np.ndarray, extents: np.ndarray, wraps: bool, wanted: np.ndarray,
) -> None:  # fmt: skip
    box = np.empty((2, 3), np.int64)
    _, slabs, rows, height = flow.shape
    least, most = np.empty((3, height), np.float32), np.empty((3, height), np.float32)
    for x in share_of(part, parts, 0, table.shape[0]):
        for y in range(table.shape[1]):
            for c, start in enumerate((x * BRICK, y * BRICK, 0)):
                lowest, highest = splat(np.inf), splat(-np.inf)
                for at in range(0, height, WIDTH):
                    low, high = splat(np.inf), splat(-np.inf)
                    for i in range(cells[0, x * BRICK] + 1, cells[0, x * BRICK + 7] + 2):
                        for j in range(cells[1, y * BRICK] + 1, cells[1, y * BRICK + 7] + 2):
                            shift = load(flow, ((c * slabs + i) * rows + j) * height + at)
                            low, high = minimum(shift, low), maximum(shift, high)
                    low, high = low * scale - margin, high * scale + margin
                    lowest, highest = minimum(low, lowest), maximum(high, highest)
                    store(least, c * height + at, low)
                    store(most, c * height + at, high)
                box[0, c], box[1, c] = start - math.ceil(largest(highest)), start + BRICK - math.floor(smallest(lowest))
            top = 0  # No brick above this can be reached from any column that this one draws on.
            for i in range(box[0, 0] >> 3, (box[1, 0] + 7) >> 3):
                for j in range(max(box[0, 1] >> 3, 0), min((box[1, 1] + 7) >> 3, table.shape[1])):
                    if (wraps or 0 <= i < len(tops)) and tops[i % len(tops), j]:
                        top = max(top, tops[i % len(tops), j] + max(-box[0, 2], 0))
            for z in range(min((top + 7) >> 3, table.shape[2])):
                if wanted[x, y, z]:
                    continue
                for c, start in enumerate((x * BRICK, y * BRICK, z * BRICK)):
                    back, on = np.float32(-np.inf), np.float32(np.inf)
                    for k in range(cells[2, z * BRICK] + 1, cells[2, z * BRICK + 7] + 2):
                        back, on = max(back, most[c, np.uint32(k)]), min(on, least[c, np.uint32(k)])
                    box[0, c], box[1, c] = start - math.ceil(back), start + BRICK - math.floor(on)
                near, far = (box[0, 0], box[0, 1], box[0, 2]), (box[1, 0], box[1, 1], max(box[1, 2], 1))
                near, far = content_within(table, extents, near, far, wraps)
                wanted[x, y, z] = near[0] < far[0]


def find_bricks(
    flow: np.ndarray, cells: np.ndarray, scale: float, margin: float, table: np.ndarray, extents: np.ndarray,
    wraps: bool, wanted: np.ndarray,
) -> None:  # fmt: skip
    """Add to `wanted` the bricks whose gas may bring something, going by the flow in their cells.

    `cells` is that of `Splines`, `scale` is voxels per cell, and `margin` the voxels by which eddies may add to it.
    """
    is_live = table[..., ::-1] != 0
    tops = BRICK * (table.shape[2] - is_live.argmax(2)) * is_live.any(2)
    across_threads(
        _find_bricks, flow, cells, scale, margin, table, tops, extents, wraps, wanted,
        parts_each=2, seconds=7e-8 * table.size,
    )  # fmt: skip
