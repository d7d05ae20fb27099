"""Fuel spreads into the air round it. Threads burn out, tongues taper, and what is left is smooth, folded sheets."""

import math

import numpy as np

from ..cubic import WINDOW
from ..jit import lean_kernel
from ..lanes import WIDTH, broadcast, load, maximum, splat, store
from ..maths import aligned_empty
from ..sparse import BRICK, BRICK_VOXELS, SparseField, gather, holds_any
from ..threads import across_threads
from .tracers import arrays_of
from .transport import Bricks

_MOST_REACH = 4  # voxels
_TRACE = 1e-3  # Less is dropped, or the field would grow for ever.


def _taps(variance: float) -> np.ndarray:
    """Many small steps of diffusion in one."""
    count = math.ceil(3 * variance)
    taps, share = np.ones(1), 0.5 * variance / count
    for _ in range(count):
        taps = np.convolve(taps, [share, 1 - 2 * share, share])
    reach = min(count, math.ceil(2.5 * math.sqrt(variance)), _MOST_REACH)
    taps = taps[count - reach : count + reach + 1]
    return np.asarray(taps / taps.sum(), np.float32)


@lean_kernel
def _diffuse(
    part: int, parts: int, bricks: np.ndarray, field: Bricks, solids: Bricks, wide: np.ndarray, narrow: np.ndarray,
    out: np.ndarray, window: np.ndarray, columns: np.ndarray,
) -> None:  # fmt: skip
    for index in range(part * len(bricks) // parts, (part + 1) * len(bricks) // parts):
        x, y, z, taps = BRICK * bricks[index, 0], BRICK * bricks[index, 1], BRICK * bricks[index, 2], wide
        reach = len(wide) // 2
        if reach > 1 and holds_any(solids.table, (x - reach, y - reach, z - reach), (x + BRICK + reach, y + BRICK + reach, z + BRICK + reach), False):
            reach, taps = 1, narrow  # No two neighbours lie on opposite sides of a wall.
        side = BRICK + 2 * reach
        gather(field.table, field.pool, (x - reach, y - reach, z - BRICK), (x + BRICK + reach, y + BRICK + reach, z + BRICK + 1), False, False, window)
        for i in range(side):
            for j in range(side):
                value, at = splat(0), (i * WINDOW + j) * WINDOW + BRICK - reach
                for tap in range(len(taps)):
                    value += load(window, at + tap) * broadcast(taps, tap)
                store(columns, (i * side + j) * WIDTH, value)
            for j in range(BRICK):
                value, at = splat(0), (i * side + j) * WIDTH
                for tap in range(len(taps)):
                    value += load(columns, at + tap * WIDTH) * broadcast(taps, tap)
                store(columns, at, value)
        mask = solids.table[x >> 3, y >> 3, z >> 3] * BRICK_VOXELS
        for row in range(BRICK * BRICK):
            value, at = load(solids.pool, mask + row * WIDTH) - _TRACE, ((row >> 3) * side + (row & 7)) * WIDTH
            for tap in range(len(taps)):
                value += load(columns, at + tap * side * WIDTH) * broadcast(taps, tap)
            store(out, (index + 1) * BRICK_VOXELS + row * WIDTH, maximum(value, 0))  # which drops a solid's NaN


def _new_scratch() -> tuple[np.ndarray, ...]:
    return aligned_empty((WINDOW**3,)), aligned_empty(((BRICK + 2 * _MOST_REACH) ** 2 * WIDTH,))


def diffused(field: SparseField, solids: SparseField, variance: float) -> SparseField:
    """`variance` is in square voxels, along each axis. Solids take up what reaches them."""
    result = SparseField.allocate(field.lattice, field.table > 0)
    across_threads(
        _diffuse, field.live(), arrays_of(field), arrays_of(solids), _taps(variance), _taps(min(variance, 0.33)),
        result.pool, parts_each=4, scratch=_new_scratch,
    )  # fmt: skip
    return result
