"""The grid `temperature`, from the light round each place.

A picture colours a pixel by the light summed along its ray, which no volume shader can know. The nearest thing to it
is that sum averaged over all the rays through a place: the light, blurred by 1 / distance². A pyramid gives that.
"""

from collections.abc import Sequence

import numpy as np

from ..maths import aligned_empty
from ..sparse import BRICK
from ..voxel_grid import COOLEST, HOTTEST, VoxelGrid

_HOTTEST_HEAT = 1.5
# Each coarser level counts for less than 1 / distance² would have it, which keeps veils dark beside a bright core.
_FINEST_WEIGHT, _FALL_OFF = 5.0, 0.45
_HALF = BRICK // 2


def _halved(values: np.ndarray) -> np.ndarray:
    """The mean of each 2x2x2, over the last three axes, whose lengths are even."""
    values = values[..., ::2, :, :] + values[..., 1::2, :, :]
    values = values[..., ::2, :] + values[..., 1::2, :]
    return (values[..., ::2] + values[..., 1::2]) * np.float32(1 / 8)


def _blurred(values: np.ndarray) -> np.ndarray:
    """By 1, 2, 1 along each axis. In a rim of zeros, that is six sums of the flat array with itself shifted."""
    shape = tuple(side + 2 for side in values.shape)
    given, spare = aligned_empty(shape), aligned_empty(shape)
    given.fill(0)
    np.multiply(values, np.float32(1 / 64), out=given[1:-1, 1:-1, 1:-1])
    flat, sums = given.ravel(), spare.ravel()
    for step in shape[1] * shape[2], shape[2], 1:
        np.add(flat[:-step], flat[step:], out=sums[:-step])
        np.add(sums[: -2 * step], sums[step:-step], out=flat[step:-step])
    return given[1:-1, 1:-1, 1:-1]


def _mean_ray_sum(light: np.ndarray, voxel: float, weight: float) -> np.ndarray:
    total = np.multiply(light, np.float32(weight * voxel), out=aligned_empty(light.shape))
    if max(light.shape) > 2:
        even = np.pad(light, [(0, side % 2) for side in light.shape]) if any(np.mod(light.shape, 2)) else light
        coarse = _mean_ray_sum(_halved(even), 2 * voxel, _FALL_OFF * weight).repeat(2, 2)
        for x, y in np.ndindex(2, 2):
            some = total[x::2, y::2]
            some += coarse[tuple(map(slice, some.shape))]
    return _blurred(total)


def temperatures(light: np.ndarray, voxel: float, kelvin: float) -> np.ndarray:
    """From light per metre, as (x, y, z)."""
    heat = np.minimum(_mean_ray_sum(light, voxel, _FINEST_WEIGHT), _HOTTEST_HEAT, out=aligned_empty(light.shape))
    heat *= np.float32(kelvin * (HOTTEST - COOLEST) / _HOTTEST_HEAT)
    heat += np.float32(kelvin * COOLEST)
    return np.asarray(heat)


def _as_leaves(dense: np.ndarray, side: int) -> np.ndarray:
    """A view of shape (x, y, z, side, side, side)."""
    x, y, z = (length // side for length in dense.shape)
    return dense.reshape(x, side, y, side, z, side).transpose(0, 2, 4, 1, 3, 5)


def temperature_grid(lights: Sequence[VoxelGrid], kelvin: float) -> VoxelGrid:
    """From grids of light per metre that share their voxels. It has voxels twice as large, and only near the light."""
    voxel, (x, y, z) = 2 * lights[0].voxel_size, (start + lights[0].voxel_size / 2 for start in lights[0].origin)
    leaves = np.concatenate([grid.leaves for grid in lights])
    # A margin, so that no renderer blends the temperature of a flame's edge with the empty grid's.
    low, high = ((leaves.min(0) - 1) // 2, (leaves.max(0) + 1) // 2) if len(leaves) else np.zeros((2, 3), int)
    light = np.zeros(BRICK * (high - low + 1), np.float32)
    for grid in lights:
        _as_leaves(light, _HALF)[*(grid.leaves - 2 * low).T] += _halved(grid.values)
    is_near = _as_leaves(_blurred(light) > 0, BRICK)
    live = np.argwhere(is_near.any(axis=(3, 4, 5)))
    values = _as_leaves(temperatures(light, voxel, kelvin), BRICK)[*live.T] * is_near[*live.T]
    return VoxelGrid("temperature", voxel, (x, y, z), (live + low).astype(np.int32), values)
