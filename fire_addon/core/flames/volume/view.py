"""Looks through the fuel. Light comes from the thin sheet where it runs out, brightest where seen edge-on."""

import math
from typing import Any

import numpy as np

from ....settings.flames import has_smoke
from ...jit import helper, kernel
from ...lanes import WIDTH, load, magnitude, maximum, minimum, previous, running_total, splat, store, total
from ...threads import across_threads
from ..plan import FirePlan
from .grid import GHOSTS, Grid

_SHEET_START, _SHEET_WIDTH = 0.06, 0.075  # in fuel


def _taps(places: np.ndarray, voxels: int, wraps: bool) -> tuple[np.ndarray, np.ndarray]:
    """For each pixel: the first of four voxels, or -1 outside the grid, and their Mitchell weights."""
    places = places % voxels if wraps else places
    cell = np.floor(places)
    t = np.abs((places - cell)[:, None] - (-1, 0, 1, 2))
    weights = np.where(t < 1, 7 * t**3 - 12 * t**2 + 16 / 3, -7 / 3 * t**3 + 12 * t**2 - 20 * t + 32 / 3) / 6
    return np.where((cell >= -1) & (cell < voxels), cell + GHOSTS - 1, -1).astype(np.int64), weights.astype(np.float32)


@helper
def _blend_four(values: np.ndarray, at: int, stride: int, weights: np.ndarray, which: int) -> Any:
    near = load(values, at + stride) * weights[which, 1] + load(values, at + 2 * stride) * weights[which, 2]
    return near + load(values, at) * weights[which, 0] + load(values, at + 3 * stride) * weights[which, 3]


@helper
def _let_through(thickness: Any) -> Any:
    """Close to exp(-thickness)."""
    eighth = thickness * 0.125
    growth = eighth * (eighth * 0.5 + 1) + 1
    growth *= growth
    growth *= growth
    return 1 / (growth * growth)


@kernel
def _cast_shadows(soot: np.ndarray, density: float, tile: bool, shadows: np.ndarray) -> None:
    """Sweep light down through the soot, from the upper left and the front."""
    rows, columns, depth = soot.shape
    for y in range(rows - 2, -1, -1):
        for x in range(GHOSTS, columns - GHOSTS):
            here = (y * columns + x) * depth
            above = here + columns * depth
            for z in range(WIDTH, depth, WIDTH):
                # Mixing two neighbours softens the shadows, as scattering does.
                shadow = load(shadows, above - depth + z - 1) * 0.72 + load(shadows, above + z - 1) * 0.26
                store(shadows, here + z, maximum(shadow + load(soot, here + z) * density - 1e-4, 0))
        if tile:
            for at in range(y * columns * depth, (y * columns + GHOSTS) * depth, WIDTH):
                store(shadows, at, load(shadows, at + (columns - 2 * GHOSTS) * depth))
                store(shadows, at + (columns - GHOSTS) * depth, load(shadows, at + GHOSTS * depth))


@kernel
def _project(
    part: int, parts: int, fields: np.ndarray, shadows: np.ndarray, spans: np.ndarray,
    first_rows: np.ndarray, row_weights: np.ndarray, first_columns: np.ndarray, column_weights: np.ndarray,
    body: float, density: float, out: np.ndarray,
) -> None:  # fmt: skip
    """Write glow, and with soot also cover and shade. `spans` bounds what is live along z."""
    _, rows, columns, depth = fields.shape
    slab, smoky = columns * depth, len(fields) > 1
    line = np.zeros((3, columns, depth), np.float32)
    for pixel_y in range(part, len(first_rows), parts):
        y = first_rows[pixel_y]
        if y < 0:
            continue
        for x in range(columns):
            for z in range(spans[y + 1, x, 2] + WIDTH, spans[y + 1, x, 3] + WIDTH, WIDTH):
                at = x * depth + z
                store(line, at, _blend_four(fields, y * slab + at, slab, row_weights, pixel_y))
                if smoky:
                    store(line, slab + at, _blend_four(fields, (rows + y) * slab + at, slab, row_weights, pixel_y))
                    store(line, 2 * slab + at, _blend_four(shadows, y * slab + at, slab, row_weights, pixel_y))
        for pixel_x in range(len(first_columns)):
            x = first_columns[pixel_x]
            if x < 0 or spans[y + 1, x + 1, 0] >= spans[y + 1, x + 1, 1]:
                continue
            glow = shade = cover = splat(0)
            before, thickness = splat(-_SHEET_START / _SHEET_WIDTH), np.float32(0)
            for z in range(spans[y + 1, x + 1, 0] + WIDTH, spans[y + 1, x + 1, 1] + WIDTH, WIDTH):
                at = x * depth + z
                now = (_blend_four(line, at, depth, column_weights, pixel_x) - _SHEET_START) * (1 / _SHEET_WIDTH)
                last, before = previous(before, now), now
                # The sheet's integral is t^2 / (1 + t^2). Its exact mean between two samples keeps a thin sheet smooth.
                a, b = maximum(last, 0), maximum(now, 0)
                light = (
                    (a + b) * (magnitude(b - a) + 1e-4) / ((a * a + 1) * (b * b + 1) * (magnitude(now - last) + 1e-4))
                )
                light += minimum((a + b) * 0.08, 1.5) * body
                if smoky:
                    soot = maximum(_blend_four(line, slab + at, depth, column_weights, pixel_x), 0) * density
                    behind = running_total(soot) + thickness
                    seen = _let_through(behind - soot)
                    hidden = seen - _let_through(behind)
                    cover += hidden
                    shadow = maximum(_blend_four(line, 2 * slab + at, depth, column_weights, pixel_x), 0)
                    shade += hidden * (_let_through(shadow) * 0.85 + 0.15 / (shadow * 0.3 + 1))
                    light *= seen
                    thickness += total(soot)
                glow += light
            out[0, pixel_y, pixel_x] = total(glow)
            if smoky:
                out[1, pixel_y, pixel_x], out[2, pixel_y, pixel_x] = total(cover), total(shade)


@kernel
def _find_spans(live: np.ndarray, refine: int, tile: bool, spans: np.ndarray) -> None:
    """Per column of voxels: the live range of z within reach of a pixel's taps, then that of its neighbours too."""
    rows, columns, chunks = live.shape
    own = np.empty((rows, columns, 2), np.int32)
    for y in range(rows):
        for x in range(columns):
            near, far = chunks, 0
            for chunk in range(chunks):
                if live[y, x, chunk]:
                    near, far = min(near, chunk), chunk + 1
            own[y, x, 0], own[y, x, 1] = near * WIDTH, far * WIDTH
    for y in range(spans.shape[0]):
        top, bottom = min(max(y - GHOSTS + 1, 0) // refine, rows - 1), min(max(y - GHOSTS, 0) // refine, rows - 1)
        for x in range(spans.shape[1]):
            near, far = chunks * WIDTH, 0
            for voxel in range(x - GHOSTS, x - GHOSTS + 2):
                cell = voxel // refine % columns if tile else min(max(voxel, 0) // refine, columns - 1)
                near = min(near, own[top, cell, 0], own[bottom, cell, 0])
                far = max(far, own[top, cell, 1], own[bottom, cell, 1])
            spans[y, x, 0], spans[y, x, 1] = near, far
        for x in range(spans.shape[1]):
            near, far = chunks * WIDTH, 0
            for other in range(max(x - 2, 0), min(x + 2, spans.shape[1])):
                near, far = min(near, spans[y, other, 0]), max(far, spans[y, other, 1])
            spans[y, x, 2], spans[y, x, 3] = near, far


class View:
    def __init__(self, setup: FirePlan, grid: Grid) -> None:
        settings, frame = setup.settings, setup.framing.frame
        self.grid, self.settings, self._voxel = grid, settings, grid.cell / grid.refine
        self._samples = min(4, math.ceil(frame.height / settings.height / self._voxel / 0.8))
        y, x = frame.centres(settings.height * self._samples, settings.width * self._samples)
        rows, columns = grid.shape[0] * grid.refine, grid.shape[1] * grid.refine
        self._taps = (
            *_taps((y[::-1] - grid.corner[0]) / self._voxel - 0.5, rows, False),
            *_taps((x - grid.corner[1]) / self._voxel - 0.5, columns, grid.tile),
        )
        self._spans = np.empty((rows + 2 * GHOSTS, columns + 2 * GHOSTS, 4), np.int32)
        self._shadows = grid.field(grid.refine)

    def look(self, fields: np.ndarray, live: np.ndarray) -> np.ndarray:
        """Glow, in flame heights of sheet crossed; then the smoke's cover and shade, if there is any."""
        settings, samples = self.settings, self._samples
        length = self._voxel / settings.flame_height
        density = 22 * settings.smoke * length
        _find_spans(live, self.grid.refine, self.grid.tile, self._spans)
        if has_smoke(settings):
            _cast_shadows(fields[1], 1.2 * density, self.grid.tile, self._shadows)
        out = np.zeros(
            (3 if has_smoke(settings) else 1, settings.height * samples, settings.width * samples), np.float32
        )
        body = 0.5 * settings.body + 4 * settings.body**3
        across_threads(_project, fields, self._shadows, self._spans, *self._taps, body, density, out, share=0.5)
        if samples > 1:
            out = np.mean([out[:, j::samples, i::samples] for j in range(samples) for i in range(samples)], 0)
        out[0] *= np.float32(length)
        return out
