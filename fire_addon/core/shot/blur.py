"""What the camera does to the flames: streaks while its shutter is open, and a halo."""

import numpy as np

from ..image.resample import gaussian_taps, resample
from ..jit import inline, lean_kernel
from ..lanes import WIDTH, Lanes, absolute, load, splat, store
from ..threads import across_threads
from .bricks import Bricks
from .leaves import Leaves
from .raster import Raster
from .vectors import clamped

_MAP_CELLS = 48  # along the picture's longer side
_LONGEST = 0.06  # of that side
_MOST_TAPS = 24
_HALO = 0.006  # of that side


def regridded(picture: np.ndarray, source: Raster, target: Raster, sigma: float) -> np.ndarray:
    """A blur by `sigma` of the source's pixels, at the target's."""
    x, y, step = target.within(source)
    rows = gaussian_taps(y + step * np.arange(target.height), source.height, sigma)
    return resample(picture, rows, gaussian_taps(x + step * np.arange(target.width), source.width, sigma))


@inline
def _change(heat: np.ndarray, reach: np.ndarray, at: int, own: Lanes, depth: Lanes, strictness: np.float32) -> Lanes:
    return (load(heat, at) - own) * clamped(2 - absolute(load(reach, at) - depth) * strictness)


@lean_kernel
def _streak(
    part: int, parts: int, heat: np.ndarray, reach: np.ndarray, motion: np.ndarray, slack: float, out: np.ndarray
) -> None:
    """No light is taken from across a silhouette, where the rays' reach differs by more than `slack` a pixel."""
    height, width = reach.shape
    for row in range(part, height, parts):
        for column in range(0, width, WIDTH):
            right, down = motion[0, row, column // WIDTH], motion[1, row, column // WIDTH]
            length, here = max(abs(right), abs(down)), row * width + column
            taps, own, depth = min(int(length / 1.3) + 2, _MOST_TAPS), load(heat, here), load(reach, here)
            change, strictness = splat(0), np.float32(1 / (slack * (0.5 * length + 1)))
            for tap in range(taps):
                share = np.float32((tap + 0.5) / taps - 0.5)
                x = min(max(np.float32(column) + share * right, np.float32(0)), np.float32(width - WIDTH - 0.01))
                y = min(max(np.float32(row) + share * down, np.float32(0)), np.float32(height - 1.01))
                at, u, v = int(y) * width + int(x), x - np.float32(int(x)), y - np.float32(int(y))
                above = _change(heat, reach, at, own, depth, strictness)
                below = _change(heat, reach, at + width, own, depth, strictness)
                above += (_change(heat, reach, at + 1, own, depth, strictness) - above) * u
                below += (_change(heat, reach, at + width + 1, own, depth, strictness) - below) * u
                change += above + (below - above) * v
            store(out, here, own + change * (1 / taps))


class Shutter:
    """One map of the flames' motion serves all slabs, so their sum does not depend on where they are cut."""

    def __init__(self, bricks: Bricks, velocity: Leaves, raster: Raster, seconds: float) -> None:
        side = max(raster.width, raster.height)
        self._map = raster.scaled(side / _MAP_CELLS)
        self._sums, self.longest = np.zeros((3, self._map.height, self._map.width)), 0.0  # in the camera's window
        if not (seconds and len(velocity.places) and len(bricks.indices)):
            return
        centres = bricks.grid.centres()[bricks.indices]
        start = self._map.project(centres)[0]
        way = self._map.project(centres + velocity.at(centres) * seconds)[0] - start
        way = np.clip(way, -_LONGEST * _MAP_CELLS, _LONGEST * _MAP_CELLS) * self._map.pitch[0]
        cells = np.clip(start[::-1] + 0.5, 0, np.array(self._sums.shape[1:])[:, None] - 1).astype(int)
        for sums, values in zip(self._sums, (1, *way), strict=True):
            np.add.at(sums, tuple(cells), bricks.amounts * values)
        self._sums /= self._sums[0].max()
        self.longest = float((np.abs(self._sums[1:]) / (self._sums[0] + 1e-9)).max())
        self._sigma = max(
            1.0, float(np.median(bricks.half_depth / self._map.pixel_size(np.abs(bricks.local[2]) + 1e-6)))
        )

    def streaked(self, heat: np.ndarray, raster: Raster, reach: np.ndarray, slack: float) -> np.ndarray:
        """`heat` is (count, height, width), with margins of half the longest streak and a vector's width."""
        if self.longest < 0.5 * raster.pitch[0]:
            return heat
        (x, y, step), sigma = raster.within(self._map), min(self._sigma, _MAP_CELLS)
        rows = gaussian_taps(y + step * np.arange(raster.height), self._map.height, sigma)
        columns = gaussian_taps(x + step * np.arange(3.5, raster.width, WIDTH), self._map.width, sigma)
        weight, *sums = (resample(cells, rows, columns) for cells in self._sums)
        motion, out = np.array(sums) / ((weight + np.float32(1e-9)) * np.float32(raster.pitch[0])), np.empty_like(heat)
        for plane, streaked in zip(heat, out, strict=True):
            across_threads(_streak, plane, reach, motion, float(slack), streaked)
        return out


def halo_raster(frame: Raster, source: Raster) -> Raster:
    """Whose pixels are about as wide as the halo's blur."""
    return frame.scaled(max(_HALO * max(frame.width, frame.height), source.pitch[0] / frame.pitch[0]))


def halo(heat: np.ndarray, source: Raster, target: Raster, glow: float) -> np.ndarray:
    sigma = max(float(target.pitch[0] / source.pitch[0]), 1)
    small = [regridded(regridded(plane, source, target, 0.6 * sigma), target, target, 1.2) for plane in heat]
    return np.array(small) * np.float32(0.4 * glow)
