"""Streaks: what moves while the shutter is open is drawn out along its way."""

import math

import numpy as np

from ..fluid.simulate import VolumeFrame
from ..image.resample import gaussian_taps, resample
from ..jit import kernel
from ..lanes import WIDTH, load, splat, store
from ..sparse import BRICK
from .view import OrthographicView

_MAP_CELLS = 40  # along the picture's height
_LONGEST = 0.12  # of the picture's height
_MOST_TAPS = 24


def flame_motion(frame: VolumeFrame, view: OrthographicView, seconds: float) -> np.ndarray:
    """How many pixels the flames move down and right in that time, as (2, rows, columns / 8)."""
    lattice, side = frame.fuel.lattice, max(view.rows / _MAP_CELLS, 2)
    bricks, shape = frame.fuel.live(), (math.ceil(view.rows / side), math.ceil(view.columns / side))
    offsets = (bricks + 0.5) * (BRICK * lattice.voxel)
    cells = tuple(np.minimum(offsets / frame.domain.cell, np.subtract(frame.domain.shape, 1)).astype(int).T)
    start, heat = view.pixels(offsets + lattice.corner), frame.heat[cells]
    way = view.pixels(offsets + lattice.corner + frame.velocity[:, *cells].T * seconds) - start
    if lattice.wraps:
        start[:, 1] %= BRICK * lattice.bricks[0] * lattice.voxel * view.columns / view.frame.width
    bins = np.ravel_multi_index(tuple((start // side).astype(int).T), shape, "clip")
    rows = gaussian_taps((np.arange(view.rows) + 0.5) / side - 0.5, shape[0], 1.3)
    columns = gaussian_taps((np.arange(0, view.columns, WIDTH) + 0.5 * WIDTH) / side - 0.5, shape[1], 1.3)
    weight, *sums = (
        resample(np.bincount(bins, (heat + 1e-3) * values, shape[0] * shape[1]).reshape(shape), rows, columns)
        for values in (1, *way.T)
    )
    motion = np.array(sums) / (weight + np.float32(1e-5))
    if lattice.wraps:  # The same for every column, so that the tile's edges still meet.
        motion[:] = np.sum(sums, 2, keepdims=True) / (weight.sum(1, keepdims=True) + np.float32(1e-5))
    return motion.clip(-_LONGEST * view.rows, _LONGEST * view.rows)


@kernel
def _streak(padded: np.ndarray, margin: int, motion: np.ndarray, out: np.ndarray) -> None:
    row = padded.shape[1]
    for y in range(out.shape[0]):
        for group in range(motion.shape[2]):
            down, right = motion[0, y, group], motion[1, y, group]
            taps, value = min(int(max(abs(down), abs(right)) / 1.5) + 1, _MOST_TAPS), splat(0)
            taps += taps == 1 and abs(down) + abs(right) > 0.05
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


def streak(layer: np.ndarray, motion: np.ndarray, wraps: bool) -> np.ndarray:
    """`layer` is (rows, columns), and `motion` comes from `flame_motion`."""
    margin = math.ceil(0.5 * np.abs(motion).max()) + 1
    padded = np.pad(layer, ((margin, margin), (margin, margin + WIDTH)), "wrap")
    padded[:margin] = padded[-margin:] = 0
    if not wraps:
        padded[:, :margin] = padded[:, margin + layer.shape[1] :] = 0
    out = np.empty((len(layer), WIDTH * motion.shape[2]), np.float32)
    _streak(padded, margin, motion, out)
    return out[:, : layer.shape[1]]
