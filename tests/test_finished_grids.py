"""The grids that follow from a frame's light: its temperature, and its sparks."""

import numpy as np
import pytest

from fire_addon.core.render.streaks import with_streaks
from fire_addon.core.render.temperature import temperature_grid
from support.volumes import sparse


def voxels(grid):
    """The places, (count, 3) in metres, and the values of the voxels that are not empty."""
    leaf, *within = np.nonzero(grid.values)
    indices = 8 * grid.leaves[leaf] + np.transpose(within)
    return grid.origin + grid.voxel_size * indices, grid.values[leaf, *within]


@pytest.mark.parametrize("first_leaf", [(0, 0, 0), (-3, 1, -2)])
def test_the_temperature_covers_the_light_and_is_highest_in_the_middle_of_its_thickest_part(first_leaf):
    light = np.zeros((48, 16, 16))
    light[4:12, 4:12, 4:12], light[40, :, :] = 8, 8
    flame = sparse("flame", light, 0.01, (1, 2, 3), first_leaf)
    places, kelvin = voxels(temperature_grid([flame], 2000))
    lit, _ = voxels(flame)
    gaps = np.abs(lit[:, None] - places).max(axis=2)
    assert ((gaps < 0.02).sum(axis=1) == 8).all() and gaps.min(axis=0).max() < 0.04
    is_core, middle = places[:, 0] < lit[:, 0].mean(), lit[:512].mean(axis=0)
    assert np.allclose(places[is_core].mean(axis=0), middle) and np.abs(places[kelvin.argmax()] - middle).max() < 0.011
    assert 1100 <= kelvin.min() < kelvin[~is_core].max() < kelvin[is_core].max() - 100 < 2100


def test_the_temperature_levels_off_and_is_empty_without_light():
    assert voxels(temperature_grid([sparse("flame", np.full((8, 8, 8), 1e4))], 2000))[1].max() == pytest.approx(2200)
    assert not len(temperature_grid([sparse("flame", np.zeros((8, 8, 8)))], 2000).leaves)


def test_a_streak_lies_between_its_ends_and_a_ray_across_it_sums_to_its_heat():
    empty = sparse("flame", np.zeros((8, 8, 8)), 0.01, (0.5, 0, 0))
    places, light = voxels(
        with_streaks(empty, np.array([[-0.3, 0.2, 1.2]]), np.array([[-0.3, 0.2, 1.0]]), np.array([2]))
    )
    assert np.allclose(np.average(places, 0, light), (-0.3, 0.2, 1.118), atol=0.002)
    assert light[np.abs(places[:, 2] - 1.1) < 0.001].sum() * 0.01 == pytest.approx(2 * 0.65, rel=0.02)
