"""Fuel spreads into the air round it. Threads burn out, tongues taper, and what is left is smooth, folded sheets."""

import math

import numpy as np

from ..cubic import WINDOW
from ..jit import lean_kernel, subroutine
from ..lanes import WIDTH, broadcast, load, maximum, splat, store
from ..maths import aligned_empty
from ..sparse import BRICK, BRICK_VOXELS, Index, SparseField, gather, holds_any
from ..threads import across_threads
from .tracers import arrays_of
from .transport import Bricks

_MOST_REACH = 4  # voxels
_TRACE = 1e-3  # Less is dropped, or the field would grow for ever.


def _taps(variance: float) -> np.ndarray:
    """Many small steps of diffusion in one."""
    count = math.ceil(2 * variance)
    taps, share = np.ones(1), 0.5 * variance / count
    for _ in range(count):
        taps = np.convolve(taps, [share, 1 - 2 * share, share])
    reach = min(count, math.ceil(2.5 * math.sqrt(variance)), _MOST_REACH)
    taps = taps[count - reach : count + reach + 1]
    return np.asarray(taps / taps.sum(), np.float32)


@subroutine
def _blur(
    field: Bricks, solids: Bricks, brick: Index, taps: np.ndarray, spoils: bool, window: np.ndarray,
    columns: np.ndarray, out: np.ndarray,
) -> None:  # fmt: skip
    """One brick. If it `spoils`, each voxel that reads a solid becomes NaN."""
    (x, y, z), reach = brick, len(taps) // 2
    low, high, side = (
        (x - reach, y - reach, z - BRICK),
        (x + BRICK + reach, y + BRICK + reach, z + BRICK + 1),
        BRICK + 2 * reach,
    )
    gather(field.table, field.pool, low, high, False, False, window)
    if spoils:
        gather(solids.table, solids.pool, low, high, False, True, window)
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
    for row in range(BRICK * BRICK):
        value, at = splat(0), ((row >> 3) * side + (row & 7)) * WIDTH
        for tap in range(len(taps)):
            value += load(columns, at + tap * side * WIDTH) * broadcast(taps, tap)
        store(out, row * WIDTH, value)


@lean_kernel
def _diffuse(
    part: int, parts: int, bricks: np.ndarray, field: Bricks, solids: Bricks, wide: np.ndarray, narrow: np.ndarray,
    out: np.ndarray, window: np.ndarray, columns: np.ndarray, blurred: np.ndarray, beside: np.ndarray,
) -> None:  # fmt: skip
    """Beside a solid it reaches only to a voxel's neighbours, of which none lies across a wall."""
    for index in range(part * len(bricks) // parts, (part + 1) * len(bricks) // parts):
        x, y, z = BRICK * bricks[index, 0], BRICK * bricks[index, 1], BRICK * bricks[index, 2]
        is_hemmed = len(wide) > len(narrow) and holds_any(
            solids.table, (x - 1, y - 1, z - 1), (x + 9, y + 9, z + 9), False
        )
        _blur(field, solids, (x, y, z), wide, is_hemmed, window, columns, blurred)
        if is_hemmed:
            _blur(field, solids, (x, y, z), narrow, False, window, columns, beside)
        mask = solids.table[x >> 3, y >> 3, z >> 3] * BRICK_VOXELS
        for at in range(0, BRICK_VOXELS, WIDTH):
            value = load(blurred, at)
            if is_hemmed:
                value = maximum(value, 0) + load(beside, at) * (1 - maximum(value * 0 + 1, 0))
            store(out, (index + 1) * BRICK_VOXELS + at, maximum(value + load(solids.pool, mask + at) - _TRACE, 0))


def _new_scratch() -> tuple[np.ndarray, ...]:
    sizes = WINDOW**3, (BRICK + 2 * _MOST_REACH) ** 2 * WIDTH, BRICK_VOXELS, BRICK_VOXELS
    return tuple(aligned_empty((size,)) for size in sizes)


def diffused(field: SparseField, solids: SparseField, variance: float) -> SparseField:
    """`variance` is in square voxels, along each axis. Solids take up what reaches them."""
    result = SparseField.allocate(field.lattice, field.table > 0)
    across_threads(
        _diffuse, field.live(), arrays_of(field), arrays_of(solids), _taps(variance), _taps(min(variance, 0.5)),
        result.pool, parts_each=4, scratch=_new_scratch,
    )  # fmt: skip
    return result
