"""The light on one frame's smoke: sharp shadows on its voxels, and scattered light from cells of four voxels."""

import math

import numpy as np

from ..jit import inline, kernel
from ..lanes import WIDTH, broadcast, load, splat, store, total
from ..sparse import BRICK, BRICK_VOXELS, SparseField
from .emission import Emission, light_of
from .scattering import FIRE, scattered
from .shadows import direct_light, live_box

_CELL = BRICK // 2  # voxels
_KEY, _SKY = 1.05, np.array([0.02, 0.03, 0.04, 0.02, 0.015, 0.07])  # in the order of the lanes
_LATER_ROUNDS = 1.25  # makes up for the scattering that is cut short; measured against a path tracer
_IN_THIN_SMOKE = 0.8  # Steam would be grey if it were exposed for a deep cloud of itself.


def _spline() -> np.ndarray:
    """(cells, voxels): how the four cells in and round a brick blend into its voxels."""
    away = np.abs((np.arange(BRICK) + 0.5) / _CELL + 0.5 - np.arange(4)[:, None])
    return np.where(away < 0.5, 0.75 - away**2, 0.5 * np.maximum(1.5 - away, 0) ** 2).astype(np.float32)


_SPLINE = _spline()


@kernel
def _add_to_cells(
    table: np.ndarray, pool: np.ndarray, shift: int, is_fuel: bool, emission: Emission, cells: np.ndarray
) -> None:
    """The sum of each cell's voxels, or of their light. A cell is `2 ** shift` half bricks wide."""
    column = np.empty(WIDTH, np.float32)
    for x, y, z in np.ndindex(2 * table.shape[0], 2 * table.shape[1], table.shape[2]):
        slot, summed = table[x >> 1, y >> 1, z], splat(0)
        if slot:
            for row in range(_CELL * _CELL):
                i, j = (x & 1) * _CELL + (row >> 2), (y & 1) * _CELL + (row & 3)
                value = load(pool, slot * BRICK_VOXELS + (i * BRICK + j) * BRICK)
                summed += light_of(value, emission) if is_fuel else value
            store(column, 0, summed)
            for k in range(BRICK):
                cells[x >> shift, y >> shift, (2 * z + (k >> 2)) >> shift] += column[k]


@inline
def _blend(values: np.ndarray, start: int, step: int, spline: np.ndarray, voxel: int, out: np.ndarray, at: int) -> None:
    value = splat(0)
    for tap in range(4):
        value += load(values, start + tap * step) * broadcast(spline, tap * BRICK + voxel)
    store(out, at, value)


@kernel
def _light_voxels(
    table: np.ndarray, soot: np.ndarray, cells: np.ndarray, spline: np.ndarray, sharp: float, out: np.ndarray
) -> None:
    """Into `out`: the soot, times the sum of `cells`, which has a rim, and `sharp` times what `out` held."""
    columns, slabs = np.empty(16 * WIDTH, np.float32), np.empty(4 * BRICK * WIDTH, np.float32)
    row = np.empty(WIDTH, np.float32)
    for x, y, z in np.ndindex(table.shape):
        start = table[x, y, z] * BRICK_VOXELS
        if not start:
            continue
        for i in range(4):
            for j in range(4):
                value, at = splat(0), ((2 * x + i) * cells.shape[1] + 2 * y + j) * cells.shape[2] + 2 * z
                for tap in range(4):
                    value += load(spline, tap * BRICK) * broadcast(cells, at + tap)
                store(columns, (4 * i + j) * WIDTH, value)
            for j in range(BRICK):
                _blend(columns, 4 * i * WIDTH, WIDTH, spline, j, slabs, (i * BRICK + j) * WIDTH)
        for at in range(BRICK * BRICK):
            _blend(slabs, (at & 7) * WIDTH, BRICK * WIDTH, spline, at >> 3, row, 0)
            light = load(row, 0) + load(out, start + at * WIDTH) * sharp if sharp else load(row, 0)
            store(out, start + at * WIDTH, light * load(soot, start + at * WIDTH))


@kernel
def _weighed(straight: np.ndarray, diffuse: np.ndarray, weights: np.ndarray) -> np.ndarray:
    out = np.empty(straight.size // WIDTH, np.float32)
    for cell in range(len(out)):
        out[cell] = total(
            load(straight, cell * WIDTH) * load(weights, 0) + load(diffuse, cell * WIDTH) * load(weights, WIDTH)
        )
    return out.reshape(straight.shape[:3])


def light_scale(albedo: float) -> float:
    """Makes a deep cloud 1 where it faces the lamp. It reflects as the square of Chandrasekhar's H function."""
    return 2 * ((1 + 2 * math.sqrt(1 - albedo)) / 3) ** 2


def _lanes(way: np.ndarray) -> np.ndarray:
    """The six lamps that stand in for one which shines that way."""
    return np.asarray(np.maximum(np.outer(way, (1, -1)), 0).ravel() ** 2 / (way @ way))


class SmokeLight:
    """Each field is the light that the smoke sends to a viewer, times the soot. That must hold something."""

    def __init__(
        self, soot: SparseField, extinction: float, albedo: float, fuel: SparseField, emission: Emission
    ) -> None:
        self.per_light = light_scale(albedo)
        self._soot, self._extinction = soot, extinction
        box, finer = live_box(soot, fuel), round(soot.lattice.voxel / fuel.lattice.voxel)
        self._table = np.ascontiguousarray(soot.table[box])
        thickness, fire = np.zeros((2, *(2 * side for side in self._table.shape)), np.float32)
        _add_to_cells(self._table, soot.pool, 0, False, emission, thickness)
        burning = fuel.table[tuple(slice(finer * span.start, finer * span.stop) for span in box)]
        _add_to_cells(np.ascontiguousarray(burning), fuel.pool, finer - 1, True, emission, fire)
        across = np.float32(soot.lattice.voxel / _CELL**2)
        self._light = scattered(
            thickness * np.float32(extinction) * across, fire * across / finer**3, albedo, soot.lattice.wraps
        )

    def _field(self, straight: np.ndarray, diffuse: np.ndarray, sharp: float, pool: np.ndarray) -> SparseField:
        """`straight` and `diffuse` weigh the first lanes."""
        soot, weights = self._soot, np.zeros((2, WIDTH), np.float32)
        weights[0, : len(straight)], weights[1, : len(diffuse)] = straight, diffuse
        cells = _weighed(*self._light, weights)
        cells = np.pad(cells, ((1, 1), (0, 0), (0, 0)), "wrap" if soot.lattice.wraps else "edge")
        pool[0] = 0
        _light_voxels(self._table, soot.pool, np.pad(cells, ((0, 0), (1, 1), (1, 1)), "edge"), _SPLINE, sharp, pool)
        return SparseField(soot.lattice, soot.table, pool)

    def _from_lamp(self, way: np.ndarray, sharp: float, pool: np.ndarray) -> SparseField:
        return self._field(np.zeros(0), self.per_light * _LATER_ROUNDS * _lanes(way), sharp, pool)

    def from_lamp(self, way: np.ndarray) -> SparseField:
        """Under one far lamp that shines that way."""
        return self._from_lamp(way, self.per_light, direct_light(self._soot, way, self._extinction))

    def scattered_from_lamp(self, way: np.ndarray) -> SparseField:
        """Without the light that comes straight from it."""
        return self._from_lamp(way, 0.0, np.empty_like(self._soot.pool))

    def from_key_and_sky(self, way: np.ndarray) -> SparseField:
        """The sheet's own light. Unlike a lamp's, it may pass 1."""
        exposure = max(self.per_light, _IN_THIN_SMOKE)
        key, sky = exposure * _KEY, exposure * _SKY
        return self._field(sky, sky + key * _lanes(way), key, direct_light(self._soot, way, self._extinction))

    def from_fire(self, gain: float) -> SparseField:
        weights = gain * np.eye(WIDTH)[FIRE]
        return self._field(weights, weights, 0.0, np.empty_like(self._soot.pool))
