"""What smoke and solids keep of a light from reaching points in the smoke."""

from collections.abc import Iterator

import numpy as np

from ..cubic import sample
from ..jit import kernel, lean_kernel
from ..lanes import WIDTH, load, maximum, minimum, splat, store
from ..threads import across_threads
from .raster import Raster, facing
from .solids import reaches

CELL = 4  # voxels a side
_MOST_CELLS = 2_000_000
_BORDER = 2
_NEAR = 4.0  # cells


def islands(places: np.ndarray, most: float) -> Iterator[np.ndarray]:
    """Indices of (count, 3) integer places, parted at their widest gaps until each part's box holds at most `most`."""
    waiting = [np.arange(len(places))]
    while waiting:
        members = waiting.pop()
        taken = [np.unique(along) for along in places[members].T]
        gaps = [np.diff(along, append=along[-1]) for along in taken]
        axis = int(np.argmax([gap.max() for gap in gaps]))
        if np.prod([along[-1] - along[0] + 1.0 for along in taken]) <= most or gaps[axis].max() < 4:
            yield members
        else:
            is_before = places[members, axis] <= taken[axis][gaps[axis].argmax()]
            waiting += members[is_before], members[~is_before]


def smoke_islands(places: np.ndarray) -> Iterator[np.ndarray]:
    return islands(places, _MOST_CELLS / 8)


@lean_kernel
def _thickness(
    part: int, parts: int, cells: np.ndarray, points: np.ndarray, ways: np.ndarray, lengths: np.ndarray, start: float,
    steps: int, weights: tuple[float, float], out: np.ndarray,
) -> None:  # fmt: skip
    """Steps grow with the distance, since a shadow's far causes are blurred anyway."""
    count = len(out)
    for at in range(part * WIDTH, count, parts * WIDTH):
        x, y, z = load(points, at), load(points, count + at), load(points, 2 * count + at)
        u, v, w = load(ways, at), load(ways, count + at), load(ways, 2 * count + at)
        length, thickness = load(lengths, at), splat(0)
        for place, way, side in (x, u, cells.shape[0]), (y, v, cells.shape[1]), (z, w, cells.shape[2]):
            length = minimum(maximum((1 - place) / (way + 1e-20), (side - 2 - place) / (way + 1e-20)), length)
        length = maximum(length - start, 0) * (1 / steps**2)
        for step in range(steps):
            t = length * (step * step + step + 0.5) + start
            weight = (weights[1] + (weights[0] - weights[1]) / (t * t * _NEAR**-2 + 1)) * (2 * step + 1)
            thickness += maximum(sample(cells, x + u * t, y + v * t, z + w * t), 0) * weight
        store(out, at, thickness * length)


class Shadows:
    """Of one island of smoke, on its points. Those are (3, count), in cells, and a whole number of vectors."""

    def __init__(self, places: np.ndarray, thickness: np.ndarray, points: np.ndarray) -> None:
        """`places` are the (count, 3) cells that hold smoke, and `thickness` is that across each."""
        low, self._merged = places.min(0), 1
        while np.prod(np.ptp(places, axis=0) / self._merged + 2 * _BORDER) > _MOST_CELLS:
            self._merged *= 2
        low -= low % self._merged
        places = (places - low) // self._merged + _BORDER
        shape = places.max(0) + _BORDER + 1
        cells = np.bincount(np.ravel_multi_index(tuple(places.T), shape), thickness / self._merged**2, shape.prod())
        self._cells = cells.astype(np.float32).reshape(shape)
        self._points = np.ascontiguousarray((points - low[:, None]) / self._merged + _BORDER - 0.5, np.float32)

    def around(self) -> np.ndarray:
        """The thickness of a cell at each point."""
        return self.thickness(np.zeros((3, 1)), 2, 1, (1.0, 1.0))

    def thickness(
        self, ways: np.ndarray, lengths: np.ndarray | float, steps: int, weights: tuple[float, float]
    ) -> np.ndarray:
        """Along unit vectors, from one cell away up to `lengths` cells. Nearer smoke is shaded voxel by voxel.

        The `weights` are of near smoke and of far smoke.
        """
        out = np.empty(self._points.shape[1], np.float32)
        ways = np.array(np.broadcast_to(ways, self._points.shape), np.float32, order="C")
        lengths = np.full(out.shape, lengths / self._merged, np.float32)
        across_threads(_thickness, self._cells, self._points, ways, lengths, 1 / self._merged, steps, weights, out)
        return out


@kernel
def _seen(pixels: np.ndarray, shares: np.ndarray, reach: np.ndarray) -> np.ndarray:
    out = np.empty(len(shares), np.float32)
    for index, share in enumerate(shares):
        x, y = int(pixels[0, index]), int(pixels[1, index])
        u, v = pixels[0, index] - x, pixels[1, index] - y
        above = (reach[y, x] >= share) * (1 - u) + (reach[y, x + 1] >= share) * u
        below = (reach[y + 1, x] >= share) * (1 - u) + (reach[y + 1, x + 1] >= share) * u
        out[index] = above + (below - above) * v
    return out


def _unhidden(raster: Raster, solids: np.ndarray, points: np.ndarray, front: float) -> np.ndarray:
    pixels, depth = raster.project(points)
    back = float(depth.max()) + 1e-3
    shares = (depth - raster.pixel_size(depth) - front) / (back - front)
    return _seen(pixels, shares, reaches(raster, solids, front, back)[0])


def open_along(way: np.ndarray, solids: np.ndarray, points: np.ndarray, pixels: int) -> np.ndarray:
    """How freely each of the (count, 3) points sees the sky that way. Fewer pixels give softer shadows."""
    if not len(solids):
        return np.ones(len(points), np.float32)
    raster = Raster.around(facing(-way, np.zeros(3)), True, points, pixels)
    return _unhidden(raster, solids, points, float(-way @ points[0] - 1e3 * raster.pitch[0] * pixels))


def open_to(place: np.ndarray, radius: float, solids: np.ndarray, points: np.ndarray, pixels: int) -> np.ndarray:
    """How freely each of the points sees a lamp, by the faces of a cube round it."""
    out, offsets = np.ones(len(points), np.float32), points - place
    faces = np.concatenate([offsets, -offsets], axis=1).argmax(1)
    for face in np.unique(faces) if len(solids) else ():
        chosen = np.flatnonzero((faces == face) & (np.abs(offsets[:, face % 3]) > radius + 1e-3))
        if len(chosen):
            matrix = facing(np.eye(3)[face % 3] * (1 if face < 3 else -1), place)
            raster = Raster.around(matrix, False, points[chosen], pixels)
            out[chosen] = _unhidden(raster, solids, points[chosen], radius + 1e-3)
    return out
