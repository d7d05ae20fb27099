"""From the gas's cells to a brick's voxels, by a quadratic spline. Linear interpolation would crease the flame."""

from typing import NamedTuple

import numpy as np

from ..jit import inline
from ..lanes import WIDTH, broadcast, load, splat, store
from ..sparse import BRICK, Lattice
from .domain import GHOSTS, Domain

MOST_TAPS = BRICK + 3  # cells along an axis that one brick can touch
SCRATCH = (MOST_TAPS + BRICK) * MOST_TAPS * WIDTH  # floats


class Splines(NamedTuple):
    """Cells are counted with their ghosts. The first axis of the first two is x, y and z."""

    cells: np.ndarray  # (3, voxels): the first of the three cells that a voxel blends
    weights: np.ndarray  # (3, voxels, 3)
    columns: np.ndarray  # (bricks along z, MOST_TAPS, 8): the same along z, times voxels per cell, from a brick's first


def plan_splines(domain: Domain, lattice: Lattice) -> Splines:
    scale = domain.cell / lattice.voxel
    places = np.minimum((np.arange(BRICK * max(lattice.bricks)) + 0.5) / scale, np.array(domain.shape)[:, None] - 1e-3)
    t = places % 1
    weights = np.stack([0.5 * (1 - t) ** 2, 0.5 + t * (1 - t), 0.5 * t * t], -1).astype(np.float32)
    cells, voxels = places.astype(np.int64) + GHOSTS - 1, np.arange(places.shape[1])
    columns = np.zeros((len(voxels) // BRICK, MOST_TAPS, BRICK), np.float32)
    for tap in range(3):
        columns[voxels // BRICK, cells[2] - cells[2, voxels & ~7] + tap, voxels & 7] = weights[2, :, tap] * scale
    return Splines(cells, weights, columns)


@inline
def upsample(
    flow: np.ndarray, channel: int, splines: Splines, x: int, y: int, z: int, scratch: np.ndarray, out: np.ndarray
) -> None:
    """One channel for the brick that starts at voxel (x, y, z), in voxels, into `out[channel]`."""
    cells, weights, columns = splines
    first_x, first_y, first_z, blended = cells[0, x], cells[1, y], cells[2, z], MOST_TAPS * MOST_TAPS * WIDTH
    across, taps = cells[1, y + 7] + 3 - first_y, cells[2, z + 7] + 3 - first_z
    for i in range(cells[0, x + 7] + 3 - first_x):
        for j in range(across):
            at = ((channel * flow.shape[1] + first_x + i) * flow.shape[2] + first_y + j) * flow.shape[3] + first_z
            value = splat(0)
            for tap in range(taps):
                value += load(columns, z * MOST_TAPS + tap * WIDTH) * broadcast(flow, at + tap)
            store(scratch, j * WIDTH, value)
        for j in range(BRICK):
            at, weight = (cells[1, np.uint32(y + j)] - first_y) * WIDTH, (weights.shape[1] + y + j) * 3
            value = load(scratch, at) * broadcast(weights, weight)
            value += load(scratch, at + WIDTH) * broadcast(weights, weight + 1)
            value += load(scratch, at + 2 * WIDTH) * broadcast(weights, weight + 2)
            store(scratch, blended + (i * BRICK + j) * WIDTH, value)
    slab = BRICK * WIDTH
    for i in range(BRICK):
        at, weight = blended + (cells[0, np.uint32(x + i)] - first_x) * slab, (x + i) * 3
        first, second, third = (
            broadcast(weights, weight),
            broadcast(weights, weight + 1),
            broadcast(weights, weight + 2),
        )
        for row in range(0, slab, WIDTH):
            value = load(scratch, at + row) * first + load(scratch, at + slab + row) * second
            store(out, (channel * BRICK + i) * slab + row, value + load(scratch, at + 2 * slab + row) * third)
