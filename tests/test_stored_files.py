"""What each release stored opens whole. The files are never remade."""

import json
import shutil
import tomllib

import numpy as np
import pytest
from PIL import Image

from fire_addon.files.manifest import read_manifest
from fire_addon.files.simulation.folder import shown
from fire_addon.settings.flames import FlameSettings
from fire_addon.settings.materials import MaterialSettings
from fire_addon.settings.presets import read_preset
from fire_addon.settings.schema import as_values
from support.burning import read, solve
from support.flames import bake
from support.places import ROOT
from support.rendering import render
from support.simulating import changes

STORED = ROOT / "tests" / "stored"


@pytest.fixture(params=sorted(STORED.glob("*/scene.blend")), ids=lambda path: path.parent.name)
def stored(request, tmp_path):
    return shutil.copytree(request.param.parent, tmp_path / "stored")


@pytest.mark.parametrize(("name", "defaults"), [("flame", FlameSettings()), ("material", MaterialSettings())])
def test_a_stored_preset_keeps_every_value(stored, name, defaults):
    written = tomllib.loads((stored / f"{name}.toml").read_text("utf-8"))
    read = as_values(read_preset(stored / f"{name}.toml", defaults).settings)
    unchanged = set(written) - {"format_version", "name", "description", "flame_bake"}
    assert {key: read[key] for key in unchanged} == {key: written[key] for key in unchanged}


def test_a_stored_bake_is_read_and_can_be_replaced(stored):
    manifest = read_manifest(stored / "bake")
    assert (manifest.frames, manifest.width, manifest.settings["wind"]) == (4, 32, 0.5)
    assert bake(stored / "bake", "--frames", 2) == 0 and len(list(stored.glob("bake/frames/*"))) == 2


def test_a_stored_scene_plays_solves_again_and_bakes_again(scene, stored):
    import bpy

    def ignition():
        mesh = bpy.data.objects["Plane"].evaluated_get(bpy.context.evaluated_depsgraph_get()).data
        return np.array([point.value for point in mesh.attributes["fire_ignition"].data])

    bpy.ops.wm.open_mainfile(filepath=str(stored / "scene.blend"))
    scene, before = bpy.context.scene, ignition()
    assert (scene.fire.flame.solver, scene.fire.flame.wind) == ("CLASSIC", 0.5)
    assert 1 <= before.min() < before.max() < 250
    scene.frame_set(round(np.median(before)))
    red = render(scene, size=(48, 24))[..., 0]
    assert red[:, :24].max() > 0.5 and red[:, 24:].max() > 0.5
    scene.frame_set(1)
    bpy.ops.fire.solve()
    assert np.allclose(ignition(), before, atol=5)
    count = len(scene.objects)
    bpy.ops.fire.bake()
    assert len(scene.objects) == count


def open_stored(stored, stem):
    import bpy

    bpy.ops.wm.open_mainfile(filepath=str(stored / f"{stem}.blend"))
    return bpy.context.scene


def assert_looks_as_stored(scene, reference):
    """In every block of 8 by 8 pixels. The references are from Blender 4.5, where flames do not fade into surfaces."""
    from fire_addon.scene import compat

    expected = np.asarray(Image.open(reference).convert("RGB")) / 255
    picture = render(scene, size=(96, 48), samples=32, display=True)[..., :3]
    difference = np.abs((picture - expected).reshape(6, 8, 12, 8, 3).mean(axis=(1, 3)))
    # The few blocks that are filled with char differ more, since it has lost its glowing front and is blacker.
    most, usual = (0.11, 0.11) if compat.HAS_SHADER_RAYCAST else (0.065, 0.03)
    assert difference.max() < most and (difference.max(axis=2) >= usual).sum() <= 9


def assert_burns_as_stored(scene, reference, frames):
    for name, expected in json.loads(reference.read_text("utf-8")).items():
        assert np.allclose(read(scene.objects[name]), expected, rtol=0, atol=frames), name


@pytest.mark.parametrize("stem", ["used", "library"])
def test_a_stored_burn_looks_the_same_when_opened_saved_and_solved_again(scene, stored, stem):
    import bpy

    scene = open_stored(stored, stem)
    assert_looks_as_stored(scene, stored / f"{stem}.png")
    assert_burns_as_stored(scene, stored / f"{stem}.json", 0.1)
    bpy.ops.wm.save_mainfile()
    scene = open_stored(stored, stem)
    assert_looks_as_stored(scene, stored / f"{stem}.png")
    count = len(scene.objects)
    solve()
    assert_burns_as_stored(scene, stored / f"{stem}.json", 1)
    assert len(scene.objects) == count
    assert_looks_as_stored(scene, stored / f"{stem}.png")


@pytest.mark.parametrize(
    "stored", sorted(STORED.glob("*/simulated.blend")), indirect=True, ids=lambda path: path.parent.name
)
def test_a_stored_simulation_volume_and_fall_play_and_the_simulation_renders_again(scene, stored):
    import bpy

    scene = open_stored(stored, "simulated")
    assert scene.fire.simulation.display == "CAMERA" and changes() == ([], [])
    assert not shown(stored / "simulation_cache").frames_to_render()
    assert read(scene.objects["Strip"], "position")[:, 2].min() < 0.2
    assert_looks_as_stored(scene, stored / "simulated.png")
    for picture in stored.glob("simulation_cache/camera/*"):
        picture.unlink()
    bpy.ops.fire.render_flames()
    assert_looks_as_stored(scene, stored / "simulated.png")


def test_a_stored_link_to_a_stored_asset_looks_the_same(scene, stored):
    import bpy

    assert_looks_as_stored(open_stored(stored, "linking"), stored / "linking.png")
    bpy.ops.wm.save_mainfile()
    assert_looks_as_stored(open_stored(stored, "linking"), stored / "linking.png")
