"""Boxes of cells on one lattice, which follow whatever needs simulating. What lies far apart gets a box of its own."""

import dataclasses
import math
from collections.abc import Iterator, Sequence
from types import EllipsisType

import numpy as np

BLOCK = 4  # cells. With an even refine, a box that starts on a block also starts on a brick.
_HEIGHT_STEP = 8  # cells: the gas is stored in vectors along z
_MOST_WASTE = 1.3
Index = tuple[int, int, int]  # That of `sparse` would load numba, which Blender must not.


def _index(values: np.ndarray) -> Index:
    x, y, z = np.asarray(values, np.int64).tolist()
    return x, y, z


@dataclasses.dataclass(frozen=True, order=True)
class Box:
    """The cells from `low` up to, but without, `high`."""

    low: Index
    high: Index

    @classmethod
    def of(cls, low: np.ndarray, high: np.ndarray) -> "Box":
        return cls(_index(low), _index(high))

    @property
    def shape(self) -> Index:
        (x0, y0, z0), (x1, y1, z1) = self.low, self.high
        return x1 - x0, y1 - y0, z1 - z0

    @property
    def cells(self) -> int:
        return math.prod(self.shape)

    def overlap(self, other: "Box") -> "Box | None":
        """Without numpy, since every pair of boxes is asked."""
        (x0, y0, z0), (x1, y1, z1), (a0, b0, c0), (a1, b1, c1) = self.low, self.high, other.low, other.high
        if x0 >= a1 or a0 >= x1 or y0 >= b1 or b0 >= y1 or z0 >= c1 or c0 >= z1:
            return None
        return Box((max(x0, a0), max(y0, b0), max(z0, c0)), (min(x1, a1), min(y1, b1), min(z1, c1)))

    def holds(self, cells: np.ndarray) -> np.ndarray:
        """For each of (count, 3)."""
        x, y, z = (
            (along >= low) & (along < high) for along, low, high in zip(cells.T, self.low, self.high, strict=True)
        )
        return np.asarray(x & y & z)

    def within(self, other: "Box") -> tuple[EllipsisType, slice, slice, slice]:
        """Where it lies in an array whose last axes are the other's cells."""
        x, y, z = map(slice, np.subtract(self.low, other.low), np.subtract(self.high, other.low))
        return ..., x, y, z

    def coarser(self, factor: int) -> "Box":
        (x0, y0, z0), (x1, y1, z1) = self.low, self.high
        return Box((x0 // factor, y0 // factor, z0 // factor), (-(-x1 // factor), -(-y1 // factor), -(-z1 // factor)))


@dataclasses.dataclass(frozen=True)
class Margins:
    """The blocks of air that a box keeps round what it holds."""

    side: int
    below: int
    above: int
    has_ground: bool = False  # at a height of 0, where a box ends

    def around(self, blocks: np.ndarray, slack: int = 0) -> Box:
        low = BLOCK * (blocks.min(0) - (self.side + slack, self.side + slack, self.below))
        high = BLOCK * (blocks.max(0) + 1 + (self.side + slack, self.side + slack, self.above + slack))
        if self.has_ground and low[2] <= BLOCK:
            low[2], high[2] = 0, max(high[2], BLOCK)
        high[2] += (low[2] - high[2]) % _HEIGHT_STEP
        return Box.of(low, high)

    @property
    def gaps(self) -> Index:
        """The empty blocks between two groups whose boxes, with slack, cannot meet."""
        return 2 * self.side + 2, 2 * self.side + 2, self.below + self.above + 3


def blocks_of(cells: np.ndarray) -> np.ndarray:
    """The distinct blocks that these (count, 3) places, in cells, lie in."""
    blocks = np.floor(cells / BLOCK).astype(np.int64)
    if not len(blocks):
        return blocks
    return blocks[np.unique((blocks - blocks.min(0)) @ (1 << 42, 1 << 21, 1), return_index=True)[1]]


def groups(blocks: np.ndarray, gaps: Index) -> Iterator[np.ndarray]:
    """Cut (count, 3) blocks apart wherever an empty slab of that thickness runs between them."""
    pending = [blocks] if len(blocks) else []
    while pending:
        group = pending.pop()
        for axis, gap in enumerate(gaps):
            used = np.unique(group[:, axis])
            if len(cuts := used[1:][np.diff(used) > gap]):
                sides = np.searchsorted(cuts, group[:, axis], "right")
                pending += [group[sides == side] for side in range(len(cuts) + 1)]
                break
        else:
            yield group


def refit(boxes: Sequence[Box], blocks: np.ndarray, margins: Margins) -> list[Box]:
    """Boxes that hold the blocks and do not overlap. One of `boxes` stays while it serves, since a move costs time."""
    found = list(groups(blocks, margins.gaps))
    fitted = [margins.around(group, slack=1) for group in found]
    for index, group in enumerate(found):
        needed = margins.around(group)
        for box in boxes:
            if box.overlap(needed) == needed and box.cells <= _MOST_WASTE * fitted[index].cells:
                if not any(box.overlap(other) for other in fitted[:index] + fitted[index + 1 :]):
                    fitted[index] = box
                break
    return sorted(fitted)
