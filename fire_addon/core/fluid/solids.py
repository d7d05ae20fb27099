"""Obstacles as fuel and soot see them: every voxel that a triangle touches, and all that it encloses.

No two free voxels on opposite sides of a sheet share even a corner, so nothing that moves between neighbours can
cross it. A mask is a sparse field of NaN in solid voxels: added to values, it spoils any sample that reads one.
"""

import math

import numpy as np

from ..jit import inline, kernel, subroutine
from ..maths import aligned_empty
from ..sparse import BRICK, Lattice, SparseField, voxel_of
from .meshes import crossings

_FULL = 1  # the slot that all wholly solid bricks share
_MOST_SWEEP_STEPS = 64


@kernel
def _touch(triangles: np.ndarray, table: np.ndarray, pool: np.ndarray) -> None:
    """Mark the voxels; or with an empty pool, their bricks. Voxel n reaches from n to n + 1 here."""
    at, normal = np.empty(3, np.int64), np.empty(3)
    for corners in triangles:
        p, q, r = corners[0], corners[1], corners[2]
        for c in range(3):
            a, b = (c + 1) % 3, (c + 2) % 3
            normal[c] = (q[a] - p[a]) * (r[b] - p[b]) - (q[b] - p[b]) * (r[a] - p[a])
        c = 0 if abs(normal[0]) > abs(normal[1]) else 1
        c = c if abs(normal[c]) > abs(normal[2]) else 2
        if normal[c] == 0:
            continue
        a, b = (c + 1) % 3, (c + 2) % 3
        slope_a, slope_b, side = -normal[a] / normal[c], -normal[b] / normal[c], np.sign(normal[c])
        reach, lowest, highest = 0.5 * (abs(slope_a) + abs(slope_b)), min(p[c], q[c], r[c]), max(p[c], q[c], r[c])
        for i in _span(min(p[a], q[a], r[a]), max(p[a], q[a], r[a]), table.shape[a]):
            for j in _span(min(p[b], q[b], r[b]), max(p[b], q[b], r[b]), table.shape[b]):
                is_over = True
                for edge in range(3):
                    start, end = corners[edge], corners[(edge + 1) % 3]
                    along_a, along_b = end[a] - start[a], end[b] - start[b]
                    inward = side * (along_a * (j + 0.5 - start[b]) - along_b * (i + 0.5 - start[a]))
                    is_over &= inward >= -0.5001 * (abs(along_a) + abs(along_b))
                if is_over:
                    level = p[c] + slope_a * (i + 0.5 - p[a]) + slope_b * (j + 0.5 - p[b])
                    for k in _span(max(level - reach, lowest), min(level + reach, highest), table.shape[c]):
                        at[a], at[b], at[c] = i, j, k
                        if len(pool):
                            pool[table[at[0] >> 3, at[1] >> 3, at[2] >> 3], at[0] & 7, at[1] & 7, at[2] & 7] = np.nan
                        else:
                            table[at[0] >> 3, at[1] >> 3, at[2] >> 3] = 1


@inline
def _span(low: float, high: float, bricks: int) -> range:
    end = float(bricks * BRICK)
    return range(int(min(max(low, 0.0), end)), int(min(max(high + 1, 0.0), end)))


@kernel
def _fill(found: np.ndarray, table: np.ndarray, pool: np.ndarray) -> None:
    """Between crossings, which are sorted by x, y and z. A brick inside that no triangle touches is wholly solid."""
    winding = 0.0
    for index in range(len(found) - 1):
        x, y = int(found[index, 0]), int(found[index, 1])
        winding += found[index, 3]
        if found[index + 1, 0] != x or found[index + 1, 1] != y:
            winding = 0.0
        elif winding > 0:
            for z in _span(found[index, 2] + 1, found[index + 1, 2], table.shape[2]):
                slot = table[x >> 3, y >> 3, z >> 3]
                if slot:
                    pool[slot, x & 7, y & 7, z & 7] = np.nan
                else:
                    table[x >> 3, y >> 3, z >> 3] = _FULL


def solid_mask(
    lattice: Lattice, triangles: np.ndarray, encloses: np.ndarray, earlier: np.ndarray | None = None
) -> SparseField:
    """With the triangles' `earlier` places, all that they have swept since is solid too."""
    now = lattice.places(triangles)
    shells = [now]
    if earlier is not None:
        way = lattice.places(earlier) - now
        moved = np.abs(way).max((1, 2))
        steps = min(math.ceil(moved.max(initial=0)), _MOST_SWEEP_STEPS)
        shells += [now[moved > 0] + way[moved > 0] * (step / steps) for step in range(1, steps + 1)]
    table = np.zeros(lattice.bricks, np.int32)
    for shell in shells:
        _touch(shell + 0.5, table, np.empty((0, BRICK, BRICK, BRICK), np.float32))
    count = int(np.count_nonzero(table))
    table[table > 0] = np.arange(count) + _FULL + 1
    pool = aligned_empty((count + _FULL + 1, BRICK, BRICK, BRICK))
    pool[:], pool[_FULL] = 0, np.nan
    for shell in shells:
        _touch(shell + 0.5, table, pool)
    found = crossings(now[encloses], 2, (BRICK * table.shape[0], BRICK * table.shape[1], BRICK * table.shape[2]))
    _fill(found[np.lexsort(found[:, 2::-1].T)], table, pool)
    return SparseField(lattice, table, pool)


@inline
def is_solid(table: np.ndarray, mask: np.ndarray, x: float, y: float, z: float, wraps: bool) -> bool:
    value = voxel_of(table, mask, math.floor(x + 0.5), math.floor(y + 0.5), math.floor(z + 0.5), wraps)
    return value != value


@subroutine
def free_share(
    table: np.ndarray, mask: np.ndarray, start: tuple[float, float, float], way: tuple[float, float, float], wraps: bool
) -> float:
    """How much of a straight way, in voxels, is free. It is walked from neighbour to neighbour."""
    steps = int(max(abs(way[0]), abs(way[1]), abs(way[2]))) + 1
    for step in range(1, steps + 1):
        share = step / steps
        if is_solid(
            table, mask, start[0] + share * way[0], start[1] + share * way[1], start[2] + share * way[2], wraps
        ):
            return (step - 1) / steps
    return 1.0
