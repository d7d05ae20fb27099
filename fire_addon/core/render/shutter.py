"""Streaks: what moves while the shutter is open is drawn out along its way."""

import math

import numpy as np

from ..fluid.simulate import VolumeFrame
from ..image.layers import LightLayers
from ..image.resample import gaussian_taps, resample
from ..jit import kernel
from ..lanes import WIDTH, load, splat, store
from ..sparse import BRICK
from .view import OrthographicView

_MAP_CELLS = 40  # along the picture's height
_LONGEST = 0.12  # of the picture's height
_MOST_TAPS = 24


@kernel
def _streak(padded: np.ndarray, margin: int, motion: np.ndarray, out: np.ndarray) -> None:
    row = padded.shape[1]
    for y in range(out.shape[0]):
        for group in range(motion.shape[2]):
            down, right = motion[0, y, group], motion[1, y, group]
            if down == 0 and right == 0:
                store(
                    out,
                    (y * motion.shape[2] + group) * WIDTH,
                    load(padded, (y + margin) * row + group * WIDTH + margin),
                )
                continue
            taps, value = min(int(max(abs(down), abs(right)) / 1.5) + 2, _MOST_TAPS), splat(0)
            for tap in range(taps):
                share = np.float32((tap + 0.5) / taps - 0.5)
                from_y, from_x = np.float32(margin) + share * down, np.float32(margin) + share * right
                at, v, u = (
                    (y + int(from_y)) * row + group * WIDTH + int(from_x),
                    from_y - int(from_y),
                    from_x - int(from_x),
                )
                above = load(padded, at) + (load(padded, at + 1) - load(padded, at)) * u
                below = load(padded, at + row) + (load(padded, at + row + 1) - load(padded, at + row)) * u
                value += above + (below - above) * v
            store(out, (y * motion.shape[2] + group) * WIDTH, value * (1 / taps))


class Shutter:
    def __init__(self, view: OrthographicView, seconds: float) -> None:
        self._view, self._seconds, self._side = view, seconds, max(view.rows / _MAP_CELLS, 2)
        self._shape = math.ceil(view.rows / self._side), math.ceil(view.columns / self._side)
        places = np.arange(view.rows) + 0.5, np.arange(0, view.columns, WIDTH) + 0.5 * WIDTH
        self._taps = [
            gaussian_taps(at / self._side - 0.5, count, 1.3) for at, count in zip(places, self._shape, strict=True)
        ]

    def _motion(self, frame: VolumeFrame) -> np.ndarray:
        """How many pixels the flames move down and right, as (2, rows, columns / 8)."""
        view, lattice = self._view, frame.fuel.lattice
        offsets = (frame.fuel.live() + 0.5) * (BRICK * lattice.voxel)
        cells = tuple(np.minimum(offsets / frame.domain.cell, np.subtract(frame.domain.shape, 1)).astype(int).T)
        start, heat = view.pixels(offsets + lattice.corner), frame.heat[cells] + 1e-3
        way = view.pixels(offsets + lattice.corner + frame.velocity[:, *cells].T * self._seconds) - start
        bins = np.ravel_multi_index(tuple((start // self._side).astype(int).T), self._shape, "clip")
        maps = np.array([np.bincount(bins, heat * values, math.prod(self._shape)) for values in (1, *way.T)], float)
        maps = maps.reshape(3, *self._shape)
        if lattice.wraps:  # The same for every column, so that the tile's edges still meet.
            maps[:] = maps.mean(2, keepdims=True)
        weight, *sums = (resample(cells, *self._taps) for cells in maps)
        return np.asarray(
            np.clip(sums / (weight + np.float32(1e-5)), -_LONGEST * view.rows, _LONGEST * view.rows), np.float32
        )

    def streaked(self, light: LightLayers, frame: VolumeFrame) -> LightLayers:
        motion, (rows, columns) = self._motion(frame), light.heat.shape
        margin = math.ceil(0.5 * np.abs(motion).max()) + 1

        def streak(layer: np.ndarray) -> np.ndarray:
            padded, out = (
                np.zeros((rows + 2 * margin, columns + 2 * margin + WIDTH), np.float32),
                np.empty((rows, WIDTH * motion.shape[2]), np.float32),
            )
            if frame.domain.wraps:
                padded[margin:-margin] = layer[:, (np.arange(padded.shape[1]) - margin) % columns]
            else:
                padded[margin:-margin, margin : margin + columns] = layer
            _streak(padded, margin, motion, out)
            return out[:, :columns]

        return light.map(streak)
