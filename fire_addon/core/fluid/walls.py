"""Obstacles as the gas sees them: a face is shut wherever a triangle lies between two cells' centres."""

import numpy as np

from ..jit import inline, kernel
from ..lanes import WIDTH, any_above, if_above, iota, load, maximum, minimum, splat
from ..maths import aligned_empty
from ..recycling import empty_bytes
from ..slabwise import across_slabs, assign, slabwise
from ..sparse import Index, grown
from .domain import GHOSTS, Domain, interior
from .gas_kernels import HEAT, column, my_slabs, strides
from .meshes import crossings, inside

_CUBIC_REACH = 2  # cells
_COLD = 1e-4


class Walls:
    """`is_open` is a field of 1 or 0 for each low face along x, y and z. `solid` is (x, y, z).

    `bounds` is (2, 3): the first and the last cell of a field that are near a shut face.
    """

    def __init__(self, domain: Domain, triangles: np.ndarray, velocities: np.ndarray, encloses: np.ndarray) -> None:
        """`velocities` are those of the corners, in cells per step."""
        places, self.is_open = domain.lattice(1).places(triangles), domain.field(3, value=1)
        velocity = domain.field(3)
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
        is_shut = empty_bytes(self.is_open.size).view(bool).reshape(self.is_open.shape)
        slabwise(lambda out, is_open: np.equal(is_open, 0, out=out), is_shut, self.is_open)
        self._shut = np.flatnonzero(is_shut)
        self._velocity, self._wraps = velocity.ravel()[self._shut], domain.wraps
        cells = np.array(np.unravel_index(self._shut, is_shut.shape)[1:])
        self.bounds = np.array([cells.min(1, initial=1 << 20) - _CUBIC_REACH, cells.max(1, initial=0) + _CUBIC_REACH])
        self._near = _near(is_shut, self.bounds)
        self._sealed, self._rooms = _sealed_rooms(self.is_open, is_shut, domain.shape, domain.wraps)
        self._room_sizes = np.bincount(self._rooms)

    def _faces(self, axis: int, side: int) -> np.ndarray:
        """A view of each cell's low or high face along an axis."""
        start = GHOSTS + side * np.eye(3, dtype=int)[axis]
        return self.is_open[axis][tuple(map(slice, start, start + self.solid.shape))]

    def impose(self, state: np.ndarray, mobility: np.ndarray) -> None:
        """Shut faces move with their wall, whatever the pressure."""
        state.ravel()[self._shut], mobility.ravel()[self._shut] = self._velocity, 0

    def balance(self, divergence: np.ndarray) -> None:
        """The gas in a sealed room cannot grow as a whole, so only its differences are kept."""
        values = divergence.ravel()[self._sealed]
        divergence.ravel()[self._sealed] = values - (np.bincount(self._rooms, values) / self._room_sizes)[self._rooms]

    def keep_heat_apart(self, before: np.ndarray, after: np.ndarray) -> None:
        """Advect the heat again where its way, or its sample, met a wall."""
        across_slabs(_advect_heat, before, self.is_open, self._near, self.bounds, self._wraps, after[HEAT])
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
def _find_rooms(is_open: np.ndarray, covered: np.ndarray, shape: Index, wraps: bool, roots: np.ndarray) -> None:
    """Cells count from 1, and `roots` starts as 0, the open air. It gets the lowest cell of each one's room."""
    steps = shape[1] * shape[2], shape[2], 1
    for cell in covered:
        roots[cell] = cell
    for cell in covered:
        x, y, z = (cell - 1) // steps[0], (cell - 1) // steps[1] % shape[1], (cell - 1) % shape[2]
        for axis, at in enumerate((x, y, z)):
            for step in -1, 1:
                if _passes(is_open, axis, x + GHOSTS, y + GHOSTS, z + GHOSTS, step):
                    beyond = (at + step) % shape[axis] if wraps and axis == 0 else at + step
                    _join(roots, cell, cell + (beyond - at) * steps[axis] if 0 <= beyond < shape[axis] else 0)
    for cell in covered:
        roots[cell] = roots[roots[cell]]


def _sealed_rooms(is_open: np.ndarray, is_shut: np.ndarray, shape: Index, wraps: bool) -> tuple[np.ndarray, np.ndarray]:
    """The flat indices of the cells with no way to the open air, and their rooms' numbers. All lie under a roof."""
    roofs = is_shut[2, GHOSTS:-GHOSTS, GHOSTS:-GHOSTS, GHOSTS + 1 : GHOSTS + 1 + shape[2]]
    x, y = np.nonzero(roofs.any(2))
    which, z = np.nonzero(np.arange(shape[2]) < shape[2] - roofs[x, y, ::-1].argmax(1)[:, None])
    covered = (x * shape[1] + y)[which] * shape[2] + z + 1
    roots = assign(aligned_empty((shape[0] + 1, *shape[1:])).view(np.int32), 0).ravel()
    _find_rooms(is_open, covered, shape, wraps, roots)
    sealed = covered[roots[covered] > 0]
    return sealed - 1, np.unique(roots[sealed], return_inverse=True)[1]


def _near(is_shut: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """The cells whose cubic samples reach a shut face."""
    near, (x, y, z) = np.zeros(is_shut.shape[1:], bool), map(slice, bounds[0].clip(0), bounds[1] + 1)
    near[x, y, z] = grown(grown(np.asarray(is_shut[:, x, y, z].any(0))))
    return near


@inline
def _passes(is_open: np.ndarray, axis: int, x: int, y: int, z: int, step: int) -> bool:
    high = int(step > 0)
    return bool(is_open[axis, x + high * (axis == 0), y + high * (axis == 1), z + high * (axis == 2)] > 0)


@inline
def _advect_cell(
    state: np.ndarray, is_open: np.ndarray, near: np.ndarray, wraps: bool, x: int, y: int, z: int, way: np.ndarray,
    at: np.ndarray, out: np.ndarray,
) -> None:  # fmt: skip
    heat = state[HEAT]
    ends = heat.shape[0] - GHOSTS, heat.shape[1] - GHOSTS, heat.shape[2] - WIDTH + GHOSTS
    if out[x, y, z] < _COLD and heat[x, y, z] < _COLD:
        return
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


@kernel
def _advect_heat(
    part: int, parts: int, state: np.ndarray, is_open: np.ndarray, near: np.ndarray, bounds: np.ndarray, wraps: bool,
    out: np.ndarray,
) -> None:  # fmt: skip
    """Most gas is cold, or too far from the walls' `bounds` to have met one."""
    way, at, (channel, slab, row) = np.empty(3), np.empty(3, np.int64), strides(state)
    for x in my_slabs(part, parts, state):
        for y in range(GHOSTS, state.shape[2] - GHOSTS):
            for vector, start in enumerate(column(state, x, y)):
                heat, z = maximum(load(out, start), load(state, start + HEAT * channel)), GHOSTS + vector * WIDTH
                if not any_above(heat, 0.5 * _COLD):
                    continue
                for axis in range(int(wraps), 3):
                    here, face = iota(z) if axis == 2 else splat(y if axis else x), start + axis * channel
                    there = here - (load(state, face) + load(state, face + (slab, row, 1)[axis])) * 0.5
                    gap = maximum(bounds[0, axis] - maximum(here, there), minimum(here, there) - bounds[1, axis])
                    heat = if_above(gap, 1, 0, heat)
                for lane in range(WIDTH * any_above(heat, 0.5 * _COLD)):
                    _advect_cell(state, is_open, near, wraps, x, y, z + lane, way, at, out)
