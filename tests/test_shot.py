"""The march through a shot's camera, against slow marches through the same formulas."""

import dataclasses

import numpy as np
import pytest

from fire_addon.core import threads
from fire_addon.core.shot import render
from fire_addon.core.shot.model import MOST_LAYERS, MOST_SLICES, Lamp
from fire_addon.core.shot.raster import Raster
from fire_addon.core.shot.solids import reaches
from support.shots import LOOK, Puffs, composite, depth_of, difference, front_camera, random_camera, rays, shoot, wall

SUNNY = {"lamps": [Lamp("SUN", (0, 0, 0), (0.6, 0, -0.8), (3, 3, 3))], "sky": (0.02, 0.03, 0.04)}


def scattered(random, **more):
    return Puffs(random.uniform(-0.15, 0.15, (3, 3)), random.uniform(-0.15, 0.15, (2, 3)), **more)


def facing_layers(pictures):
    return [layer for layer in pictures.layers if layer.axis is None]


@pytest.mark.parametrize(
    ("seed", "distance", "is_orthographic"), [(0, 1.5, 0), (1, 0.6, 0), (2, 2, 1), (3, 0.2, 0), (4, 40, 0)]
)
def test_the_layers_composite_to_a_slow_march(seed, distance, is_orthographic):
    random = np.random.default_rng(seed)
    fire, camera = scattered(random, blue=seed % 2 * 3), random_camera(random, distance, bool(is_orthographic))
    pictures, expected = shoot(fire, camera), fire.march(camera)
    picture = composite(pictures, camera)
    assert difference(picture[..., :3], expected[..., :3]) < 0.06
    assert difference(picture[..., 3], expected[..., 3]) < 0.03
    assert difference(pictures.whole, picture) < 1e-3
    assert 1 < len(facing_layers(pictures)) <= MOST_LAYERS
    for layer in pictures.layers:
        assert layer.pixels.dtype == np.float16
        assert 0 <= layer.pixels.min() <= layer.pixels[..., 3].max() <= 1


def test_rays_along_the_faces_of_bricks_count_once():
    fire, camera = Puffs([(0, 0, 0)], [(0, 0, 0)]), front_camera(half=0.1625, pixels=(65, 65), is_orthographic=True)
    picture, expected = composite(shoot(fire, camera), camera), fire.march(camera)
    assert difference(picture[32], expected[32]) < 0.05
    assert difference(picture[:, 32], expected[:, 32]) < 0.05


def test_a_draft_is_the_same_picture_with_far_fewer_pixels():
    fire, camera = scattered(np.random.default_rng(5)), front_camera(pixels=(256, 192))
    final, draft = (shoot(fire, camera, draft=draft, view=SUNNY) for draft in (False, True))
    assert difference(composite(draft, camera), composite(final, camera)) < 0.08
    widest = [max(layer.pixels.shape[1] for layer in facing_layers(pictures)) for pictures in (draft, final)]
    assert widest[0] < 0.75 * widest[1]


def test_the_sum_does_not_depend_on_where_the_layers_are_cut(monkeypatch):
    fire, camera = scattered(np.random.default_rng(6), velocity=(1, 0, 2)), front_camera()
    options = {"view": SUNNY | {"shutter_seconds": 0.02}, "look": dataclasses.replace(LOOK, glow=0.3)}
    many = shoot(fire, camera, **options)
    monkeypatch.setattr(render, "_FINAL", render._FINAL._replace(layers=2))
    few = shoot(fire, camera, **options)
    assert len(facing_layers(few)) == 2 < len(facing_layers(many))
    assert difference(composite(few, camera), composite(many, camera)) < 0.025


@pytest.mark.parametrize("gap", [0.5, 3000])
def test_an_object_added_later_hides_just_the_fire_behind_it(gap):
    near, far, camera = (0.02, 0, 0), (-0.02, gap, 0), front_camera(is_orthographic=True)
    pictures = shoot(Puffs([near, far]), camera)
    for depth in 1.75, 1.25 + gap:
        assert difference(composite(pictures, camera, depth), Puffs([near]).march(camera)) < 0.05
    assert composite(pictures, camera)[..., 0].sum() > 1.5 * composite(pictures, camera, 1.75)[..., 0].sum()


@pytest.mark.parametrize("seed", range(3))
def test_a_known_solid_cuts_the_rays_exactly(seed):
    random = np.random.default_rng(seed)
    fire, camera = scattered(random), front_camera()
    solids = wall(random.uniform(-0.05, 0.05), slant=random.uniform(-1.5, 1.5))
    stop, pictures = depth_of(solids, camera), shoot(fire, camera, solids)
    assert difference(composite(pictures, camera, stop), fire.march(camera, stop)) < 0.06
    assert difference(pictures.whole, fire.march(camera, stop)) < 0.07


def test_layers_behind_a_known_solid_show_through_its_holes():
    camera = front_camera()
    pictures = shoot(Puffs([(0, 0, 0), (0, 0.6, 0)]), camera, wall(0.3))
    assert difference(composite(pictures, camera), Puffs([(0, 0, 0), (0, 0.6, 0)]).march(camera)) < 0.05


@pytest.mark.parametrize("pixels", [96, 400])
def test_no_light_crosses_a_silhouette_and_none_is_lost_beside_it(pixels, monkeypatch):
    monkeypatch.setattr(render, "_FINAL", render._FINAL._replace(layers=1))
    fire = Puffs([(0, 0, 0)], [(0, 0, 0)], velocity=(2, 0, 0))
    camera, solids = front_camera(half=0.1, pixels=(pixels, pixels // 4)), wall(-0.04, right=0)
    options = {"view": SUNNY | {"shutter_seconds": 0.01}}
    free, hidden = (shoot(fire, camera, each, **options) for each in (solids[:0], wall(-0.04)))
    picture, stop = shoot(fire, camera, solids, **options), depth_of(solids, camera)
    expected = np.where(np.isfinite(stop)[..., None], composite(hidden, camera, stop), composite(free, camera))
    beside = np.s_[:, pixels // 2 - 3 : pixels // 2 + 3]
    assert np.abs(composite(picture, camera, stop)[beside] / expected[beside] - 1).max() < 0.15


@pytest.mark.parametrize("seed", range(4))
def test_solids_are_found_where_rays_meet_them_even_from_behind_the_eye(seed):
    random = np.random.default_rng(seed)
    camera, triangles = random_camera(random, 0.7, seed == 0), random.normal(0, 0.7, (12, 3, 3))
    found = 0.05 + 4.95 * reaches(Raster.of(camera), triangles, 0.05, 5)[0]
    assert (found < 5).any()
    assert np.mean(np.abs(found - np.minimum(depth_of(triangles, camera), 5)) > 1e-3) < 1e-3


def test_the_passes_add_up_to_the_whole():
    fire, camera, solids = scattered(np.random.default_rng(7)), front_camera(), wall(0, right=-0.05)
    ember = (0.2, -0.2, 0.12, 0, 0, 0, 0.004, 1)
    pictures = shoot(fire, camera, solids, embers=[ember], view=SUNNY, passes=True)
    assert difference(sum(pictures.passes.values()), pictures.whole) < 0.02
    unlit = shoot(fire, camera, solids, passes=True).passes
    assert difference(pictures.passes["flame"], unlit["flame"]) < 1e-3
    assert unlit["smoke"][..., :3].max() < 1e-4 < 0.01 < pictures.passes["smoke"][..., :3].max()
    assert unlit["embers"].max() == 0 < pictures.passes["embers"].max()
    assert not shoot(fire, camera).passes


@pytest.mark.parametrize("fire", [Puffs(), Puffs([(0, -3, 0)], [(0, -3, 0)]), Puffs([(5, 0, 0)])])
def test_an_empty_view_has_no_layers_but_mirrors_see_what_is_outside_it(fire):
    pictures = shoot(fire, front_camera(), wall(1), passes=True)
    assert not facing_layers(pictures)
    assert {picture.shape for picture in (pictures.whole, *pictures.passes.values())} == {(72, 96, 4)}
    assert not pictures.whole.any()
    assert {layer.axis for layer in pictures.layers} == ({0, 1, 2} if fire.flames else set())


def test_the_settings_scale_flames_and_smoke():
    fire, camera = Puffs([(0, 0, 0)], [(0.05, -0.1, 0)]), front_camera()
    for brightness, density in (2, 0.5), (0, 1), (1, 0):
        pictures = shoot(fire, camera, brightness=brightness, smoke_density=density)
        expected = dataclasses.replace(fire, shine=5 * brightness, extinction=8 * density).march(camera)
        assert difference(composite(pictures, camera), expected) < 0.05


@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize("side", [1, -1])
def test_slices_show_the_same_fire_from_both_sides_even_if_fires_are_far_apart(axis, side):
    fire = Puffs([(0.05, 0.03, 0.02), (-0.04, -0.06, -0.05)])
    pictures = shoot(Puffs([*fire.flames, (900, 900, 900)]), front_camera())
    matrix = np.eye(4)
    matrix[:3, :3] = np.roll(np.eye(3), axis + 1, 0) * (side, 1, side)
    matrix[:3, 3] = matrix[:3, 2]
    camera = dataclasses.replace(front_camera(half=0.3, is_orthographic=True), matrix=matrix)
    picture, expected = composite(pictures, camera, axis=axis)[..., :3], fire.march(camera)[..., :3]
    assert picture.sum() == pytest.approx(expected.sum(), rel=0.1)
    assert difference(picture, expected) < 0.25
    assert len(pictures.layers) - len(facing_layers(pictures)) <= MOST_SLICES


def test_layers_cover_the_rays_of_a_wide_lens_and_a_moving_camera():
    fire, still = Puffs(smokes=[(x, 0, 0) for x in (-0.3, 0, 0.3)]), front_camera(0.6, 0.3)
    moved = front_camera(0.6, 0.3, at=(0.03, 0, 0))
    # From the lens's rim, the window shifts so that the plane in focus stays put.
    rim = dataclasses.replace(moved, window=tuple(np.subtract(moved.window, (0.01, 0.01, 0, 0))))
    for camera, seen in ({"while_open": [moved.matrix]}, moved), ({"aperture": 0.03, "focus": 3}, rim):
        picture = composite(shoot(fire, dataclasses.replace(still, **camera)), seen)
        assert difference(picture[:, -2:], fire.march(seen)[:, -2:]) < 0.12


def test_a_camera_that_moves_through_smoke_clips_no_layer():
    fire, ahead = Puffs(smokes=[(0, 0, 0)]), front_camera(0.07)
    pictures = shoot(fire, front_camera(0.1, while_open=[ahead.matrix]))
    assert min(layer.corners[0, 1] for layer in facing_layers(pictures)) > -0.07 + ahead.clip[0]
    assert difference(composite(pictures, front_camera(0.1)), fire.march(front_camera(0.1))) < 0.03


def test_flames_streak_along_their_velocity():
    camera, velocity = front_camera(pixels=(160, 120)), np.array([1.5, 0, 2])
    picture = shoot(Puffs([(0, 0, 0)], velocity=velocity), camera, view={"shutter_seconds": 0.015}).whole[..., 3]
    still = shoot(Puffs([(0, 0, 0)]), camera).whole[..., 3]
    places = rays(camera)[1] * 1.5
    for way, growth in (velocity / 2.5, 0.0375), (np.array([0.8, 0, -0.6]), 0):
        lengths = [np.ptp((places @ way)[each > 0.002]) for each in (picture, still)]
        assert lengths[0] - lengths[1] == pytest.approx(growth, abs=0.014)


def test_glow_gives_a_faint_halo():
    fire, camera = Puffs([(0, 0, 0)], shine=30), front_camera(pixels=(320, 240))
    plain, glowing = (shoot(fire, camera, look=dataclasses.replace(LOOK, glow=glow)).whole[..., 0] for glow in (0, 1))
    assert 0.01 < glowing[plain == 0].max() < 0.1 * plain.max()


def test_pictures_do_not_depend_on_the_number_of_threads(monkeypatch):
    fire, made = scattered(np.random.default_rng(8), velocity=(0, 0, 2)), []
    for count in 1, 3:
        monkeypatch.setattr(threads, "thread_count", lambda count=count: count)
        made.append(shoot(fire, front_camera(), wall(0, slant=1), view=SUNNY | {"shutter_seconds": 0.01}))
    assert made[0].layers
    for one, other in zip(*(pictures.layers for pictures in made), strict=True):
        assert np.array_equal(one.pixels, other.pixels)
