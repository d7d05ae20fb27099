"""Billows finer than the gas's cells. Points ride on the gas, and the smoke round each swells into a ball.

A ball takes the value at its centre, so it never holds more than was there, and smoke keeps its finite life.
"""

import math

import numpy as np

from ..jit import inline, kernel
from ..sparse import BRICK, Bricks, Lattice, SparseField, voxel_of
from .domain import GHOSTS, Clock, Domain
from .physics import Budding

_RADIUS, _AGE = 3, 4  # a bud's columns, after its place in voxels. Its age ends at 1
_BURIED = 0.6  # None is born where this share of its value lies all round it.
_FAINTEST = 0.15  # of `Budding.dense`
_SHARE = 0.95  # of the value at its centre
_EDGE = 0.35  # cells over which that falls to nothing
_MOST_BIRTHS = 300_000  # in a step, in the whole domain
_SWELLING = 0.6  # The radius grows as this power of the age: fast at first.


@inline
def _shift(flow: np.ndarray, axis: int, x: float, y: float, z: float) -> float:
    """Linear between the cells' centres. The place is in cells, with their ghosts."""
    x, y = min(max(x, 0.0), flow.shape[1] - 1.001), min(max(y, 0.0), flow.shape[2] - 1.001)
    z, total = min(max(z, 0.0), flow.shape[3] - 1.001), 0.0
    for corner in range(8):
        i, j, k = int(x) + (corner >> 2), int(y) + (corner >> 1 & 1), int(z) + (corner & 1)
        total += flow[axis, i, j, k] * (1 - abs(x - i)) * (1 - abs(y - j)) * (1 - abs(z - k))
    return total


@inline
def _value(field: Bricks, x: float, y: float, z: float, wraps: bool) -> float:
    return voxel_of(field.table, field.pool, math.floor(x + 0.5), math.floor(y + 0.5), math.floor(z + 0.5), wraps)


@kernel
def _values(balls: np.ndarray, field: Bricks, wraps: bool) -> np.ndarray:
    values = np.empty(len(balls))
    for index in range(len(balls)):
        values[index] = _value(field, balls[index, 0], balls[index, 1], balls[index, 2], wraps)
    return values


@kernel
def _born(
    seeds: np.ndarray, shift: np.ndarray, size: np.ndarray, field: Bricks, least: float, wraps: bool
) -> np.ndarray:
    """Those of the seeds that the shift brings just under the smoke's surface."""
    born, count = np.empty_like(seeds), 0
    for seed in seeds:
        x, y, z = seed[0] + shift[0], seed[1] + shift[1], seed[2] + shift[2]
        x, y, z = (
            x - size[0] * (x > size[0]) - 0.5,
            y - size[1] * (y > size[1]) - 0.5,
            z - size[2] * (z > size[2]) - 0.5,
        )
        value = _value(field, x, y, z, wraps)
        for side in range(6 * (value > least)):
            axis, way = side >> 1, seed[_RADIUS] if side & 1 else -seed[_RADIUS]
            if (
                _value(field, x + way * (axis == 0), y + way * (axis == 1), z + way * (axis == 2), wraps)
                < _BURIED * value
            ):
                born[count, 0], born[count, 1], born[count, 2] = x, y, z
                born[count, _RADIUS], born[count, _AGE] = seed[_RADIUS], 0
                count += 1
                break
    return born[:count]


@kernel
def _carry(buds: np.ndarray, flow: np.ndarray, scale: float) -> None:
    for bud in buds:
        first = GHOSTS - 0.5 + 0.5 / scale
        x, y, z = first + bud[0] / scale, first + bud[1] / scale, first + bud[2] / scale
        # The flow says how far the gas has come, so it is read where the bud will be.
        x, y, z = x + _shift(flow, 0, x, y, z), y + _shift(flow, 1, x, y, z), z + _shift(flow, 2, x, y, z)
        for axis in range(3):
            bud[axis] += _shift(flow, axis, x, y, z) * scale


class Buds:
    """Balls are rows for `sources.splat_balls`."""

    def __init__(self, model: Budding, domain: Domain, lattice: Lattice, clock: Clock) -> None:
        self._model, self._clock, self._lattice, self._scale = model, clock, lattice, domain.cell / lattice.voxel
        self._buds, self._size = np.zeros((0, 5)), domain.bounds.size / lattice.voxel
        volume = 4 / 3 * math.pi * np.mean(self._radii(np.linspace(0, 1, 200)) ** 3)
        births = round(model.crowding * self._size.prod() / volume * clock.step_seconds / model.life)
        seeds = np.random.default_rng([model.seed, 3]).random((min(births, _MOST_BIRTHS), 5))
        seeds[:, :3], seeds[:, _RADIUS] = seeds[:, :3] * self._size, self._radii(seeds[:, _RADIUS])
        self._seeds = seeds[np.lexsort((seeds[:, :3] // BRICK).T[::-1])]  # in the order of the bricks, for the cache

    def _radii(self, chances: np.ndarray) -> np.ndarray:
        """In voxels. Each octave of sizes covers as much of the surface as the next."""
        small, large = self._model.smallest**-2, self._model.largest**-2
        return np.asarray((small + (large - small) * chances) ** -0.5 / self._lattice.voxel)

    def moved(self, step: int, before: SparseField, flow: np.ndarray) -> np.ndarray:
        """Advance by a step from the field `before`. Gives the balls that may show, still empty."""
        model, lattice, field = self._model, self._lattice, Bricks(before.table, before.pool)
        shift = np.random.default_rng([model.seed, 5, int(self._clock.phase(step)) % (1 << 31)]).random(3) * self._size
        born = _born(self._seeds, shift, self._size, field, float(_FAINTEST * model.dense), lattice.wraps)
        self._buds = buds = np.concatenate([self._buds[self._buds[:, _AGE] < 1], born])
        fullness = np.minimum(_values(buds, field, lattice.wraps) / model.dense, 1)
        _carry(buds, flow, self._scale)
        lives = model.life * np.sqrt(buds[:, _RADIUS] * lattice.voxel / model.smallest)
        buds[:, _AGE] += self._clock.step_seconds / lives
        radii = buds[:, _RADIUS] * np.minimum(buds[:, _AGE], 1) ** _SWELLING * np.sqrt(fullness)
        balls = np.column_stack([buds[:, :3], radii, np.zeros((len(buds), 2))])[radii > 1]
        if lattice.wraps:
            balls[:, 0] %= self._size[0]
            return np.concatenate([balls + (lap * self._size[0], 0, 0, 0, 0, 0) for lap in (-1, 0, 1)])
        return balls

    def filled(self, balls: np.ndarray, field: SparseField) -> np.ndarray:
        """With what this step's field holds at their centres."""
        values = _SHARE * _values(balls, Bricks(field.table, field.pool), self._lattice.wraps)
        peaks = values * np.maximum(balls[:, _RADIUS] / (2 * max(_EDGE * self._scale, 1)), 1)
        return np.column_stack([balls[:, :4], peaks, values])[values > 0]
