"""A scene's simulation is repeatable, and is planned and refused before it starts."""

import dataclasses

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fire_addon.core.scene_fire import model
from fire_addon.core.scene_fire.boxes import BLOCK, Margins, refit
from fire_addon.core.scene_fire.cell_kernels import as_leaves, blurred
from fire_addon.core.scene_fire.forces import GALE, air_velocity
from fire_addon.core.scene_fire.model import ForceField
from fire_addon.core.scene_fire.plan import plan_fire
from fire_addon.core.scene_fire.simulate import simulate_scene
from fire_addon.errors import InputError
from fire_addon.settings.simulation import MOST_FRAMES, SimulationSettings
from support.sceneries import box, burning, floor, scenery_of, simulated, solid, voxels
from support.threads import use_threads

SETTINGS = {"cell_size": 0.04, "voxel_size": 0.01, "smoke_height": 1.5}


def block(size=0.25, x=0, **material):
    return burning(box((x, 0, size / 2), (size, size, size), 3), **material)


def busy(*more):
    """Two materials, a moving obstacle and a changing wind."""
    meshes = [solid(box((0, 0, 0.6), (0.2, 0.2, 0.05))), block(), block(0.15, 0.5, smoke=1), floor(), *more]
    return scenery_of(
        meshes,
        lambda index, frame: (0.3 * np.sin(frame / 4) * (index == 0), 0, 0),
        lambda frame: [ForceField("TURBULENCE", np.eye(4), 1 + np.sin(frame / 5), size=1)],
    )


def assert_same(frames, others):
    assert [frame.frame for frame in frames] == [frame.frame for frame in others]
    for frame, other in zip(frames, others, strict=True):
        assert np.array_equal(frame.embers, other.embers) and np.array_equal(frame.glows, other.glows)
        for grid, again in zip(frame.grids, other.grids, strict=True):
            assert np.array_equal(grid.leaves, again.leaves) and np.array_equal(grid.values, again.values), grid.name


def test_a_resumed_simulation_is_exactly_the_one_that_never_stopped(monkeypatch):
    plan = plan_fire(scenery := busy(), range(1, 10), SimulationSettings(**SETTINGS))
    with monkeypatch.context() as patch:
        patch.setattr("numba.config.NUMBA_NUM_THREADS", 12)  # Its stages are then at different frames.
        whole = list(simulate_scene(scenery, plan, state_every=4))
    assert [frame.frame for frame in whole if frame.state] == [4, 8]
    assert_same(list(simulate_scene(scenery, plan, whole[3].state)), whole[4:])


def test_the_number_of_threads_changes_nothing(monkeypatch):
    runs = []
    for count in 1, 13:
        use_threads(monkeypatch, count)
        runs.append(simulated(busy(block(0.1, 5)), range(1, 3), **SETTINGS))
    assert_same(*runs)


def seen(frame):
    places, light = voxels(frame, model.FLAME)
    return np.histogram2d(places[:, 0], places[:, 2], (10, 14), ((-0.4, 0.4), (0, 1.12)), weights=light)[0].ravel()


def changes(frames):
    """From the mean fire, which any seed has."""
    pictures = np.array([seen(frame) * frame.grids[0].voxel_size ** 3 for frame in frames])
    return (pictures - pictures.mean(0)).ravel(), pictures.sum()


def test_draft_shows_the_same_fire_and_a_seed_another():
    scenery, frames = scenery_of([block(), floor()]), range(1, 17)
    final, draft, other = (
        simulated(scenery, frames, **SETTINGS | more)
        for more in ({}, {"quality": "DRAFT"}, {"quality": "DRAFT", "seed": 1})
    )
    assert draft[0].grids[0].voxel_size == 2 * final[0].grids[0].voxel_size
    assert all(np.array_equal(one.embers, two.embers) for one, two in zip(final, draft, strict=True))
    (expected, light), (same, draft_light), (different, _) = map(changes, (final, draft, other))
    assert np.corrcoef(expected, same)[0, 1] > 0.8 and np.corrcoef(expected, different)[0, 1] < 0.4
    assert draft_light == pytest.approx(light, rel=0.25)


def test_turbulence_tears_the_flames():
    def sheet_for_its_fuel(amount):
        frames = simulated(scenery_of([block(), floor()]), range(1, 5), **SETTINGS, turbulence=amount)
        fuel = np.concatenate([voxels(frame, model.FUEL)[1] for frame in frames])
        return np.mean(fuel[fuel > 0.06] < 0.2)

    assert sheet_for_its_fuel(2) > 1.1 * sheet_for_its_fuel(0)


@pytest.mark.parametrize("size", [0.003, 0.3, 10])
def test_the_plan_suits_a_match_and_a_house(size):
    plan = plan_fire(scenery_of([block(size), floor()]), range(1, 101), SimulationSettings())
    assert 0.5 * size < plan.flame_height < 10 * size and 12 < plan.flame_height / plan.cell < 50
    assert plan.voxel <= plan.cell / 4 and 0 < plan.seconds < 1000 and 0 < plan.bytes < 1e10


def test_distance_between_fires_costs_nothing():
    near, far = (
        plan_fire(scenery_of([block(), block(x=gap), floor()]), range(1, 9), SimulationSettings()) for gap in (5, 150)
    )
    assert far.cell == pytest.approx(near.cell, rel=0.02) and far.seconds == pytest.approx(near.seconds, rel=0.3)


@pytest.mark.parametrize(
    ("mesh", "frames", "settings", "message"),
    [
        (block(), range(MOST_FRAMES + 1), {}, "10,000 frames"),
        (block(), range(1, 9), {"voxel_size": 1e-5}, "Raise Voxel Size"),
        (block(ignition=50.0), range(1, 9), {}, "Nothing is in flames"),
        (block(x=1e5), range(1, 9), {}, "of the world's origin"),
        (dataclasses.replace(block(), positions=block().positions * np.nan), range(1, 9), {}, "not a finite number"),
    ],
)
def test_what_cannot_be_simulated_is_refused_by_the_plan(mesh, frames, settings, message):
    with pytest.raises(InputError, match=message):
        plan_fire(scenery_of([mesh]), frames, SimulationSettings(**settings))


_BLOCKS = st.lists(st.tuples(*[st.integers(-30, 30)] * 2, st.integers(0, 30)), min_size=1, max_size=12).map(np.array)


@given(_BLOCKS, _BLOCKS, st.booleans())
def test_boxes_hold_every_block_with_air_round_it_and_never_overlap(before, blocks, has_ground):
    margins = Margins(2, 1, 3, has_ground)
    boxes = refit(refit([], np.concatenate([before, blocks]), margins), blocks, margins)
    assert not any(one.overlap(two) for index, one in enumerate(boxes) for two in boxes[:index])
    for offset in (0, 0, 0), (-2, 2, 3), (2, -2, 0):
        assert (sum(item.holds(BLOCK * (blocks + offset)) for item in boxes) == 1).all()


@given(st.integers(0, 99), st.floats(0.3, 3))
def test_a_blur_is_the_gaussian_sum(seed, deviation):
    values = np.random.default_rng(seed).random((5, 3, 6), np.float32)
    gaps = [np.arange(-1, side + 1)[:, None] - np.arange(side) for side in values.shape]
    total = np.exp(-0.5 * (np.arange(-40, 41) / deviation) ** 2).sum()
    expected = np.einsum("ai,bj,ck,ijk->abc", *(np.exp(-0.5 * (gap / deviation) ** 2) / total for gap in gaps), values)
    assert blurred(values, deviation) == pytest.approx(expected, abs=0.015)


@given(st.integers(0, 99), st.tuples(*[st.integers(0, 7)] * 3))
def test_cells_keep_their_places_in_leaves(seed, first):
    random = np.random.default_rng(seed)
    values, near = 1 + random.random((3, 12, 4, 17), np.float32), random.random((12, 4, 17)) < 0.02
    bricks, pool = as_leaves(values, near, first)
    leaf, *within = np.nonzero(pool[..., 0])
    cells = 8 * bricks[leaf] + np.transpose(within) - first
    assert len(cells) == near.sum() and near[*cells.T].all() and pool.any((1, 2, 3, 4)).all()
    assert np.array_equal(pool[leaf, *within], values[:, *cells.T].T)


@given(st.integers(0, 99), st.floats(0.2, 5))
def test_turbulence_compresses_no_air(seed, size):
    field, step = ForceField("TURBULENCE", np.eye(4), 2, size=size, seed=seed), 0.01 * size
    places = np.random.default_rng(seed).normal(0, 3, (3, 20))

    def slope(axis):
        ahead, behind = (places + side * step * np.eye(3)[axis, :, None] for side in (1, -1))
        return air_velocity([field], *ahead, 1.5)[axis] - air_velocity([field], *behind, 1.5)[axis]

    assert np.abs(slope(0) + slope(1) + slope(2)).max() < 0.02 * np.abs(slope(0)).max()


def test_a_wind_made_for_cloth_levels_off():
    assert 0.95 * GALE < air_velocity([ForceField("WIND", np.eye(4), 500)], 0, 0, 0, 0)[2] <= GALE
