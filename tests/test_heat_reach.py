"""How far heat goes follows the fire, not the size of what it heats."""

import dataclasses

import numpy as np
import pytest

from fire_addon.core.spread.attributes import attributes_of
from fire_addon.core.spread.model import Body, Igniter, Setup
from fire_addon.core.spread.solve import solve
from fire_addon.settings.folders import user_folder
from fire_addon.settings.materials import ROOM_TEMPERATURE, BurnSettings, MaterialSettings
from fire_addon.settings.presets import Library
from support.burning import burnable, ignite, primitive, read
from support.burning import solve as solve_scene
from support.meshes import grid

PRESETS = Library("materials", MaterialSettings(), user_folder())


def body(mesh, name, **changes):
    return Body(*mesh, dataclasses.replace(PRESETS.load(name).settings, irregularity=0, **changes))


def warmed(floor, *fires, places=((0, 0, 0.02),)):
    """The places on the floor that the nodes will show any heat at."""
    igniters = [Igniter(np.array([place], float), 1) for place in places]
    burns, tracks, _ = solve(Setup([floor, *fires], igniters, settings=BurnSettings(fit_to_range=False)))
    shown = attributes_of(floor, tracks[0].surface, burns[0], 24)
    return tracks[0].surface.positions[(shown.peak > ROOM_TEMPERATURE + 1) & (shown.arrival < 1e8)]


def radius(places, centre=(0, 0, 0)):
    return np.linalg.norm(places - centre, axis=1).max(initial=0)


def wood(width, x=0.0, height=0.02):
    return body(grid(5, width, centre=(x, 0, height)), "wood")


def fine_in_the_middle(width):
    positions, triangles = grid(161, 2.0)
    return (0.5 * width * np.sinh(8 * positions) / np.sinh(8)).astype(np.float32), triangles


@pytest.mark.parametrize("width", [2, 20, 200])
def test_a_small_fire_heats_as_far_on_any_floor(width):
    floor = body(fine_in_the_middle(width), "concrete", ignitable_distance=max(0.021 * width, 0.05), search_margin=5)
    stated = 0.3 / 2**0.5 + floor.material.reach  # from the fire's corner
    assert stated - 0.05 < radius(warmed(floor, wood(0.3))) < stated + 0.2
    assert 0 < radius(warmed(floor, wood(0.02))) < 0.15


def test_each_fire_on_one_floor_has_its_own_reach():
    fires = wood(0.3, -10), wood(4, 10)
    places = warmed(body(grid(301, 40), "concrete"), *fires, places=[(-10, 0, 0.02), (10, 0, 0.02)])
    assert 0.2 < radius(places[places[:, 0] < 0], (-10, 0, 0)) < 0.9
    assert 3.8 < radius(places[places[:, 0] > 0], (10, 0, 0)) < 5.4  # 2.8 m to a corner, and up to 8 times 0.28 m


@pytest.mark.parametrize(("name", "most"), [("concrete", 4.5), ("metal", 4.5), ("fire_retardant_fabric", 0)])
def test_an_igniter_on_a_huge_coarse_sheet_marks_a_spot(name, most):
    places = warmed(body(grid(129, 200), name))
    assert len(places) and radius(places) <= most


def test_heat_does_not_run_on_over_loose_tiles():
    tiles = [grid(3, 0.09, centre=(x, y, 0)) for x in np.arange(-15, 16) / 10 for y in np.arange(-15, 16) / 10]
    mesh = np.vstack([tile[0] for tile in tiles]), np.vstack([tile[1] + 9 * n for n, tile in enumerate(tiles)])
    assert 0.3 < radius(warmed(body(mesh, "concrete", ignitable_distance=0.15), wood(0.2))) < 0.7


@pytest.mark.parametrize(
    ("width", "height", "distance", "catches"),
    [(0.02, 0.02, 4.2, True), (0.02, 1, 4.2, False), (90, 1, 4.2, True), (0.02, 1, 5, True)],
)
def test_a_huge_floor_catches_from_afar_only_from_a_large_fire_or_if_told_to(width, height, distance, catches):
    floor = body(grid(33, 200), "wood", ignitable_distance=distance, search_margin=distance)
    assert bool(len(warmed(floor, wood(width, height=height), places=[(0, 0, height)]))) == catches


def test_a_match_on_a_huge_concrete_floor_leaves_a_small_scorch(scene):
    floor = burnable(primitive("plane", size=200), "concrete")
    burnable(primitive("cube", size=0.02, location=(0.3, 0.2, 0.01)))
    ignite((0.3, 0.2, 0.02))
    solve_scene()
    is_warm = np.max([read(floor, "fire_temperature", frame) for frame in range(1, 251, 25)], axis=0) > 25
    assert is_warm.any() and radius(read(floor, "position")[is_warm]) < 2
