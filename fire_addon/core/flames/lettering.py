"""A burning shape glows more than the flames that cross it, so that it can be read."""

import dataclasses
import functools

import numpy as np

from ..image.layers import LightLayers
from ..image.masks import place_mask
from ..image.resample import warp
from ..maths import Bounds
from ..plan import FirePlan
from ..sparse import BRICK, Lattice, SparseField
from ..timing import flame_seconds
from ..voxel_grid import VoxelGrid

_FLAMES, _FLAMES_OVER_SHAPE, _SHAPE = 0.66, 0.25, 0.4
_EDGE_ON = 0.05
_FRAMES_TO_LIGHT = 4


class Lettering:
    def __init__(self, fire: FirePlan, mask: np.ndarray) -> None:
        self._fire, self._mask = fire, mask
        self._slab: VoxelGrid | None = None

    @functools.cached_property
    def _picture(self) -> np.ndarray:
        """The shape as the view shows it."""
        view, size = self._fire.framing.view, self._fire.settings.size
        if view.is_square_on:
            up, across = view.frame.centres(view.rows, view.columns)
            return place_mask(self._mask, up[::-1], across, size, 0)
        if abs(np.linalg.det(view.axes[:2, ::2])) < _EDGE_ON:
            return np.zeros((view.rows, view.columns), np.float32)
        pixel = max(view.frame.height / view.rows, size / 4096)
        places = np.arange(-2, size / pixel + 3) * pixel
        flat = place_mask(self._mask, places, places - 0.5 * size, size, 0)
        corner = np.array([places[0] - 0.5 * size, 0, places[0]])
        start, *steps = view.pixels(corner + np.array([[0, 0, 0], [0, 0, pixel], [pixel, 0, 0]]))
        matrix = np.linalg.inv(np.transpose(steps - start))
        return warp(flat, matrix, -matrix @ start, (view.rows, view.columns))

    def _in_grid(self, flame: VoxelGrid) -> VoxelGrid:
        """The shape as a slab in the flame's grid, a few voxels thick."""
        size, voxel = self._fire.settings.size, flame.voxel_size
        x, y, z = (
            int(count) + 1 for count in (np.array([0.5 * size, 2 * voxel, size]) - flame.origin) / voxel // BRICK
        )
        corner = np.subtract(flame.origin, 0.5 * voxel)

        def slab(x: np.ndarray, y: np.ndarray, z: np.ndarray) -> np.ndarray:
            profile = np.maximum(1 - np.abs(y) / (2 * voxel), 0) / (2 * voxel)
            return place_mask(self._mask, z, x, size, 0).T[:, None] * profile[:, None]

        lattice = Lattice((corner[0], corner[1], corner[2]), voxel, (x, y, z))
        field = SparseField.from_function(lattice, Bounds((-size, -2 * voxel, 0), (size, 2 * voxel, size)), slab)
        return dataclasses.replace(flame, leaves=field.live().astype(np.int32), values=field.values())

    def add_to(self, light: LightLayers, frame: int) -> LightLayers:
        timing, grids = self._fire.timing, list(light.grids)
        glow = _SHAPE * timing.feed(frame * timing.frame_seconds, flame_seconds(self._fire.settings))
        glow *= min(1, (frame + 1) / _FRAMES_TO_LIGHT) if timing.one_shot else 1
        for index, grid in enumerate(grids):
            if grid.name == "flame":
                self._slab = self._slab or self._in_grid(grid)
                grids[index] = grid.scaled(_FLAMES).plus(self._slab.scaled(glow))
        heat = _FLAMES * light.heat + self._picture * (_FLAMES_OVER_SHAPE * light.heat + np.float32(glow))
        return dataclasses.replace(light, heat=heat, grids=tuple(grids))
