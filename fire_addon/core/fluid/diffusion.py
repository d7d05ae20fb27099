"""Fuel spreads into the air round it. Threads burn out, tongues taper, and what is left is smooth, folded sheets."""

import math

import numpy as np

from ..cubic import WINDOW
from ..jit import inline, lean_kernel, subroutine
from ..lanes import WIDTH, broadcast, load, maximum, splat, store
from ..maths import aligned_empty
from ..sparse import BRICK, BRICK_VOXELS, Bricks, Index, SparseField, gather, holds_any
from ..threads import across_threads
from .occupancy import content_within, find_extents
from .tracers import arrays_of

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


@inline
def _four_sums(values: np.ndarray, at: int, apart: int, step: int, taps: np.ndarray, out: np.ndarray, to: int) -> None:
    """One sum alone would wait for each of its own additions."""
    a = b = c = d = splat(0)
    for tap in range(len(taps)):
        weight, first = broadcast(taps, tap), at + tap * step
        a, b = a + load(values, first) * weight, b + load(values, first + apart) * weight
        c, d = c + load(values, first + 2 * apart) * weight, d + load(values, first + 3 * apart) * weight
    for offset, result in enumerate((a, b, c, d)):
        store(out, to + offset * WIDTH, result)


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
        for j in range(0, side, 4):
            at = (i * WINDOW + min(j, side - 4)) * WINDOW + BRICK - reach
            _four_sums(window, at, WINDOW, 1, taps, columns, (i * side + min(j, side - 4)) * WIDTH)
        for at in range(i * side * WIDTH, (i * side + BRICK) * WIDTH, 4 * WIDTH):
            _four_sums(columns, at, WIDTH, WIDTH, taps, columns, at)
    for row in range(0, BRICK * BRICK, 4):
        _four_sums(columns, ((row >> 3) * side + (row & 7)) * WIDTH, WIDTH, side * WIDTH, taps, out, row * WIDTH)


@lean_kernel
def _diffuse(
    part: int, parts: int, bricks: np.ndarray, field: Bricks, extents: np.ndarray, solids: Bricks, wide: np.ndarray,
    narrow: np.ndarray, out: np.ndarray, window: np.ndarray, columns: np.ndarray, blurred: np.ndarray,
    beside: np.ndarray,
) -> None:  # fmt: skip
    """Beside a solid it reaches only to a voxel's neighbours, of which none lies across a wall."""
    for index in range(part * len(bricks) // parts, (part + 1) * len(bricks) // parts):
        x, y, z = BRICK * bricks[index, 0], BRICK * bricks[index, 1], BRICK * bricks[index, 2]
        reach, past = len(wide) // 2, len(wide) // 2 + BRICK
        near, far = content_within(
            field.table, extents, (x - reach, y - reach, z - reach), (x + past, y + past, z + past), False
        )
        if near[0] >= far[0]:
            for at in range(0, BRICK_VOXELS, WIDTH):
                store(out, (index + 1) * BRICK_VOXELS + at, 0)
            continue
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
        _diffuse, field.live(), arrays_of(field), find_extents(field.pool), arrays_of(solids), _taps(variance),
        _taps(min(variance, 0.5)), result.pool, parts_each=3, seconds=2e-6 * len(field.pool), scratch=_new_scratch,
    )  # fmt: skip
    return result
