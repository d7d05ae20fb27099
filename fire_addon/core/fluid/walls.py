"""Obstacles as the gas sees them: a face is shut wherever a triangle lies between two cells' centres."""

import numpy as np

from ..jit import inline, kernel
from ..sparse import Index, grown
from .domain import GHOSTS, Domain, interior
from .gas_kernels import HEAT
from .meshes import crossings, inside


class Walls:
    """`is_open` is a field of 1 or 0 for each low face along x, y and z. `solid` is (x, y, z)."""

    def __init__(self, domain: Domain, triangles: np.ndarray, velocities: np.ndarray, encloses: np.ndarray) -> None:
        """`velocities` are those of the corners, in cells per step."""
        places, self.is_open, velocity = domain.lattice(1).places(triangles), domain.field(3) + 1, domain.field(3)
        self._has_solid = bool(encloses.any())
        self.solid = inside(places[encloses], domain.shape) if self._has_solid else np.zeros(domain.shape, bool)
        for axis in range(3):
            found = crossings(places, axis, domain.shape)
            found = found[(found[:, axis] > -1) & (found[:, axis] <= domain.shape[axis])]
            faces = axis, *(np.ceil(found[:, :3]).astype(int) + GHOSTS).T
            weights = np.column_stack([1 - found[:, 5:].sum(1), found[:, 5:]])
            self.is_open[faces], velocity[faces] = 0, (velocities[found[:, 4].astype(int), :, axis] * weights).sum(1)
            if not self._has_solid:
                continue
            # Within a solid, faces move like the last surface before them, or samples beside it would lag.
            crossed = (self.is_open[axis] == 0) * np.indices(velocity.shape[1:], sparse=True)[axis]
            velocity[axis] = np.take_along_axis(velocity[axis], np.maximum.accumulate(crossed, axis), axis)
            for side in 0, 1:
                self._faces(axis, side)[self.solid] = 0
        if domain.ground:
            self.is_open[2, :, :, GHOSTS] = velocity[2, :, :, GHOSTS] = 0
        if domain.wraps:
            self.is_open[0, GHOSTS] = self.is_open[0, -GHOSTS] = self.is_open[0, GHOSTS] * self.is_open[0, -GHOSTS]
            velocity[0, -GHOSTS] = velocity[0, GHOSTS]
        self._shut = np.flatnonzero(self.is_open == 0)
        self._velocity, self._wraps = velocity.ravel()[self._shut], domain.wraps
        rooms = _find_rooms(self.is_open, domain.shape, domain.wraps)
        self._sealed = np.flatnonzero(rooms)
        self._rooms = np.unique(rooms[self._sealed], return_inverse=True)[1]
        self._near = grown(grown((self.is_open == 0).any(0)))  # as far as a cubic sample reaches

    def _faces(self, axis: int, side: int) -> np.ndarray:
        """A view of each cell's low or high face along an axis."""
        start = GHOSTS + side * np.eye(3, dtype=int)[axis]
        return self.is_open[axis][tuple(map(slice, start, start + self.solid.shape))]

    def impose(self, state: np.ndarray) -> None:
        """Shut faces move with their wall."""
        state.ravel()[self._shut] = self._velocity

    def balance(self, divergence: np.ndarray) -> None:
        """The gas in a sealed room cannot grow as a whole, so only its differences are kept."""
        values = divergence.ravel()[self._sealed]
        divergence.ravel()[self._sealed] = (
            values - (np.bincount(self._rooms, values) / np.bincount(self._rooms))[self._rooms]
        )

    def keep_heat_apart(self, before: np.ndarray, after: np.ndarray) -> None:
        """Advect the heat again where its way, or its sample, met a wall."""
        _advect_heat(before, self.is_open, self._near, self._wraps, after[HEAT])
        if self._has_solid:
            interior(after[HEAT])[self.solid] = 0


@inline
def _join(roots: np.ndarray, first: int, second: int) -> None:
    while roots[first] != first:
        roots[first] = first = roots[roots[first]]
    while roots[second] != second:
        roots[second] = second = roots[roots[second]]
    roots[max(first, second)] = min(first, second)


@kernel
def _find_rooms(is_open: np.ndarray, shape: Index, wraps: bool) -> np.ndarray:
    """For each cell, flat: the number of the room that it is shut in, or 0 if it has a way to the open air."""
    roots, strides, cell = np.arange(shape[0] * shape[1] * shape[2] + 1), (shape[1] * shape[2], shape[2], 1), 0
    for x in range(shape[0]):
        for y in range(shape[1]):
            for z in range(shape[2]):
                cell += 1
                for axis, at in enumerate((x, y, z)):
                    if _passes(is_open, axis, x + GHOSTS, y + GHOSTS, z + GHOSTS, -1):
                        beyond = cell + (shape[0] - 1) * strides[0] if wraps and axis == 0 else 0
                        _join(roots, cell, cell - strides[axis] if at else beyond)
                    is_last = at == shape[axis] - 1 and not (wraps and axis == 0)
                    if is_last and _passes(is_open, axis, x + GHOSTS, y + GHOSTS, z + GHOSTS, 1):
                        _join(roots, cell, 0)
    for index in range(len(roots)):
        roots[index] = roots[roots[index]]
    return roots[1:]


@inline
def _passes(is_open: np.ndarray, axis: int, x: int, y: int, z: int, step: int) -> bool:
    high = int(step > 0)
    return bool(is_open[axis, x + high * (axis == 0), y + high * (axis == 1), z + high * (axis == 2)] > 0)


@kernel
def _advect_heat(state: np.ndarray, is_open: np.ndarray, near: np.ndarray, wraps: bool, out: np.ndarray) -> None:
    heat, way, at = state[HEAT], np.empty(3), np.empty(3, np.int64)
    ends = heat.shape[0] - GHOSTS, heat.shape[1] - GHOSTS, heat.shape[2] - 8 + GHOSTS
    for x in range(GHOSTS, ends[0]):
        for y in range(GHOSTS, ends[1]):
            for z in range(GHOSTS, ends[2]):
                if out[x, y, z] < 1e-4 and heat[x, y, z] < 1e-4:
                    continue
                way[0] = -0.5 * (state[0, x, y, z] + state[0, x + 1, y, z])
                way[1] = -0.5 * (state[1, x, y, z] + state[1, x, y + 1, z])
                way[2] = -0.5 * (state[2, x, y, z] + state[2, x, y, z + 1])
                at[0], at[1], at[2], is_stopped = x, y, z, False
                while True:  # From cell to cell along the way that is left, sliding along walls.
                    axis = 0 if abs(way[0]) > abs(way[1]) else 1
                    axis = axis if abs(way[axis]) > abs(way[2]) else 2
                    if not abs(way[axis]) > 0.5:
                        break
                    step = 1 if way[axis] > 0 else -1
                    if not _passes(is_open, axis, at[0], at[1], at[2], step):
                        way[axis], is_stopped = 0, True
                    elif GHOSTS <= at[axis] + step < ends[axis]:
                        at[axis], way[axis] = at[axis] + step, way[axis] - step
                    elif wraps and axis == 0:
                        at[0], way[0] = GHOSTS if step > 0 else ends[0] - 1, way[0] - step
                    else:
                        way[axis] = 0
                i, j, k = at[0], at[1], at[2]
                if is_stopped or near[i, j, k]:
                    value = here = heat[i, j, k]
                    for axis in range(3):
                        step = 1 if way[axis] > 0 else -1
                        if _passes(is_open, axis, i, j, k, step):
                            other = heat[i + step * (axis == 0), j + step * (axis == 1), k + step * (axis == 2)]
                            value += abs(way[axis]) * (other - here)
                    out[x, y, z] = max(value, 0)
