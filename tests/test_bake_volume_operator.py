"""Bake Fire as a Volume, with the real solver."""

import json
import math

import numpy as np
import pytest

from support.rendering import add_camera, render, set_background
from support.volume_bakes import loaded_grids
from support.volumes import as_array, read_grids

bpy = pytest.importorskip("bpy", reason="needs the bpy wheel and its system libraries")


@pytest.fixture
def flame(scene):
    flame = scene.fire.flame
    flame.display, flame.width, flame.height, flame.frames = "VOLUME", 48, 48, 4
    return flame


def fires(scene):
    return [obj for obj in scene.objects if "fire_bake" in obj]


def bake(**arguments):
    bpy.ops.fire.bake(**arguments)
    return fires(bpy.context.scene)[0]


def folder_of(obj):
    from fire_addon.scene.fire_stamps import baked_folder

    return baked_folder(obj)


def record(obj):
    return json.loads((folder_of(obj) / "bake.json").read_text())


def flame_in_world(obj):
    """The place and the light of each voxel that Blender plays now."""
    values, first = as_array(grid := read_grids(loaded_grids(obj).frame_filepath)["flame"])
    places = first + grid.transform.voxelSize()[0] * np.argwhere(values)
    matrix = np.array(obj.matrix_world)
    return places @ matrix[:3, :3].T + matrix[:3, 3], values[values != 0]


def test_card_is_the_default_and_the_choice_outlives_a_preset(scene):
    flame = scene.fire.flame
    assert flame.display == "CARD"
    flame.display, flame.preset = "VOLUME", "classic"
    with pytest.raises(RuntimeError, match="'classic' is flat"):
        bpy.ops.fire.bake()
    assert not scene.objects and bake(display="CARD", width=32, height=32, frames=2).type == "MESH"


def test_a_volume_stands_at_the_cursor_with_its_lamp_and_loops_without_a_seam(scene):
    scene.cursor.location = 1, 2, 3
    obj = bake(preset="campfire", display="VOLUME", width=64, height=64, frames=12)
    (lamp,) = obj.children
    assert obj.type == "VOLUME" and obj == bpy.context.object and obj.location[:] == (1, 2, 3)
    assert np.allclose(lamp.matrix_world.translation, (1, 2, 3.7), atol=0.35) and lamp.data.energy > 10
    add_camera(scene, (5, 2, 3.6), (1, 2, 3.6), ortho_scale=1.4)
    frames = np.array([scene.frame_set(frame) or render(scene, size=(24, 24))[..., 0] for frame in range(1, 14)])
    steps = np.abs(np.diff(frames, axis=0)).mean(axis=(1, 2))
    assert np.array_equal(frames[0], frames[12]) and 0 < steps[-1] < 1.3 * steps[:-1].max()


@pytest.mark.parametrize("view", [(0, -4, 0.5), (3.5, -2, 0.5), (-2, 1, 3), (0, -0.1, 4)])
def test_the_campfire_is_orange_to_white_under_agx_from_every_side(scene, view):
    import colorsys

    bake(preset="campfire", display="VOLUME", width=128, height=128, frames=2)
    add_camera(scene, view, (0, 0, 0.5), ortho_scale=1.2)
    set_background(scene, (0, 0, 0))
    night = render(scene, size=(48, 48), display=True)[..., :3]
    shown = night.max(axis=2) > 0.4
    hue, saturation, value = np.array([colorsys.rgb_to_hsv(*pixel) for pixel in night[shown]]).T
    assert shown.mean() > 0.04 and 12 < 360 * np.percentile(hue, 5) < 360 * np.percentile(hue, 95) < 60
    assert np.percentile(360 * hue[value < 0.6], 90) < 45, "olive"
    assert np.median(saturation) > 0.5 and value.max() > 0.9


@pytest.mark.parametrize(
    ("scene_fps", "loop", "baked"),
    [(24, "SEAMLESS", (24, 1, 4)), (240, "SEAMLESS", (120, 0.5, 4)), (60, "NONE", (60, 1, 8))],
)
def test_a_volume_keeps_real_time_at_the_scenes_frame_rate(scene, flame, scene_fps, loop, baked):
    from fire_addon.ui.flames.volume_panel import problem_of

    scene.render.fps, flame.loop = scene_fps, loop
    obj = bake()
    assert (record(obj)["fps"], record(obj)["settings"]["speed"], obj.data.frame_duration) == baked
    assert obj.data.sequence_mode == ("CLIP" if loop == "NONE" else "REPEAT") and not problem_of(obj.data, scene)
    bpy.ops.fire.edit_fire()
    assert (flame.fps, flame.speed, flame.frames) == (30, 1, 4)


def test_a_frame_rate_that_no_bake_can_keep_is_refused(scene, flame):
    scene.render.fps = 1
    with pytest.raises(RuntimeError, match="scene's 1 fps"):
        bake()


def test_the_fire_flows_round_obstacles_that_are_placed_by_its_own_object(scene, flame):
    flame.width = flame.height = 96
    obj = bake()
    obj.location, obj.rotation_euler.z, obj.scale = (5, 0, 1), 1, (2, 2, 2)
    bpy.ops.mesh.primitive_uv_sphere_add(radius=0.35, location=(5.15, 0, 1.6))

    def share_inside():
        places, light = flame_in_world(obj)
        return light[np.linalg.norm(places - (5.15, 0, 1.6), axis=1) < 0.28].sum() / light.sum()

    before = share_inside()
    bpy.ops.fire.use_obstacles()
    assert bake() == obj and obj.location[:] == (5, 0, 1)
    assert before > 0.03 and share_inside() < 0.02 * before


def test_edit_this_fire_brings_back_the_form_the_blur_and_the_obstacles(scene, flame, tmp_path):
    bpy.ops.mesh.primitive_cube_add(size=0.2, location=(0, 0, 0.4))
    bpy.ops.fire.use_obstacles()
    obj = bake(motion_blur=True)
    assert "vel" in [grid.name for grid in loaded_grids(obj)] and record(obj)["obstacles"] == 1
    flame.preset, flame.display, flame.obstacles = "candle", "CARD", None
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.revert_mainfile()
    bpy.ops.fire.edit_fire()
    flame = bpy.context.scene.fire.flame
    assert (flame.preset, flame.display, flame.motion_blur) == ("campfire", "VOLUME", True)
    assert flame.obstacles.objects.keys() == ["Cube"]
    assert record(bake(display="CARD"))["obstacles"] == 1


def test_a_fire_changes_its_form_and_keeps_all_that_the_user_gave_it(scene, flame):
    from fire_addon.scene import cards, compat

    scene.unit_settings.scale_length = 0.5
    card, hearth = bake(display="CARD"), bpy.data.collections.new("Hearth")
    scene.collection.children.link(hearth)
    hearth.objects.link(card)
    scene.collection.objects.unlink(card)
    parent, child = (bpy.data.objects.new(name, None) for name in ("Cart", "Kettle"))
    for obj in parent, child:
        hearth.objects.link(obj)
    card.name, card.parent, card["note"], card.location = "Mine", parent, "kept", (1, 2, 3)
    card.keyframe_insert("location")
    card.constraints.new("COPY_ROTATION").target = parent
    child.parent, child.location, material = card, (0, 0, 1), card.active_material
    compat.set_modifier_inputs(cards.card_modifier(card), {"Start Frame": 7.0})
    bpy.context.view_layer.objects.active = card
    bpy.ops.fire.add_firelight(strength=3)
    (lamp,) = (obj for obj in card.children if obj != child)
    bpy.ops.object.mode_set(mode="EDIT")
    with pytest.raises(RuntimeError, match="'Mine' is in Edit Mode"):
        bake()
    bpy.ops.object.mode_set(mode="OBJECT")
    for display, kind in ("VOLUME", "VOLUME"), ("CARD", "MESH"):
        obj = bake(display=display)
        assert [item.type for item in bpy.data.objects if "fire_bake" in item] == [kind] and obj == bpy.context.object
        assert (obj.name, obj.parent, obj["note"], obj.users_collection) == ("Mine", parent, "kept", (hearth,))
        assert obj.constraints[0].target == parent and len(compat.curves_of(obj)) == 3
        assert set(obj.children) == {child, lamp} and np.allclose(child.matrix_world.translation, (1, 2, 4))
        assert np.allclose(lamp.matrix_world.translation, (1, 2, 4.4), atol=0.7)
        assert bool(lamp.data.animation_data.drivers) == (kind == "VOLUME") != bool(lamp.data.animation_data.action)
    assert obj.active_material == material and compat.modifier_input(cards.card_modifier(obj), "Start Frame") == 7


def test_undo_and_redo_go_back_and_forth_between_the_forms(scene, flame):
    add_camera(scene, (0, -4, 0.5), (0, 0, 0.5), ortho_scale=1.4)
    for display in "VOLUME", "CARD", "VOLUME":
        bake(display=display)
        bpy.ops.ed.undo_push()
    kinds = []
    for step in (bpy.ops.ed.undo,) * 2 + (bpy.ops.ed.redo,) * 2:
        step()
        kinds += [obj.type for obj in fires(bpy.context.scene)]
        assert render(bpy.context.scene, size=(16, 16))[..., 0].max() > 0.3
    assert kinds == ["MESH", "VOLUME", "MESH", "VOLUME"]


def test_copies_follow_a_new_bake_and_another_scene_keeps_its_own_fire(scene, flame):
    first = bake()
    first.children[0].select_set(True)
    bpy.ops.object.duplicate()
    copy = bpy.context.object
    copy.data, copy.location.x = copy.data.copy(), 3
    copy.data.frame_start, flame.frames = 3, 6
    bake()
    assert [obj.data.frame_duration for obj in (first, copy)] == [6, 6] and copy.data.frame_start == 3
    scene.frame_set(1)
    watts = first.children[0].data.energy
    scene.frame_set(3)
    assert copy.children[0].data.energy == pytest.approx(watts) != first.children[0].data.energy

    bpy.ops.scene.new(type="FULL_COPY")
    other = bpy.context.scene
    other.fire.flame.palette = "TOXIC"
    green = bake()
    assert other != scene and len(fires(other)) == 2 and green.active_material != first.active_material
    assert [record(obj)["settings"]["palette"] for obj in (first, green)] == ["temperature", "toxic"]
    bake(display="CARD")
    assert [obj.type for obj in (*fires(scene), *fires(other))] == ["VOLUME", "VOLUME", "MESH", "MESH"]
    assert sorted(obj.location.x for obj in fires(other)) == [0, 3]


def test_a_volume_is_exported_after_save_as_and_baked_again_after_its_folder_is_lost(scene, flame, tmp_path):
    import shutil

    obj = bake()
    for name in "first", "second":
        (tmp_path / name).mkdir()
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / name / "shot.blend"))
    flame.preset = "candle"
    bpy.ops.fire.export(target="godot")
    assert list((tmp_path / "first" / "shot_fire" / "campfire" / "godot").glob("*.png"))
    shutil.rmtree(tmp_path / "first")
    bpy.ops.fire.edit_fire()
    assert bake() == obj and obj.data.filepath.startswith("//shot_fire/campfire/") and len(flame_in_world(obj)[1])


def test_in_the_default_file_a_volume_stands_on_the_cube(scene):
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    obj = bake(display="VOLUME", width=48, height=48, frames=2)
    assert obj.location[:] == (0, 0, 0) and flame_in_world(obj)[0][:, 2].min() == pytest.approx(1, abs=0.1)


def test_the_panel_hides_what_only_a_sheet_shows(scene, flame):
    from fire_addon.ui.flames.panels import _idle_settings

    sheet_only = {"shutter", "view_turn", "view_tilt", "glow", "retro"}
    assert sheet_only | {"fps"} <= _idle_settings(bpy.context)
    scene.fire.export.target = "GODOT"
    assert _idle_settings(bpy.context) & (sheet_only | {"fps"}) == {"fps"}
    scene.fire.export.target, flame.display = "BLENDER", "CARD"
    assert not _idle_settings(bpy.context) & (sheet_only | {"fps"})


def test_sparks_fly_in_a_volume(scene, flame):
    flame.spark_height, tops = 4, []
    for flame.sparks in 0, 100:
        tops.append(flame_in_world(bake())[0][:, 2].max())
    assert tops[0] < 2 < tops[1]


@pytest.mark.parametrize("faces_camera", [True, False])
@pytest.mark.parametrize(("turn", "tilt"), [(40, 50), (0, 90)])
def test_a_card_of_a_tilted_sheet_shows_it_whole_from_there_over_the_ground(scene, flame, turn, tilt, faces_camera):
    from mathutils import Euler, Vector
    from PIL import Image

    from fire_addon.scene import cards, compat

    flame.view_turn, flame.view_tilt, flame.wind, flame.frames, flame.glow = turn, tilt, 1.5, 1, 0
    camera = add_camera(scene, ortho_scale=1)
    card = bake(display="CARD")
    compat.set_modifier_inputs(cards.card_modifier(card), {"Face Camera": faces_camera})
    extent, anchor = (np.array(record(card)[key]) for key in ("extent", "anchor"))
    view = Euler((math.radians(90 - tilt), 0, math.radians(turn)))
    camera.rotation_euler, camera.data.ortho_scale = view, extent[0]
    camera.location = view.to_matrix() @ Vector((*(0.5 - anchor) * extent, 200))
    bpy.ops.fire.add_firelight()
    bpy.ops.mesh.primitive_plane_add(size=20)
    bpy.context.object.is_holdout = scene.render.film_transparent = True
    sheet = np.array(Image.open(folder_of(card) / "sheet.png"))[..., 3] / 255
    assert np.abs(render(scene, size=(48, 48), samples=16)[..., 3] - sheet).sum() < 0.2 * sheet.sum()
    place = card.children[0].matrix_world.translation.copy()
    summary = record(bake(display="VOLUME"))["volume"]
    assert np.allclose(place, (*summary["light_centre"][:2], summary["light_top"]), atol=0.3) and place.x > 0.05
