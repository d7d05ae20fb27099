"""The scene's fire against physics, on coarse cells."""

import dataclasses

import numpy as np
import pytest

from fire_addon.core.scene_fire import model
from fire_addon.core.scene_fire.heat_release import PEAK_RATE, heskestad
from fire_addon.core.scene_fire.model import ForceField
from support.sceneries import box, burning, floor, scenery_of, sheet, simulated, solid, voxels

COARSE = {"cell_size": 0.04, "quality": "DRAFT", "smoke_height": 2}
FRAMES = range(1, 13)
EASTWARD = np.array([(0, 0, 1, 0), (0, 1, 0, 0), (-1, 0, 0, 0), (0, 0, 0, 1)], float)


def pool(x=0, side=0.4, z=0.002, **material):
    return burning(sheet((x, 0, z), (side, 0, 0), (0, side, 0), 4), **material)


def gathered(frames, name=model.FLAME):
    places, values = zip(*(voxels(frame, name) for frame in frames), strict=True)
    return np.concatenate(places), np.concatenate(values)


def middle(frames, name=model.FLAME):
    places, values = gathered(frames, name)
    return np.average(places, 0, values)


def reach(frames, name=model.FLAME, share=0.97):
    """The height below which this share lies."""
    places, values = gathered(frames, name)
    order = np.argsort(places[:, 2])
    return places[order, 2][np.searchsorted(np.cumsum(values[order], dtype=float), share * values.sum(dtype=float))]


def share_where(frames, is_there, name=model.FLAME):
    places, values = gathered(frames, name)
    return values[is_there(*places.T)].sum() / values.sum()


@pytest.fixture(scope="module")
def plain():
    return simulated(scenery_of([pool(), floor()]), FRAMES, **COARSE)


@pytest.mark.parametrize(("side", "cell"), [(0.25, 0.025), (2.5, 0.14)])
def test_flames_are_about_as_tall_as_heskestad_says(side, cell):
    frames = simulated(scenery_of([pool(side=side), floor()]), FRAMES, **COARSE | {"cell_size": cell})
    expected = heskestad(PEAK_RATE * side**2, side * np.sqrt(4 / np.pi))
    assert 0.6 < reach(frames) / expected < 1.7


def test_flames_that_meet_lean_together_and_grow():
    places = [(2, 0), *((0.2 * x, 0.2 * y) for x in (-1, 0, 1) for y in (-1, 0, 1))]
    blocks = [burning(box((x, y, 0.06), (0.12, 0.12, 0.12))) for x, y in places]
    places, light = gathered(simulated(scenery_of([*blocks, floor()]), FRAMES, **COARSE))
    in_crowd, over_blocks = places[:, 0] < 1, places[:, 2] - 0.12
    alone, together = (np.average(over_blocks.clip(0), weights=light * chosen) for chosen in (~in_crowd, in_crowd))
    assert together > 1.5 * alone
    assert (
        np.average(np.hypot(*places[:, :2].T), weights=light * in_crowd * (over_blocks > 0.3)) < 0.19
    )  # The blocks' is 0.22.


def test_flames_roll_under_a_ceiling_and_nothing_passes_it():
    crate, ceiling = burning(box((0, 0, 0.1), (0.35, 0.35, 0.2), 3)), solid(sheet((0, 0, 0.37), (6, 0, 0), (0, 6, 0)))
    free, frames = (simulated(scenery_of([crate, floor(), *more]), range(1, 7), **COARSE) for more in ([], [ceiling]))

    def is_beside(x, y, z):
        return np.maximum(abs(x), abs(y)) > 0.3

    assert share_where(free, lambda x, y, z: z > 0.39) > 0.1
    assert share_where(frames, lambda x, y, z: z > 0.39) == 0
    assert share_where(frames, lambda x, y, z: z > 0.42, model.DENSITY) == 0
    assert 0.2 < max(frame.embers[:, 2].max(initial=0) for frame in frames) < 0.42
    assert share_where(frames, is_beside) > 0.05 + 3 * share_where(free, is_beside)


def test_flames_pass_through_a_hole_once_it_has_burnt():
    positions, triangles = sheet((0, 0, 0.16), (3, 0, 0), (0, 3, 0), 30)
    is_middle = np.abs(positions[:, :2]).max(1) < 0.15
    lid = burning((positions, triangles), np.where(is_middle, 5, 1e9), 1, burn_away=1, flame_size=0)
    frames = simulated(scenery_of([pool(), floor(), lid]), range(1, 21), **COARSE)
    assert share_where(frames[:4], lambda x, y, z: z > 0.18) == 0
    assert share_where(frames[-6:], lambda x, y, z: z > 0.18) > 0.15


def test_flames_climb_the_side_of_a_wall_that_burns():
    wall = solid(box((0.1, 0, 1.5), (0.2, 4, 3)))
    patch = burning(sheet((-0.005, 0, 0.2), (0, 0.4, 0), (0, 0, 0.3), 4))
    frames = simulated(scenery_of([patch, wall, floor()]), FRAMES, **COARSE)
    places, light = gathered(frames)
    above = places[:, 2] > 0.4
    assert light[above].sum() > 0.15 * light.sum()
    assert places[:, 0].max() < 0.01 and np.average(places[above, 0], weights=light[above]) > -0.15


def test_flames_and_smoke_stay_behind_a_runner_and_the_domain_follows():
    def run(index, frame):
        return 5 * frame / 24 * (index == 0), 0, 0

    torch = burning(box((0, 0, 1.5), (0.15, 0.15, 0.15)))
    frames = simulated(scenery_of([torch, floor()], run), range(140, 145), **COARSE)
    places, light = voxels(frames[-1], model.FLAME)
    assert 29 < np.average(places[:, 0], weights=light) < 29.9 and places[:, 0].max() < 30.25
    assert middle(frames[-1:], model.DENSITY)[0] < 29
    # The trail is unbroken, although the torch moves further than its own width in a frame.
    assert np.histogram(places[:, 0], 8, (29.5, 29.98), weights=light)[0].min() > 0.01 * light.sum()


def test_a_keyed_wind_turns_flames_smoke_and_embers(plain):
    def wind(frame):
        return [ForceField("WIND", EASTWARD, 1.5 if frame < 8 else -1.5)]

    frames = simulated(scenery_of([pool(embers=3), floor()], fields=wind), range(1, 49), **COARSE)
    for name, least in (model.FLAME, 0.05), (model.DENSITY, 0.3):
        assert middle(frames[:6], name)[0] > least > abs(middle(plain, name)[0])
        assert middle(frames[-6:], name)[0] < -least
    assert frames[5].embers[:, 0].mean() > 0.15 and frames[-1].embers[:, 0].mean() < -0.15


def test_a_wind_that_falls_off_leaves_a_far_fire_upright():
    wind = ForceField("WIND", EASTWARD, 2, distance_max=3)
    frames = simulated(scenery_of([pool(), pool(20), floor()], fields=lambda _: [wind]), FRAMES, **COARSE)
    places, light = gathered(frames)
    near, far = (np.average(places[:, 0], weights=light * (abs(places[:, 0] - x) < 5)) - x for x in (0, 20))
    assert near > 0.08 and abs(far) < 0.04


def test_a_vortex_spins_the_air():
    def spin(strength):
        fields = [ForceField("VORTEX", np.eye(4), strength)]
        frames = simulated(scenery_of([pool(), floor()], fields=lambda _: fields), range(1, 4), **COARSE)
        places, velocity = gathered(frames, model.VELOCITY)
        return np.sum(places[:, 0] * velocity[:, 1] - places[:, 1] * velocity[:, 0]) / np.sum(places[:, :2] ** 2)

    assert spin(2) > 0.8 and spin(-2) < -0.8


def test_each_material_gives_its_own_smoke():
    pale, black = {"smoke": 0.3, "smoke_colour": (0.5, 0.5, 0.5)}, {"smoke": 1.2, "smoke_colour": (0.02, 0.02, 0.02)}
    frames = simulated(scenery_of([pool(-1.2, **pale), pool(1.2, **black), floor()]), FRAMES, **COARSE)
    assert share_where(frames, lambda x, y, z: x > 0, model.DENSITY) > 0.7
    places, colours = gathered(frames, model.SMOKE_COLOUR)
    for x, expected in (-1.2, 0.5), (1.2, 0.02):
        over = np.linalg.norm(places - (x, 0, 0.8), axis=1) < 0.2
        assert np.median(colours[over]) == pytest.approx(expected, abs=0.06)


def test_smoke_rises_far_above_the_flames_and_further_when_asked(plain):
    taller = simulated(scenery_of([pool(), floor()]), range(1, 3), **COARSE | {"smoke_height": 6})
    assert reach(plain, model.DENSITY) > 1.5 * reach(plain)
    assert reach(taller, model.DENSITY) > 1.5 * reach(plain, model.DENSITY)


def test_no_grid_ends_in_a_flat_edge(plain):
    """What a box cut off would pile up in the outermost layer of voxels."""
    for frame in plain:
        for name in model.FLAME, model.DENSITY:
            places, values = voxels(frame, name)
            for outward in (*places.T, *-places.T[:2]):
                assert values[outward > outward.max() - 1e-4].sum() < 0.01 * values.sum()


def test_a_material_without_smoke_or_embers_gives_none(plain):
    frames = simulated(scenery_of([pool(smoke=0, embers=0), floor()]), range(1, 3), **COARSE)
    assert not len(gathered(frames, model.DENSITY)[1]) and not any(len(frame.embers) for frame in frames)
    assert len(gathered(frames)[1]) and all(len(frame.embers) for frame in plain)


def test_the_glows_hold_the_flames_light_and_flicker_with_it(plain):
    totals = []
    for frame in plain:
        (places, light), glows = voxels(frame, model.FLAME), frame.glows.astype(float)
        totals.append(glows[:, model.GLOW_LIGHT].sum())
        assert totals[-1] == pytest.approx(light.sum() * frame.grids[0].voxel_size ** 3, rel=0.01)
        centre = np.average(glows[:, model.GLOW_PLACE], 0, glows[:, model.GLOW_LIGHT])
        assert centre == pytest.approx(np.average(places, 0, light), abs=0.01)
    assert np.std(totals) > 0.02 * np.mean(totals)


def test_a_match_has_a_steady_flame_with_a_blue_foot():
    stick = burning(box((0, 0, 0), (0.012, 0.002, 0.002), 3))
    frames = simulated(scenery_of([stick]), range(1, 4), cell_size=0.002, quality="DRAFT", smoke_height=2)
    heights = [reach([frame]) for frame in frames]
    assert 0.012 < min(heights) <= max(heights) < min(0.07, 1.25 * min(heights))
    assert middle(frames, model.BLUE)[2] < 0.4 * middle(frames)[2]


def test_flames_keep_real_time_at_any_frame_rate(plain):
    scenery = dataclasses.replace(scenery_of([pool(), floor()]), frame_seconds=1 / 60)
    frames = simulated(scenery, range(1, 31), **COARSE)
    speeds = [np.percentile(gathered(each, model.VELOCITY)[1][:, 2], 99) for each in (plain, frames)]
    assert speeds[1] == pytest.approx(speeds[0], rel=0.25) and reach(frames) == pytest.approx(reach(plain), rel=0.3)


def test_the_fire_starts_with_its_burn_and_dies_after_it():
    frames = simulated(scenery_of([pool(ignition=4.0, frames=10), floor()]), range(1, 41), **COARSE)
    is_lit = [len(voxels(frame, model.FLAME)[1]) > 0 for frame in frames]
    assert not any(is_lit[:4]) and all(is_lit[5:13]) and not any(is_lit[32:])
