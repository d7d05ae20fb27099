"""Thin lines of light, such as sparks, as voxels."""

import dataclasses

import numpy as np

from ..sparse import BRICK
from ..voxel_grid import VoxelGrid

_CORNERS = np.indices((2, 2, 2)).reshape(3, -1).T
_SAMPLES_PER_VOXEL, _MOST_SAMPLES = 2, 64
_TAIL_FADE = 0.7


def with_streaks(grid: VoxelGrid, heads: np.ndarray, tails: np.ndarray, heats: np.ndarray) -> VoxelGrid:
    """Add lines a voxel thick. The ends are (count, 3) in metres; a ray across a line sums to about its heat."""
    if not len(heats):
        return grid
    heads, tails = ((ends - grid.origin) / grid.voxel_size for ends in (heads, tails))
    lengths = np.maximum(np.linalg.norm(tails - heads, axis=1), 1)
    samples = min(int(_SAMPLES_PER_VOXEL * lengths.max()), _MOST_SAMPLES)
    along = (np.arange(samples) + 0.5) / samples
    places = (heads[:, None] + (tails - heads)[:, None] * along[:, None]).reshape(-1, 1, 3)
    amounts = np.outer(heats * lengths / (samples * grid.voxel_size), 1 - _TAIL_FADE * along).reshape(-1, 1)
    voxels = np.floor(places).astype(np.int32) + _CORNERS
    shares = (1 - np.abs(voxels - places)).prod(axis=2)
    leaves, within = np.divmod(voxels.reshape(-1, 3), BRICK)
    keys = np.ravel_multi_index(tuple((leaves - leaves.min(0)).T), np.ptp(leaves, axis=0) + 1)
    _, firsts, slots = np.unique(keys, return_index=True, return_inverse=True)
    values = np.zeros((len(firsts), BRICK, BRICK, BRICK), np.float32)
    np.add.at(values, (slots, *within.T), (amounts * shares).ravel())
    return grid.plus(dataclasses.replace(grid, leaves=leaves[firsts].astype(np.int32), values=values))
