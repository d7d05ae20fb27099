"""Fuel spreads into the air round it. Threads burn out, tongues taper, and what is left is smooth, folded sheets."""

import math

import numpy as np

from ..jit import inline, lean_kernel, subroutine
from ..lanes import WIDTH, broadcast, load, maximum, sliding, splat, store
from ..maths import aligned_empty
from ..sparse import BRICK, BRICK_VOXELS, Bricks, Index, SparseField, holds_any, prefetch_slabs, slot_of
from ..threads import across_threads
from .occupancy import content_within, find_extents, without_empty
from .tracers import arrays_of

_MOST_REACH = 4  # voxels
_SIDE = BRICK + 2 * _MOST_REACH
_UP_1, _UP_2, _UP_3, _BY_4, _DOWN_3, _DOWN_2, _DOWN_1 = map(sliding, range(1, WIDTH))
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
def _four_sums(values: np.ndarray, at: int, step: int, taps: np.ndarray, out: np.ndarray, to: int) -> None:
    """One sum alone would wait for each of its own additions."""
    a = b = c = d = splat(0)
    for tap in range(len(taps)):
        weight, first = broadcast(taps, tap), at + tap * step
        a, b = a + load(values, first) * weight, b + load(values, first + WIDTH) * weight
        c, d = c + load(values, first + 2 * WIDTH) * weight, d + load(values, first + 3 * WIDTH) * weight
    for offset, result in enumerate((a, b, c, d)):
        store(out, to + offset * WIDTH, result)


@subroutine
def _blur_along_z(field: Bricks, brick: Index, taps: np.ndarray, adds: bool, columns: np.ndarray) -> None:
    """The columns of a brick and those within reach of it, each as one vector."""
    (x, y, z), reach = brick, len(taps) // 2
    for a in range(-1, 2):
        for b in range(-1, 2):
            below = slot_of(field.table, x + a, y + b, z - 1, False) * BRICK_VOXELS
            level = slot_of(field.table, x + a, y + b, z, False) * BRICK_VOXELS
            above = slot_of(field.table, x + a, y + b, z + 1, False) * BRICK_VOXELS
            for i in range(max(a * BRICK, -reach), min((a + 1) * BRICK, BRICK + reach)):
                for j in range(max(b * BRICK, -reach), min((b + 1) * BRICK, BRICK + reach)):
                    at, to = ((i & 7) * BRICK + (j & 7)) * WIDTH, ((i + reach) * _SIDE + j + reach) * WIDTH
                    low, own, high = (
                        load(field.pool, below + at),
                        load(field.pool, level + at),
                        load(field.pool, above + at),
                    )
                    value = own * broadcast(taps, reach) + (_DOWN_1(low, own) + _UP_1(own, high)) * broadcast(
                        taps, reach + 1
                    )
                    if reach > 1:
                        value += (_DOWN_2(low, own) + _UP_2(own, high)) * broadcast(taps, reach + 2)
                    if reach > 2:
                        value += (_DOWN_3(low, own) + _UP_3(own, high)) * broadcast(taps, reach + 3)
                    if reach > 3:
                        value += (_BY_4(low, own) + _BY_4(own, high)) * broadcast(taps, reach + 4)
                    store(columns, to, value + load(columns, to) if adds else value)


@subroutine
def _blur(
    field: Bricks, solids: Bricks, brick: Index, taps: np.ndarray, spoils: bool, columns: np.ndarray, out: np.ndarray
) -> None:
    """One brick. If it `spoils`, each voxel that reads a solid becomes NaN."""
    _blur_along_z(field, brick, taps, False, columns)
    if spoils:
        _blur_along_z(solids, brick, taps, True, columns)
    for i in range(BRICK + len(taps) - 1):
        for at in i * _SIDE * WIDTH, (i * _SIDE + 4) * WIDTH:
            _four_sums(columns, at, WIDTH, taps, columns, at)
    for row in range(0, BRICK * BRICK, 4):
        _four_sums(columns, ((row >> 3) * _SIDE + (row & 7)) * WIDTH, _SIDE * WIDTH, taps, out, row * WIDTH)


@inline
def _reaches_any(table: np.ndarray, extents: np.ndarray, brick: Index, reach: int) -> bool:
    (x, y, z), past = brick, BRICK + reach
    if extents[table[x >> 3, y >> 3, z >> 3], 1, 0]:
        return True
    near, far = content_within(table, extents, (x - reach, y - reach, z - reach), (x + past, y + past, z + past), False)
    return near[0] < far[0]


@lean_kernel
def _diffuse(
    part: int, parts: int, bricks: np.ndarray, field: Bricks, extents: np.ndarray, solids: Bricks, wide: np.ndarray,
    narrow: np.ndarray, out: np.ndarray, columns: np.ndarray, blurred: np.ndarray, beside: np.ndarray,
) -> None:  # fmt: skip
    """Beside a solid it reaches only to a voxel's neighbours, of which none lies across a wall."""
    for index in range(part * len(bricks) // parts, (part + 1) * len(bricks) // parts):
        x, y, z = BRICK * bricks[index, 0], BRICK * bricks[index, 1], BRICK * bricks[index, 2]
        if not _reaches_any(field.table, extents, (x, y, z), len(wide) // 2):
            for at in range(0, BRICK_VOXELS, WIDTH):
                store(out, (index + 1) * BRICK_VOXELS + at, 0)
            continue
        i, j, k = x >> 3, (y >> 3) + 1, (z >> 3) + 2  # where the next brick's neighbours are new
        prefetch_slabs(field.table, field.pool, i - 1, j, k, BRICK - 2, BRICK)
        prefetch_slabs(field.table, field.pool, i, j, k, 0, BRICK)
        prefetch_slabs(field.table, field.pool, i + 1, j, k, 0, 2)
        is_hemmed = len(wide) > len(narrow) and holds_any(
            solids.table, (x - 1, y - 1, z - 1), (x + 9, y + 9, z + 9), False
        )
        _blur(field, solids, (x >> 3, y >> 3, z >> 3), wide, is_hemmed, columns, blurred)
        if is_hemmed:
            _blur(field, solids, (x >> 3, y >> 3, z >> 3), narrow, False, columns, beside)
        mask = solids.table[x >> 3, y >> 3, z >> 3] * BRICK_VOXELS
        for at in range(0, BRICK_VOXELS, WIDTH):
            value = load(blurred, at)
            if is_hemmed:
                value = maximum(value, 0) + load(beside, at) * (1 - maximum(value * 0 + 1, 0))
            store(out, (index + 1) * BRICK_VOXELS + at, maximum(value + load(solids.pool, mask + at) - _TRACE, 0))


def _new_scratch() -> tuple[np.ndarray, ...]:
    sizes = _SIDE**2 * WIDTH, BRICK_VOXELS, BRICK_VOXELS
    return tuple(aligned_empty((size,)) for size in sizes)


def diffused(field: SparseField, solids: SparseField, variance: float) -> SparseField:
    """`variance` is in square voxels, along each axis. Solids take up what reaches them."""
    result = SparseField.allocate(field.lattice, field.table > 0)
    extents = find_extents(field.pool)
    given = Bricks(without_empty(field.table.copy(), extents), field.pool)
    across_threads(
        _diffuse, field.live(), given, extents, arrays_of(solids), _taps(variance),
        _taps(min(variance, 0.5)), result.pool, parts_each=3, seconds=2e-6 * len(field.pool), scratch=_new_scratch,
    )  # fmt: skip
    return result
