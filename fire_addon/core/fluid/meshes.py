"""Triangles against grids: which of them enclose a solid, and where lines cross them."""

from collections.abc import Sequence

import numpy as np

from ..jit import kernel
from ..sparse import Index
from .inputs import Obstacle

_WELD = 1e-6  # of a mesh's size
# Lines miss the grid's points by this much, so that none runs exactly along an edge or through a corner.
_OFF_GRID = 1.234567e-4, 2.718281e-4


@kernel
def connected_parts(count: int, pairs: np.ndarray) -> np.ndarray:
    """For each of `count` things, the lowest one that the (n, 2) `pairs` join it to."""
    roots = np.arange(count)
    for pair in range(len(pairs)):
        first, second = pairs[pair, 0], pairs[pair, 1]
        while roots[first] != first:
            roots[first] = first = roots[roots[first]]
        while roots[second] != second:
            roots[second] = second = roots[roots[second]]
        roots[max(first, second)] = min(first, second)
    for index in range(count):
        roots[index] = roots[roots[index]]
    return roots


def closed_faces(triangles: np.ndarray) -> np.ndarray:
    """Which triangles belong to a watertight part, in which every edge meets one that runs the other way."""
    if not len(triangles):
        return np.zeros(0, bool)
    points = triangles.reshape(-1, 3) - triangles.min((0, 1))
    keys = np.round(points / (_WELD * points.max() or 1)).astype(np.int64) @ (1 << 42, 1 << 21, 1)
    corners = np.unique(keys, return_inverse=True)[1].reshape(-1, 3)
    edges = np.stack([corners, np.roll(corners, 1, 1)], -1).reshape(-1, 2)
    parts = connected_parts(int(corners.max()) + 1, edges)
    which = np.unique(edges.min(1) * len(parts) + edges.max(1), return_inverse=True)[1]
    is_unmatched = np.bincount(which, np.sign(edges[:, 0] - edges[:, 1]))[which] != 0
    return ~np.isin(parts[corners[:, 0]], parts[edges[is_unmatched, 0]])


class Surfaces:
    """All obstacles as one list of triangles. `encloses` marks those that bound a solid."""

    def __init__(self, obstacles: Sequence[Obstacle]) -> None:
        self._obstacles, self.moves = obstacles, any(obstacle.moves for obstacle in obstacles)
        self.encloses = np.concatenate(
            [closed_faces(self._finite(obstacle, 0)) & (not obstacle.hollow) for obstacle in obstacles]
        )

    @staticmethod
    def _finite(obstacle: Obstacle, time: float) -> np.ndarray:
        if not np.isfinite(triangles := obstacle.at(time)).all():
            raise ValueError("An obstacle has a corner that is not a finite number")
        return triangles

    def at(self, time: float) -> np.ndarray:
        return np.concatenate([self._finite(obstacle, time) for obstacle in self._obstacles])


@kernel
def _cross(triangles: np.ndarray, axis: int, shape: Index, out: np.ndarray) -> int:
    a, b, count = (axis + 1) % 3, (axis + 2) % 3, 0
    for index in range(len(triangles)):
        p, q, r = triangles[index, 0], triangles[index, 1], triangles[index, 2]
        area = (q[a] - p[a]) * (r[b] - p[b]) - (q[b] - p[b]) * (r[a] - p[a])
        if area == 0:
            continue
        low_a, high_a = max(min(p[a], q[a], r[a]), 0.0), min(max(p[a], q[a], r[a]), shape[a] - 1.0)
        low_b, high_b = max(min(p[b], q[b], r[b]), 0.0), min(max(p[b], q[b], r[b]), shape[b] - 1.0)
        if low_a > shape[a] or low_b > shape[b] or high_a < 0 or high_b < 0:
            continue
        for i in range(int(low_a), int(high_a) + 1):
            for j in range(int(low_b), int(high_b) + 1):
                along_a, along_b = i + _OFF_GRID[0] - p[a], j + _OFF_GRID[1] - p[b]
                u = (along_a * (r[b] - p[b]) - along_b * (r[a] - p[a])) / area
                v = ((q[a] - p[a]) * along_b - (q[b] - p[b]) * along_a) / area
                if u >= 0 and v >= 0 and u + v <= 1:
                    if count < len(out):
                        out[count, axis] = p[axis] + u * (q[axis] - p[axis]) + v * (r[axis] - p[axis])
                        out[count, a], out[count, b], out[count, 3] = i, j, -np.sign(area)
                        out[count, 4], out[count, 5], out[count, 6] = index, u, v
                    count += 1
    return count


def crossings(triangles: np.ndarray, axis: int, shape: Index) -> np.ndarray:
    """Where a grid's lines along `axis` cross triangles that are given in its units.

    Rows of x, y and z; 1 on entering a solid or -1 on leaving; the triangle; and the weights of its last two corners.
    """
    triangles = np.ascontiguousarray(triangles, float)
    found = np.empty((_cross(triangles, axis, shape, np.empty((0, 7))), 7))
    _cross(triangles, axis, shape, found)
    return found


def inside(triangles: np.ndarray, shape: Index) -> np.ndarray:
    """Which points of a grid lie within closed triangles that are given in its units."""
    found, winding = crossings(triangles, 2, shape), np.zeros((*shape[:2], shape[2] + 1), np.int32)
    np.add.at(
        winding,
        tuple(np.ceil(found[:, :3].clip(0, winding.shape - np.array(1))).astype(int).T),
        found[:, 3].astype(np.int32),
    )
    return winding.cumsum(2)[..., :-1] > 0


def first_hit(triangles: np.ndarray, start: np.ndarray, end: np.ndarray) -> float:
    """The share of the way from `start` to `end` at which it meets a triangle; infinity if it does not."""
    near = (triangles.max(1) >= np.minimum(start, end)).all(1) & (triangles.min(1) <= np.maximum(start, end)).all(1)
    corner, first, second = (triangles[near] - triangles[near, :1] * [[0], [1], [1]]).swapaxes(0, 1)
    system = np.stack([first, second, np.broadcast_to(start - end, first.shape)], -1)
    solvable = np.abs(np.linalg.det(system)) > 1e-18
    u, v, share = np.linalg.solve(system[solvable], (start - corner)[solvable, :, None])[..., 0].T
    return float(share[(u >= 0) & (v >= 0) & (u + v <= 1) & (share >= 0) & (share <= 1)].min(initial=np.inf))
