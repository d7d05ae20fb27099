"""The light in a shot: on smoke, of embers, and the flames' colours."""

import colorsys
import dataclasses

import numpy as np
import pytest
from PIL import Image

from fire_addon.core.scene_fire.model import WATTS_PER_GLOW
from fire_addon.core.shot.model import Lamp
from fire_addon.core.shot.response import respond, response_tables
from fire_addon.settings.flames import PALETTES
from support.shots import LOOK, NO_SOLIDS, Puffs, composite, front_camera, grid, shoot, wall

ALBEDO = 0.214  # of the look's smoke
SIDEWAYS = 0.856  # the phase function at a right angle
WISP, CLOUD = Puffs(smokes=[(0, 0, 0)], extinction=0.08), Puffs(smokes=[(0, 0, 0)], extinction=60)
CAMERA = front_camera(is_orthographic=True)


def lamp(kind, watts, direction=(-1, 0, 0), **more):
    return {"lamps": [Lamp(kind, (2, 0, 0), direction, (watts,) * 3, **more)]}


def radiance(fire, view, solids=NO_SOLIDS, **more):
    """Of the smoke in the picture's middle, were it opaque."""
    middle = shoot(fire, CAMERA, solids, view=view, **more).whole[34:38, 46:50].mean((0, 1))
    return middle[:3] / middle[3]


@pytest.mark.parametrize(
    ("view", "fluence"),
    [
        (lamp("SUN", 3), 3 * SIDEWAYS),
        (lamp("POINT", 100), 100 / (4 * np.pi * 4) * SIDEWAYS),
        (lamp("SPOT", 100, spot_size=1, spot_blend=0.2), 100 / (4 * np.pi * 4) * SIDEWAYS),
        (lamp("SPOT", 100, (0, 0, -1), spot_size=1), 0),
        (lamp("AREA", 100), 100 / (np.pi * 4) * SIDEWAYS),
        (lamp("AREA", 100, (1, 0, 0)), 0),
        ({"sky": (1, 1, 1), "ground": (0.5, 0.5, 0.5)}, 3 * np.pi),
    ],
)
def test_thin_smoke_scatters_its_share_of_each_light(view, fluence):
    assert radiance(WISP, view) == pytest.approx(ALBEDO * fluence / (4 * np.pi), rel=0.05, abs=1e-5)


@pytest.mark.parametrize("kind", ["SUN", "POINT"])
def test_solids_cast_shadows_on_smoke(kind):
    screen = wall(0, low=0)[..., [1, 0, 2]] + (1, 0, 0)
    free, picture = (shoot(WISP, CAMERA, solids, view=lamp(kind, 50)).whole[..., 0] for solids in (NO_SOLIDS, screen))
    assert picture[:14].sum() < 0.02 * free[:14].sum()
    assert picture[-14:].sum() == pytest.approx(free[-14:].sum(), rel=0.02)


def test_thick_smoke_shadows_itself_and_pale_smoke_less():
    contrasts = []
    for colour in 0.3, 0.95:
        look = dataclasses.replace(LOOK, smoke_colour=(colour,) * 3)
        row = shoot(CLOUD, CAMERA, view=lamp("SUN", 3), look=look).whole[36, :, 0]
        contrasts.append(row[48 + 24] / row[47 - 24])
    assert contrasts[0] > 1.3 * contrasts[1] > 2


def test_the_fire_lights_smoke_warmly_from_its_side():
    glow = (0, 0, -1, 0.05, 0.5, 1900)
    red, green, blue = radiance(WISP, {}, glows=[glow])
    assert red > 2.5 * green > 10 * blue
    column = shoot(CLOUD, CAMERA, glows=[glow]).whole[:, 48, 0]
    assert column[36 + 24] > 4 * column[35 - 24]


def test_firelight_is_as_a_lamps_by_day_and_stronger_at_night_up_to_a_point():
    def lit(light, green):
        return radiance(WISP, {"sky": (0, green, 0)}, glows=[(0, 0, -1, 0.05, light, 1900)])[0]

    assert lit(0.01, 1e3) == pytest.approx(ALBEDO * 0.01 * WATTS_PER_GLOW / (4 * np.pi) ** 2, rel=0.05)
    assert lit(0.01, 0) > 8 * lit(0.01, 1e3)
    assert lit(0.5, 0) < lit(20, 0) < 0.5


def test_each_lobe_is_bright_towards_the_light_even_where_it_casts_little_shadow():
    row = shoot(
        Puffs(smokes=[(-0.17, 0, 0), (0.17, 0, 0)], extinction=1.5),
        front_camera(half=0.4, is_orthographic=True),
        view=lamp("SUN", 3),
    ).whole[36]
    shades = row[[20, 35, 60, 75], 0] / row[[20, 35, 60, 75], 3]
    assert min(shades[1::2]) > 1.3 * max(shades[::2])


def test_a_far_wisp_leaves_the_shadows_on_other_smoke_where_they_were():
    screen, view = wall(0, low=0.003)[..., [1, 0, 2]] + (1, 0, 0), lamp("SUN", 3) | {"sky": (1, 1, 1)}
    one, other = (shoot(Puffs(smokes=[(0, 0, 0), (z, 0, z)]), CAMERA, screen, view=view) for z in (-0.8, -0.97))
    assert np.abs(one.whole - other.whole)[..., 0].max() < 0.02 * one.whole[..., 0].max()


def test_smoke_has_the_colour_of_its_grid():
    class Tinted(Puffs):
        def grids(self):
            return [*super().grids(), grid("smoke_colour", lambda at: at * 0 + (0.8, 0.4, 0.1), 0.08, self.smokes, 0.5)]

    white = {"sky": (1, 1, 1), "ground": (1, 1, 1)}
    assert radiance(Tinted(smokes=[(0, 0, 0)], extinction=0.2), white) == pytest.approx((0.8, 0.4, 0.1), rel=0.05)


def ember(x=0.0, y=0.0, speed=0.0, radius=0.0005):
    return x, y, 0, speed, 0, 0, radius, 1


def test_an_ember_keeps_its_light_wherever_it_lies_and_however_it_streaks():
    expected = respond(response_tables(LOOK)[0], np.array(1.0))[0] * 3 * np.pi * (0.0005 * 96 / 0.4) ** 2
    for x, speed in (0, 0), (0.002, 0), (0.001, 1), (0, 10 / 3):
        picture = composite(shoot(Puffs(), CAMERA, embers=[ember(x, 0, speed)], view={"shutter_seconds": 0.01}), CAMERA)
        assert picture[..., 0].sum() == pytest.approx(expected, rel=0.1)
    streak = picture[..., 0].sum(0)
    assert 24 <= np.count_nonzero(streak) <= 29
    assert streak[48 + 9] > 2 * streak[48 - 10] > 0


def test_a_large_ember_is_a_fine_streak_and_not_white():
    picture = shoot(
        Puffs(), CAMERA, embers=[(*ember(speed=2, radius=0.006)[:7], 4)], view={"shutter_seconds": 0.01}
    ).whole
    rows, columns = (np.count_nonzero(picture[..., 0].max(axis) > 0.5) for axis in (1, 0))
    assert 0 < 4 * rows < columns
    assert picture.max() < 5


def test_embers_lie_at_their_depth_among_smoke_and_solids():
    def light(fire, y, solids=NO_SOLIDS, stop=np.inf):
        return composite(shoot(fire, CAMERA, solids, embers=[ember(y=y)]), CAMERA, stop)[..., 0].sum()

    free, smoke = light(Puffs(), 0), Puffs(smokes=[(0, 0, 0)])
    for y, share in (-0.4, 0), (0, 0.5), (0.4, 1):
        assert light(smoke, y) / free == pytest.approx(np.exp(-share * 8 * 0.1 * np.sqrt(np.pi)), rel=0.1)
    assert light(Puffs(), 0, wall(-0.005), 1.495) == 0
    assert light(Puffs(), 0, wall(0.005), 1.505) == pytest.approx(free)


@pytest.mark.parametrize("palette", PALETTES)
@pytest.mark.parametrize("sky", [0, 1])
def test_the_response_starts_at_nothing_and_never_falls(palette, sky):
    tables = response_tables(dataclasses.replace(LOOK, palette=palette), (sky,) * 3)
    assert not tables[..., 0].any()
    assert np.diff(tables).min() >= 0
    assert 0.9 < tables[0, 3, -1] < 0.98
    assert tables[0, :3, -1].max() > 10


def test_flames_are_red_orange_and_white_under_agx(scene, tmp_path):
    import bpy

    heats, shown = np.array([0.15, 0.3, 0.45, 0.7, 1.0, 2.0]), []
    for sky in (0, 0, 0), (0.35, 0.5, 0.8):
        flame = respond(response_tables(LOOK, sky)[0], heats)
        shown.append(flame + (1 - flame[:, 3:]) * (*sky, 1))
    image = bpy.data.images.new("Flames", len(heats), 2, float_buffer=True)
    image.pixels.foreach_set(np.array(shown, np.float32).ravel())
    scene.view_settings.view_transform = "AgX"
    image.save_render(str(tmp_path / "flames.png"), scene=scene)
    pixels = np.array(Image.open(tmp_path / "flames.png"))[..., :3] / 255
    day, night = (np.array([colorsys.rgb_to_hsv(*pixel) for pixel in row]) * (360, 1, 1) for row in pixels)
    assert (night[:3, 1] > 0.75).all()
    assert (night[:3, 0] < 32).all(), "olive"
    assert (night[3:, 0] > 30).all(), "salmon"
    assert night[-1, 2] > 0.97 > 0.2 > night[-1, 1]
    assert (day[1:4, 1] > 0.4).all()
    assert (day[2:, 0] > 21).all(), "salmon"
