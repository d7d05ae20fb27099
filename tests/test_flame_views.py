"""A bake from any side, as a volume, and round obstacles."""

import dataclasses
import re

import numpy as np
import pytest

from fire_addon.core.emitters.beds import Shaped
from fire_addon.core.emitters.catalogue import SOURCES
from fire_addon.core.flames.sequence import light_frames, plan
from fire_addon.errors import InputError
from fire_addon.settings.flames import check
from support.flames import lights, pictures, preset
from support.fluid import box, quad
from support.places import ROOT


def lit_voxels(light, name="flame"):
    grid = next(grid for grid in light.grids if grid.name == name)
    leaf, *within = np.nonzero(grid.values)
    places = grid.origin + grid.voxel_size * (8 * grid.leaves[leaf] + np.transpose(within))
    return places, grid.values[grid.values != 0] * grid.voxel_size**3


@pytest.mark.parametrize("turn, tilt", [(0, 0), (45, 30), (-120, 60), (0, 90)])
def test_a_sheet_shows_the_volume_from_its_angle_and_whole(turn, tilt):
    fire = plan(preset("campfire", wind=1.5, view_turn=turn, view_tilt=tilt, width=96, height=96, glow=0), volume=True)
    light, frame = next(light_frames(fire)), fire.framing.frame
    (places, watts), (y, x) = lit_voxels(light), frame.centres(96, 96)
    turn, tilt = np.radians([turn, tilt])
    right = places @ (np.cos(turn), np.sin(turn), 0)
    up = places @ (-np.sin(turn) * np.sin(tilt), np.cos(turn) * np.sin(tilt), np.cos(tilt))
    seen = np.average(x, weights=light.heat.sum(0)), np.average(y[::-1], weights=light.heat.sum(1))
    assert seen == pytest.approx(np.average([right, up], 1, watts), abs=0.015)
    assert light.heat.sum() * (frame.width / 96) ** 2 == pytest.approx(watts.sum(), rel=0.15)


def test_a_campfire_is_as_deep_as_it_is_wide():
    places, watts = map(
        np.concatenate, zip(*map(lit_voxels, lights(preset("campfire", frames=32), volume=True)), strict=True)
    )
    across, deep = np.sqrt(np.average(places[:, :2] ** 2, 0, watts))
    assert deep == pytest.approx(across, rel=0.25) and places[:, 2].min() > 0


def test_letters_are_foreshortened_as_the_view_turns():
    def width(turn):
        fire = preset("logo", view_turn=turn, width=96, frames=2, flame_height=0.2, size=1.0)
        letters = lights(fire)[0].heat.max(0) > 0.3
        return np.ptp(np.flatnonzero(letters)) / 96 * plan(fire, np.ones((1, 3))).framing.frame.width

    assert width(60) == pytest.approx(0.5 * width(0), rel=0.25)


def test_a_tile_is_seen_from_the_front_or_above():
    frames = pictures(preset("wall", view_tilt=60, width=96, height=96))[..., 3]
    assert 0 < abs(frames[:, :, 0] - frames[:, :, -1]).mean() < 2 * abs(np.diff(frames)).mean((0, 1)).max()
    with pytest.raises(InputError, match="front"):
        check(preset("wall", view_turn=10))


def test_flames_roll_round_a_shelf_and_the_loop_still_closes():
    shelf = quad((0, 0, 0.5), (0.3, 0, 0), (0, 0.3, 0))
    free, turned = (
        lights(preset("campfire", frames=16, smoke=0.3), beyond=1, volume=True, obstacles=obstacles)
        for obstacles in ([], [shelf])
    )

    def light_at(frames, low, high):
        places, watts = map(np.concatenate, zip(*map(lit_voxels, frames), strict=True))
        return watts[(abs(places[:, :2]).max(1) < 0.2) & (places[:, 2] > low) & (places[:, 2] < high)].sum()

    assert light_at(turned, 0.5, 0.58) < 0.05 * light_at(free, 0.5, 0.58) and light_at(turned, 0.42, 0.5) > 0
    assert abs(turned[0].heat - turned[-1].heat).max() < 1e-4 and abs(turned[0].smoke - turned[-1].smoke).max() < 1e-4


def test_a_closed_mesh_round_the_fire_is_a_room_and_one_that_buries_it_is_named():
    room = box(np.array([0, 0, 0.3]), (0.6, 0.6, 0.4))
    places, _ = lit_voxels(lights(preset("campfire"), volume=True, obstacles=[room])[0])
    assert 0.4 < places[:, 2].max() < 0.7
    halves = [box(np.array([side * 0.5, 0, 0]), (0.51, 1, 0.6)) for side in (-1, 1)]
    with pytest.raises(InputError, match="smother"):
        lights(preset("campfire"), obstacles=halves)


@pytest.mark.parametrize("name", ["fireball", "flamethrower"])
def test_a_mesh_stops_a_throw(name):
    wall = quad((1.5, 0, 0), (0, 9, 0), (0, 0, 9))
    frames = lights(preset(name, frames=12, fps=15, sparks=0), volume=True, obstacles=[wall])
    assert 1.35 < max(lit_voxels(light)[0][:, 0].max(initial=0) for light in frames) < 1.5


@pytest.mark.parametrize("solver", ["volume", "classic", "automaton"])
def test_the_manuals_new_source_is_one_class(solver, monkeypatch):
    names = {"Shaped": Shaped, "np": np}
    exec(re.search(r"```py\n(.*?)```", (ROOT / "docs" / "architecture.md").read_text("utf-8"), re.DOTALL)[1], names)
    monkeypatch.setitem(SOURCES, "square", names["Square"])
    fire = plan(dataclasses.replace(preset("campfire", solver=solver, sparks=20), source="square"))
    assert np.mean([light.heat > 0.3 for light in light_frames(fire)]) > 0.03


def test_a_hearth_under_the_fire_leaves_its_flames_as_they_were():
    def light_and_height(obstacles):
        frames = lights(preset("campfire", frames=32), volume=True, obstacles=obstacles)
        places, watts = map(np.concatenate, zip(*map(lit_voxels, frames), strict=True))
        return len(watts), np.average(places[:, 2], weights=watts)

    assert light_and_height([box(np.array([0, 0, -0.1]), (3, 3, 0.1))]) == pytest.approx(light_and_height([]), rel=0.15)
