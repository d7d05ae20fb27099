"""Volume objects that play made-up bakes, rendered and checked against the grids."""

import shutil
import subprocess
import sys

import numpy as np
import pytest

from support.rendering import ENGINES, add_camera, render, set_background
from support.shading import sharp_pixels
from support.volume_bakes import SIDE, cube, loaded_grids, set_inputs, show_flame_plainly, write_volume_bake

bpy = pytest.importorskip("bpy", reason="needs the bpy wheel and its system libraries")
LEVELS = 1.0, 3.0, 2.0, 5.0


def numbered(levels=LEVELS):
    return [[cube("flame", level)] for level in levels]


@pytest.fixture
def show(scene, tmp_path):
    def show(frames=None, obj=None, folder=tmp_path / "bake", **changes):
        from fire_addon.scene.showing import show_fire

        write_volume_bake(folder, frames or numbered(), **changes)
        if obj:
            return show_fire(bpy.context, folder, "bake", [obj], as_volume=True)[0]
        bpy.ops.fire.add_bake_volume(filepath=str(folder))
        return bpy.context.object

    add_camera(scene, (0, -5, 0.5), (0, 0, 0.5), ortho_scale=0.5)
    set_background(scene, (0, 0, 0))
    sharp_pixels(scene)
    return show


def seen(engine="CYCLES"):
    """The mean light through the middle of the cube."""
    return render(bpy.context.scene, engine, (16, 16), 16)[..., :3].mean(axis=(0, 1))


def levels_at(frames):
    return [bpy.context.scene.frame_set(frame) or round(float(seen()[0])) for frame in frames]


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("axis", [0, 1, 2])
def test_the_light_is_the_flames_integral_from_the_side_the_front_and_above(scene, show, engine, axis):
    from mathutils import Vector

    x, y, z = np.meshgrid(*[(np.arange(SIDE) + 0.5) / SIDE] * 3, indexing="ij")
    flame = 4 * np.exp(-((x - 0.35) ** 2 + (y - 0.6) ** 2 + (z - 0.4) ** 2) / 0.06)
    show_flame_plainly(show([[cube("flame", flame)]]))
    camera = add_camera(scene, [(5, 0, 0.5), (0, -5, 0.5), (0, 0, 5)][axis], (0, 0, 0.5), ortho_scale=1)
    if axis == 2:
        camera.rotation_euler = 0, 0, 0
    if bpy.app.version < (5, 0):  # It draws every grid half a voxel further along each axis.
        camera.location += Vector((0.5 / SIDE,) * 3)
    picture = render(scene, engine, (64, 64), 8)[..., 0].reshape(SIDE, 4, SIDE, 4).mean(axis=(1, 3))
    expected = flame.mean(axis=axis).T[::-1]
    assert np.abs(picture - expected).mean() < 0.08 * expected.mean()


@pytest.mark.parametrize("engine", ENGINES)
def test_smoke_hides_by_beers_law_and_takes_its_colour_from_the_settings(scene, show, engine):
    obj = show([[cube("flame", 0.0), cube("density", 1.2)]], smoke=1, smoke_colour="#000000")
    assert not obj.children
    set_background(scene, (1, 1, 1))
    assert np.allclose(seen(engine), np.exp(-1.2), rtol=0.12)
    show([[cube("flame", 0.0), cube("density", 1.2)]], obj, smoke=1, smoke_colour="#00ff00")
    set_background(scene, (0, 0, 0))
    bpy.ops.object.light_add(type="POINT", location=(0, -1, 1))
    bpy.context.object.data.energy = 200
    red, green, _ = seen(engine)
    assert green > 0.01 and red < 0.05 * green


@pytest.mark.parametrize(
    ("settings", "grid", "order"),
    [
        ({}, "flame", [2, 1, 0]),
        ({"palette": "toon"}, "flame", [2, 1, 0]),
        ({"palette": "toxic"}, "flame", [2, 0, 1]),
        ({"palette": "magic"}, "flame", [1, 0, 2]),
        ({"palette": "blue"}, "flame", [0, 1, 2]),
        ({"palette": "custom", "colour_edge": "#00ff80", "colour_body": "#00ff80"}, "flame", [0, 2, 1]),
        ({"blue_base": 0.9}, "blue", [0, 1, 2]),
    ],
)
def test_the_flame_and_its_lamp_have_the_palettes_colour(show, settings, grid, order):
    obj = show([[cube(grid, 0.4), cube("temperature", 1400.0)]], **settings)
    assert list(np.argsort(seen())) == order and np.argmax(obj.children[0].data.color) == order[-1]


def test_hot_flames_are_brighter_and_yellower_and_thick_ones_yellower_than_thin(scene, show):
    show(
        [[cube("flame", flame), cube("temperature", kelvin)] for flame, kelvin in [(0.3, 1100), (0.3, 1600), (2, 1600)]]
    )
    cool, hot, thick = (scene.frame_set(frame) or seen() for frame in (1, 2, 3))
    assert hot[0] > 3 * cool[0] and 2 * cool[1] / cool[0] < hot[1] / hot[0] < 0.9 * thick[1] / thick[0]


def test_a_flame_hides_the_sky_but_casts_no_shadow(scene, show):
    obj = show([[cube("flame", 0.5), cube("temperature", 1200.0)]])
    set_inputs(obj, Brightness=0)
    set_background(scene, (1, 1, 1))
    assert seen()[2] < 0.2
    bpy.data.objects.remove(obj.children[0])
    set_background(scene, (0, 0, 0))
    bpy.ops.mesh.primitive_plane_add(location=(0, 0, -2))
    bpy.ops.object.light_add(type="SUN")
    add_camera(scene, (0, -5, -1), (0, 0, -2), ortho_scale=0.05)
    obj.visible_shadow = True  # as it is with smoke
    below, obj.hide_render = seen(), True
    assert below.min() > 0.2 and np.allclose(below, seen(), rtol=0.02)


@pytest.mark.parametrize(
    ("loop", "expected"), [("seamless", [2, 5, 1, 3, 2, 5, 1, 3, 2]), ("none", [0, 0, 0, 0, 0, 0, 1, 3, 2])]
)
def test_it_plays_across_the_seam_and_before_frame_one_with_its_lamp_in_step(scene, show, loop, expected):
    obj = show_flame_plainly(show(loop=loop))
    obj.data.frame_start = 2  # The lamp follows with no update.
    frames = range(-4, 5)
    assert levels_at(frames) == expected
    assert levels_at([5, 6, 7]) == ([5, 1, 3] if loop == "seamless" else [5, 0, 0])
    light = obj.children[0].data
    watts = [scene.frame_set(frame) or light.energy for frame in frames]
    assert np.corrcoef(watts, expected)[0, 1] > 0.999 and (min(watts) == 0) == (loop == "none")
    assert light.animation_data.drivers[0].driver.is_simple_expression


def test_in_centimetres_it_has_the_same_size_and_look_and_lights_as_much(scene, show):
    metres = show()
    colour, watts = seen(), metres.children[0].data.energy
    metres.hide_render, scene.unit_settings.scale_length = True, 0.01
    obj = show()
    add_camera(scene, (0, -500, 50), (0, 0, 50), ortho_scale=50)
    assert np.allclose(seen(), colour, rtol=0.1, atol=0.02) and obj.scale[:] == (1, 1, 1)
    lamp = obj.children[0]
    assert lamp.data.energy == pytest.approx(1e4 * watts, rel=0.01) and 50 < lamp.matrix_world.translation.z < 100


def test_a_new_bake_in_the_same_folder_shows_no_stale_grid_and_keeps_the_users_edits(scene, show):
    from fire_addon.scene.volume_material import palette_node

    obj = show_flame_plainly(show())
    lamp, material = obj.children[0], obj.active_material
    assert levels_at([1]) == [1]
    obj.data.frame_start, obj.data.sequence_mode, obj.pass_index = -3, "EXTEND", 4
    lamp.location, lamp.data.color, lamp.data.use_shadow = (1, 2, 3), (0, 1, 0), False
    edge, radius = palette_node(material).color_ramp.elements[0], lamp.data.shadow_soft_size
    edge.color = 0, 0, 1, 1
    assert show([[cube("flame", 4.0, 2 / SIDE), cube("density", 0.0)]], obj, size=8) == obj
    assert levels_at([1]) == [8] and {grid.name for grid in loaded_grids(obj)} == {"flame", "density"}
    assert (obj.data.frame_start, obj.data.sequence_mode, obj.active_material) == (-3, "EXTEND", material)
    assert obj.children == (lamp,) and lamp.location[:] == (1, 2, 3) and lamp.data.color[:] == (0, 1, 0)
    assert lamp.data.shadow_soft_size > 2 * radius and not lamp.data.use_shadow
    assert palette_node(material).color_ramp.elements[0].color[:] == (0, 0, 1, 1)
    bpy.data.objects.remove(lamp)
    show(obj=obj, palette="toxic")
    assert not obj.children and np.argmax(palette_node(material).color_ramp.elements[0].color[:3]) == 1
    bpy.ops.fire.add_firelight()
    assert len(obj.children) == 1


def test_undo_and_redo_show_the_bake_of_their_step(scene, show):
    from fire_addon.ui.flames.volume_panel import problem_of

    bpy.ops.ed.undo_push()
    name = show_flame_plainly(show(numbered([1]))).name
    bpy.ops.ed.undo_push()
    for level in 2, 3:
        show(numbered([level]), bpy.data.objects[name])
        bpy.ops.ed.undo_push()
    shown = [step() and levels_at([1])[0] for step in (bpy.ops.ed.undo,) * 3 + (bpy.ops.ed.redo,) * 3]
    assert shown == [2, 2, 0, 2, 2, 3]  # The first bake's files are gone, so the oldest that is left stands in.
    told = [step() and problem_of(bpy.data.volumes[0], bpy.context.scene) for step in (bpy.ops.ed.undo,) * 2]
    assert told[0] == "" and "a later bake plays" in told[1]


def test_old_files_are_deleted_unless_a_saved_file_plays_them_or_they_are_not_ours(scene, show, tmp_path):
    versions = tmp_path / "bake" / "versions"
    obj = show(numbered([1]))
    (next(versions.iterdir()) / "notes.txt").write_text("mine")
    show_flame_plainly(show(numbered([2]), obj))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    for level in 3, 4, 5, 6:
        show(numbered([level]), obj)
    assert len(list(versions.rglob("*.vdb"))) == 3 and len(list(versions.rglob("notes.txt"))) == 1
    bpy.ops.wm.revert_mainfile()
    assert levels_at([1]) == [2]


def test_a_volume_from_before_saving_moves_with_the_project_and_renders_without_the_addon(scene, show, tmp_path):
    from fire_addon.scene.bake_folders import automatic_folder

    unsaved = automatic_folder("Campfire")
    obj = show_flame_plainly(show(folder=unsaved))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "copy.blend"), copy=True)
    assert (tmp_path / "copy_fire").is_dir() and obj.data.filepath.startswith(str(unsaved))
    (tmp_path / "here" / "shot_fire" / "campfire").mkdir(parents=True)  # another file's, of the same name
    assert levels_at([4]) == [5]
    watts = obj.children[0].data.energy
    scene.frame_set(1)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "here" / "shot.blend"))
    shutil.rmtree(unsaved)
    there = (tmp_path / "here").rename(tmp_path / "there")
    assert (there / "shot_fire" / "campfire_2" / "volume" / "fire_0004.vdb").is_file()
    script = f"""if True:
        import bpy
        bpy.ops.wm.open_mainfile(filepath={str(there / "shot.blend")!r}, use_scripts=False)
        bpy.context.scene.frame_set(8)
        bpy.context.scene.render.filepath = {str(there / "out.exr")!r}
        bpy.ops.render.render(write_still=True)
        reds = bpy.data.images.load(bpy.context.scene.render.filepath).pixels[:][::4]
        print("SEEN", sum(reds) / len(reds), bpy.data.lights[0].energy)
    """
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert [float(word) for word in output.split("SEEN")[1].split()[:2]] == pytest.approx([5, watts], rel=0.05)


def test_missing_files_and_another_frame_rate_are_named(scene, show, tmp_path):
    from fire_addon.ui.flames.volume_panel import problem_of

    obj = show()
    assert problem_of(obj.data, scene) == ""
    scene.render.fps = 48
    assert "200% of its speed" in problem_of(obj.data, scene)
    shutil.rmtree(tmp_path / "bake")
    assert str(tmp_path / "bake") in problem_of(obj.data, scene)
    with pytest.raises(RuntimeError, match="cannot read the bake"):
        bpy.ops.fire.add_firelight()
    assert len(obj.children) == 1


def test_a_bake_with_no_volume_or_with_a_frame_missing_adds_nothing(scene, tmp_path):
    from support.sheets import numbered_frames, write_bake

    write_bake(tmp_path / "flat", numbered_frames(), 5)
    write_volume_bake(tmp_path / "torn", numbered())
    (tmp_path / "torn" / "volume" / "fire_0003.vdb").unlink()
    for name, words in ("flat", "has no volume"), ("torn", "fire_0003.vdb is missing"):
        with pytest.raises(RuntimeError, match=words):
            bpy.ops.fire.add_bake_volume(filepath=str(tmp_path / name))
    assert not bpy.data.objects and not bpy.data.volumes


def test_eevee_is_changed_only_where_it_is_at_its_defaults(scene, show):
    eevee = scene.eevee
    eevee.volumetric_tile_size, eevee.use_volume_custom_range, eevee.volumetric_end = "4", True, 30
    show()
    assert (eevee.volumetric_tile_size, eevee.use_volume_custom_range, eevee.use_volumetric_shadows) == (
        "4",
        True,
        False,
    )
    eevee.volumetric_tile_size, eevee.volumetric_end = "8", 100
    show([[cube("flame", 1.0), cube("density", 1.0)]])
    assert (eevee.volumetric_tile_size, eevee.use_volume_custom_range, eevee.use_volumetric_shadows) == (
        "2",
        False,
        True,
    )


@pytest.mark.skipif(bpy.app.version < (5, 0), reason="Cycles has only one way to render volumes")
def test_cycles_steps_through_volumes_unless_the_user_has_chosen(scene, show):
    show()
    assert scene.cycles.volume_biased
    scene.cycles.volume_biased = False
    show()
    assert not scene.cycles.volume_biased


def test_cycles_blurs_by_the_velocity_in_metres_a_second(scene, show):
    slab = np.zeros((SIDE,) * 3)
    slab[:, :, 7:9] = 1
    rising = np.broadcast_to((0, 0, 12.0), (SIDE,) * 3 + (3,))  # a quarter of a metre while the shutter is open
    show_flame_plainly(show([[cube("flame", slab), cube("vel", rising)]]))
    scene.camera.data.ortho_scale, spreads = 1, []
    for scene.render.use_motion_blur in False, True:
        profile = render(scene, size=(32, 32), samples=16)[:, 8:24, 0].mean(axis=1)
        spreads.append(np.cov(np.arange(32) / 32, aweights=np.maximum(profile, 0), ddof=0))
    assert np.sqrt(12 * (spreads[1] - spreads[0])) == pytest.approx(0.25, rel=0.15)
