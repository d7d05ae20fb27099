"""Marches lit smoke through one slab."""

import math
from typing import NamedTuple

import numpy as np

from ..jit import inline, lean_kernel, subroutine
from ..lanes import WIDTH, Lanes, broadcast, iota, largest, load, splat, sqrt, store
from ..maths import aligned_empty
from ..sparse import BRICK
from ..threads import across_threads
from .bricks import Bricks, Rays, crossing, first_column
from .leaves import Leaves, find
from .raster import Raster
from .shuffles import alphas, high_halves, low_halves
from .vectors import clamped, mean_clearness

_SIDE, _ROW = BRICK + 2, 4 * (BRICK + 4)  # of a brick with its apron: voxels, and the floats kept for a row
_OPAQUE = 0.999
_WHOLE = np.array([(0,) * 3, (BRICK,) * 3], np.float32)


class Smoke(NamedTuple):
    raster: Raster
    planes: np.ndarray  # (4, height, width): premultiplied RGBA
    reach: np.ndarray
    cover: np.ndarray  # (height, width, 8): the alpha at the end of each eighth of the slab


@subroutine
def _gather(lit: Leaves, x: int, y: int, z: int, window: np.ndarray) -> None:
    for a in range(-1, 2):
        for b in range(-1, 2):
            for c in range(-1, 2):
                leaf = find(lit.places, lit.table, x + a, y + b, z + c)
                for i in range(max(a * BRICK, -1), min(a * BRICK + BRICK, BRICK + 1)):
                    for j in range(max(b * BRICK, -1), min(b * BRICK + BRICK, BRICK + 1)):
                        for k in range(max(c * BRICK, -2), min(c * BRICK + BRICK, BRICK + 2), 2):
                            at = (((leaf * 8 + (i & 7)) * 8 + (j & 7)) * 8 + (k & 7)) * 4
                            pair = splat(0) if leaf < 0 else load(lit.values, at)
                            store(window, ((i + 1) * _SIDE + j + 1) * _ROW + (k + 2) * 4, pair)


@inline
def _sample(window: np.ndarray, x: float, y: float, z: float) -> Lanes:
    """Trilinear, with the RGBA in both halves."""
    i, j, k = min(max(int(x), 0), BRICK), min(max(int(y), 0), BRICK), min(max(int(z), 0), BRICK)
    at, u, v = (i * _SIDE + j) * _ROW + 4 * k + 4, x - np.float32(i), y - np.float32(j)
    near, far = load(window, at), load(window, at + _SIDE * _ROW)
    near += (load(window, at + _ROW) - near) * v
    far += (load(window, at + (_SIDE + 1) * _ROW) - far) * v
    pair = near + (far - near) * u
    low = low_halves(pair, pair)
    return low + (high_halves(pair, pair) - low) * (z - np.float32(k))


@lean_kernel
def _march(
    part: int, parts: int, lit: Leaves, through: Rays, step: float, colours: np.ndarray, cover: np.ndarray,
    window: np.ndarray, chords: np.ndarray,
) -> None:  # fmt: skip
    height, width = through.reach.shape
    for index in range(len(through.bricks)):
        box, place = through.boxes[index], lit.places[through.bricks[index]]
        top, bottom = max(box[1], height * part // parts), min(box[3], height * (part + 1) // parts)
        corner, is_gathered = (place[0] * BRICK, place[1] * BRICK, place[2] * BRICK), False
        for row in range(top, bottom):
            for column in range(first_column(box, width), box[2], WIDTH):
                reach = load(through.reach, row * width + column)
                (x, y, z), (u, v, w), start, end = crossing(
                    through.rays, corner, iota(column), float(row), reach, _WHOLE
                )
                if not largest(end - start) > 0:
                    continue
                x, y, z = x + u * start + 0.5, y + v * start + 0.5, z + w * start + 0.5
                u, v, w = u * (end - start), v * (end - start), w * (end - start)
                for number, values in enumerate((x, y, z, u, v, w, sqrt(u * u + v * v + w * w), start, end)):
                    store(chords, number * WIDTH, values)
                for lane in range(WIDTH):
                    at, length = (row * width + column + lane) * WIDTH, chords[6, lane]
                    if not length > 0 or colours[row, column + lane, 3] > _OPAQUE:
                        continue
                    if not is_gathered:
                        _gather(lit, place[0], place[1], place[2], window)
                        is_gathered = True
                    steps, colour = math.ceil(length / step), load(colours, at)
                    before, each = alphas(colour, colour), np.float32(1) / np.float32(steps)
                    for number in range(steps):
                        t = (np.float32(number) + np.float32(0.5)) * each
                        value = _sample(
                            window, chords[0, lane] + chords[3, lane] * t, chords[1, lane] + chords[4, lane] * t,
                            chords[2, lane] + chords[5, lane] * t,
                        ) * (length * each)  # fmt: skip
                        colour += value * mean_clearness(alphas(value, value)) * (1 - alphas(colour, colour))
                    store(colours, at, colour)
                    start, end = broadcast(chords, 7 * WIDTH + lane), broadcast(chords, 8 * WIDTH + lane)
                    passed = clamped((iota(1) * (1 / WIDTH) - start) / (end - start))
                    store(cover, at, load(cover, at) + (alphas(colour, colour) - before) * passed)


def _scratch() -> tuple[np.ndarray, ...]:
    return aligned_empty((_SIDE * _SIDE * _ROW,)), aligned_empty((9, WIDTH))


def march_smoke(bricks: Bricks, raster: Raster, front: float, back: float, reach: np.ndarray, step: float) -> Smoke:
    """The bricks' values are RGBA: light scattered and light stopped, over one voxel. The step is in voxels."""
    colours, cover = np.zeros((2, raster.height, raster.width, WIDTH), np.float32)
    through = bricks.rays(raster, front, back, reach)
    across_threads(_march, bricks.grid, through, float(step), colours, cover, parts_each=2, scratch=_scratch)
    return Smoke(raster, np.ascontiguousarray(colours[..., :4].transpose(2, 0, 1)), reach, cover)
