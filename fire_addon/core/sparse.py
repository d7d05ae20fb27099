"""Fields that take memory only where they are not zero: a table of bricks, each of 8x8x8 voxels."""

import dataclasses
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .cubic import WINDOW
from .jit import inline, subroutine
from .lanes import WIDTH, load, prefetch, store
from .maths import Bounds, Vector, aligned_empty

BRICK = WIDTH  # voxels a side; a column along z is one vector
BRICK_VOXELS = BRICK**3
Index = tuple[int, int, int]


@dataclasses.dataclass(frozen=True)
class Lattice:
    """Where the voxels of a field lie. `corner` is the low corner of the first, in metres."""

    corner: Vector
    voxel: float
    bricks: Index
    wraps: bool = False  # along x

    def axes(self) -> list[np.ndarray]:
        """The voxels' centres along x, y and z."""
        return [
            start + (np.arange(count * BRICK) + 0.5) * self.voxel
            for start, count in zip(self.corner, self.bricks, strict=True)
        ]

    def places(self, points: np.ndarray) -> np.ndarray:
        """Points (..., 3) in metres, as voxels from the centre of the first."""
        return (points - np.asarray(self.corner)) / self.voxel - 0.5


class Bricks(NamedTuple):
    """A sparse field's arrays."""

    table: np.ndarray
    pool: np.ndarray


@dataclasses.dataclass(frozen=True)
class SparseField:
    """`table` (int32, one entry a brick) indexes `pool` (float32, (slots, 8, 8, 8)). Slot 0 is the empty brick."""

    lattice: Lattice
    table: np.ndarray
    pool: np.ndarray

    @classmethod
    def allocate(cls, lattice: Lattice, wanted: np.ndarray) -> "SparseField":
        """Slots for the bricks where `wanted` is true, in the order of `np.argwhere`. Their values are not set."""
        table, count = np.zeros(lattice.bricks, np.int32), int(np.count_nonzero(wanted))
        table[wanted] = np.arange(1, count + 1)
        pool = aligned_empty((count + 1, BRICK, BRICK, BRICK))
        pool[0] = 0
        return cls(lattice, table, pool)

    @classmethod
    def empty(cls, lattice: Lattice) -> "SparseField":
        return cls.allocate(lattice, np.zeros(lattice.bricks, bool))

    @classmethod
    def from_dense(cls, lattice: Lattice, values: np.ndarray) -> "SparseField":
        """`values` is (x, y, z), from the first voxel on."""
        bricks = _as_bricks(values, lattice.bricks)
        field = cls.allocate(lattice, wanted := np.asarray(bricks.any((3, 4, 5))))
        field.pool[1:] = bricks[wanted]
        return field

    @classmethod
    def from_function(
        cls, lattice: Lattice, bounds: Bounds, function: Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
    ) -> "SparseField":
        """`function(x, y, z)` gives the values on the grid of those axes. It is asked a slab of `bounds` at a time."""
        low, high = np.clip(
            lattice.places(np.array([bounds.low, bounds.high])) // BRICK + [[0], [1]], 0, lattice.bricks
        )
        (x0, y0, z0), (x1, y1, z1), (x, y, z) = low.astype(int), high.astype(int), lattice.axes()
        wanted, found = np.zeros(lattice.bricks, bool), []
        for slab in range(x0, x1) if y1 > y0 and z1 > z0 else ():
            values = function(x[slab * BRICK :][:BRICK], y[y0 * BRICK : y1 * BRICK], z[z0 * BRICK : z1 * BRICK])
            bricks = _as_bricks(values, (1, y1 - y0, z1 - z0))[0]
            wanted[slab, y0:y1, z0:z1] = used = bricks.any((2, 3, 4))
            found.append(bricks[used])
        field = cls.allocate(lattice, wanted)
        field.pool[1:] = np.concatenate([field.pool[:0], *found])
        return field

    def mixed(self, other: "SparseField", share: float) -> "SparseField":
        """`share` of the way to another field on the same lattice."""
        field = self.allocate(self.lattice, either := (self.table | other.table) > 0)
        own = self.pool[self.table[either]]
        field.pool[1:] = own + (other.pool[other.table[either]] - own) * np.float32(share)
        return field

    def live(self) -> np.ndarray:
        """The (count, 3) indices of the bricks that hold something."""
        return np.stack(np.unravel_index(np.flatnonzero(self.table != 0), self.table.shape), 1)

    def values(self) -> np.ndarray:
        """The (count, 8, 8, 8) voxels of those bricks."""
        return self.pool[self.table[self.table != 0]]

    def dense(self) -> np.ndarray:
        """Every voxel, as (x, y, z)."""
        return self.pool[self.table].transpose(0, 3, 1, 4, 2, 5).reshape([BRICK * count for count in self.table.shape])


def grown(mask: np.ndarray) -> np.ndarray:
    """True also in the 26 neighbours of what is true, reaching round each end."""
    for axis in range(3):
        mask = mask | np.roll(mask, 1, axis) | np.roll(mask, -1, axis)
    return mask


def _as_bricks(values: np.ndarray, bricks: Index) -> np.ndarray:
    whole = np.zeros([BRICK * count for count in bricks], np.float32)
    whole[: values.shape[0], : values.shape[1], : values.shape[2]] = values
    return whole.reshape(bricks[0], BRICK, bricks[1], BRICK, bricks[2], BRICK).transpose(0, 2, 4, 1, 3, 5)


@inline
def slot_of(table: np.ndarray, x: int, y: int, z: int, wraps: bool) -> int:
    """A brick's slot. Outside the table all is empty."""
    if wraps:
        x %= table.shape[0]
    if 0 <= x < table.shape[0] and 0 <= y < table.shape[1] and 0 <= z < table.shape[2]:
        return int(table[np.uint32(x), np.uint32(y), np.uint32(z)])
    return 0


@inline
def prefetch_slabs(table: np.ndarray, pool: np.ndarray, x: int, y: int, z: int, first: int, end: int) -> None:
    """Some of a brick's slabs along x, which will be read soon. The processor cannot guess where they lie."""
    start = slot_of(table, x, y, z, False) * BRICK_VOXELS
    for at in range(start + first * BRICK * BRICK, start + end * BRICK * BRICK, 2 * WIDTH):
        prefetch(pool, at)


@inline
def voxel_of(table: np.ndarray, pool: np.ndarray, x: int, y: int, z: int, wraps: bool) -> float:
    slot = np.uint32(slot_of(table, x >> 3, y >> 3, z >> 3, wraps))
    return float(pool[slot, np.uint32(x & 7), np.uint32(y & 7), np.uint32(z & 7)])


@subroutine
def holds_any(table: np.ndarray, low: Index, high: Index, wraps: bool) -> bool:
    """Whether a brick is live among the voxels from `low` up to, but without, `high`."""
    for x in range(low[0] >> 3, (high[0] + 7) >> 3):
        for y in range(max(low[1] >> 3, 0), min((high[1] + 7) >> 3, table.shape[1])):
            for z in range(max(low[2] >> 3, 0), min((high[2] + 7) >> 3, table.shape[2])):
                if slot_of(table, x, y, z, wraps):
                    return True
    return False


@subroutine
def gather(
    table: np.ndarray, pool: np.ndarray, low: Index, high: Index, wraps: bool, adds: bool, window: np.ndarray
) -> None:
    """Copy, or add, the voxels from `low` up to `high` into a dense window. Along z it starts with a brick."""
    for x in range(low[0] >> 3, (high[0] + 7) >> 3):
        x0, x1 = max(low[0], x * BRICK), min(high[0], (x + 1) * BRICK)
        for y in range(low[1] >> 3, (high[1] + 7) >> 3):
            y0, y1 = max(low[1], y * BRICK), min(high[1], (y + 1) * BRICK)
            for z in range(low[2] >> 3, (high[2] + 7) >> 3):
                start = slot_of(table, x, y, z, wraps) * BRICK_VOXELS
                source = start + ((x0 & 7) * BRICK + (y0 & 7)) * BRICK
                target = ((x0 - low[0]) * WINDOW + y0 - low[1]) * WINDOW + z * BRICK - (low[2] & ~7)
                for _ in range(0 if adds and not start else x1 - x0):
                    for j in range(BRICK):  # A fixed count unrolls.
                        if j < y1 - y0:
                            value, at = load(pool, source + j * BRICK), target + j * WINDOW
                            store(window, at, value + load(window, at) if adds else value)
                    source, target = source + BRICK * BRICK, target + WINDOW * WINDOW
