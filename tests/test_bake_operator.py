import colorsys
import json
import shutil

import numpy as np
import pytest

from support.rendering import ENGINES, add_camera, render, set_background

TINY = {"width": 48, "height": 48, "frames": 4}


def cards(scene):
    return [obj for obj in scene.objects if "fire_bake" in obj]


def test_baking_again_updates_the_card_and_another_fire_gets_its_own(scene, tmp_path):
    import bpy

    scene.cursor.location = (1, 2, 3)
    bpy.ops.fire.bake(preset="classic", directory=str(tmp_path / "a"), **TINY | {"frames": 6})
    [card] = cards(scene)
    assert card.location[:] == (1, 2, 3)
    card.location.x = 5
    bpy.ops.fire.bake(preset="classic", directory=str(tmp_path / "a"), **TINY)
    assert cards(scene) == [card] and card.location.x == 5
    assert [image.size[:] for image in bpy.data.images] == [(96, 96)] and len(bpy.data.materials) == 1
    bpy.ops.fire.bake(preset="Automaton", directory=str(tmp_path / "b"), **TINY)
    assert len(cards(scene)) == 2


def test_the_panel_is_baked_edited_again_and_copied(scene):
    import bpy

    from fire_addon.ui.flames.state import bake_folder

    flame = scene.fire.flame
    flame.preset = "toon"
    flame.wind, flame.width, flame.height, flame.frames = 0.3, 32, 32, 4
    bpy.ops.fire.bake(frames=2)
    record = json.loads((bake_folder(bpy.context) / "bake.json").read_text())
    assert (record["frames"], record["width"], record["settings"]["wind"], record["settings"]["palette"]) == (
        2,
        32,
        0.3,
        "toon",
    )
    flame.preset = "candle"
    bpy.ops.fire.edit_fire()
    assert (flame.preset, flame.fire_name, flame.frames) == ("toon", "Toon", 2)
    bpy.ops.fire.new_fire()
    bpy.ops.fire.bake()
    assert sorted(card.name for card in cards(scene)) == ["Toon", "Toon 2"]


def test_a_fire_baked_before_saving_survives_moving_the_project(scene, tmp_path):
    import bpy

    from fire_addon.ui.flames.state import bake_folder

    add_camera(scene, (0, -4, 0.5), (0, 0, 0.5), 1.4)
    scene.fire.flame.preset = "classic"
    bpy.ops.fire.bake(**TINY)
    before = render(scene, size=(24, 24))
    shutil.rmtree(bake_folder(bpy.context))
    (tmp_path / "here").mkdir()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "here" / "shot.blend"))
    (tmp_path / "here").rename(tmp_path / "there")
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "there" / "shot.blend"))
    assert before[..., 0].max() > 0.5 and np.allclose(render(bpy.context.scene, size=(24, 24)), before, atol=0.02)
    bpy.ops.fire.bake(**TINY)
    assert len(cards(bpy.context.scene)) == 1 and (tmp_path / "there" / "shot_fire" / "classic" / "sheet.png").exists()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"preset": "nope"}, "no preset"),
        ({"width": 99999}, "16 to 4096"),
        ({"frames": 0}, "1 to 1024"),
        ({"directory": "//x"}, "Save the file"),
    ],
)
def test_bad_arguments_are_refused_and_change_nothing(scene, arguments, words):
    import bpy

    with pytest.raises(RuntimeError, match=words):
        bpy.ops.fire.bake(**arguments)
    assert not scene.objects


def test_the_active_object_burns_as_a_logo_and_blenders_fonts_cover_other_scripts(scene, tmp_path):
    import bpy

    flame = scene.fire.flame
    flame.preset, flame.solver = "logo", "CLASSIC"
    bpy.ops.object.text_add()
    flame.source = "OBJECT"
    bpy.ops.fire.bake(directory=str(tmp_path / "object"), **TINY)
    flame.source, flame.text = "TEXT", "火"
    bpy.ops.fire.bake(directory=str(tmp_path / "text"), **TINY)
    wide, square = (
        np.ptp(json.loads((tmp_path / name / "bake.json").read_text())["outline"], 0) for name in ("object", "text")
    )
    assert wide[0] > 1.5 * wide[1] and square[1] > square[0]


@pytest.mark.parametrize("turn", [0, np.pi / 2])
def test_a_logo_burns_on_the_object_that_it_was_made_from(scene, tmp_path, turn):
    import bpy
    from mathutils import Vector

    bpy.ops.object.text_add(location=(3, 2, 1), rotation=(np.pi / 2, 0, turn))
    text, flame = bpy.context.object, scene.fire.flame
    text.data.body, text.data.size, text.data.offset, flame.preset = "F", 5, 0.03, "logo"
    flame.solver, flame.source, flame.flame_height, flame.glow = "CLASSIC", "OBJECT", 0.1, 0
    bpy.ops.fire.bake(directory=str(tmp_path), width=96, height=96, frames=2)
    card, middle = bpy.context.object, text.matrix_world @ Vector((1.3, 1.7, 0))
    add_camera(scene, middle + text.matrix_world.to_3x3() @ Vector((0, 0, 9)), middle, ortho_scale=5)
    scene.render.film_transparent, covered = True, []
    for hidden in card, text:
        card.hide_render, text.hide_render = hidden == card, hidden == text
        covered.append(render(scene, size=(48, 48))[..., 3] > 0.5)
    assert covered[1][covered[0]].mean() > 0.9 and covered[1].sum() < 2 * covered[0].sum()


def test_presets_are_saved_picked_and_deleted(scene):
    import bpy

    from fire_addon.ui.flames.gallery import GALLERY

    flame = scene.fire.flame
    flame.size = 2
    bpy.ops.fire.edit_palette()
    bpy.ops.fire.save_preset(name="Big One")
    flame.preset = "candle"
    flame.preset = "big_one"
    assert (flame.size, flame.palette) == (2, "CUSTOM") and flame.colour_edge[0] > 2 * flame.colour_edge[1]
    bpy.ops.fire.delete_preset()
    assert "big_one" not in GALLERY.presets


@pytest.mark.parametrize("engine", ENGINES)
def test_the_campfire_is_orange_and_yellow_under_agx_and_shows_against_the_sky(scene, engine, tmp_path):
    import bpy

    add_camera(scene, (0, -4, 0.45), (0, 0, 0.45), 1)
    bpy.ops.fire.bake(preset="campfire", directory=str(tmp_path), width=96, height=96, frames=4)
    assert scene.view_settings.view_transform == "AgX"
    set_background(scene, (0, 0, 0))
    night = render(scene, engine, display=True, samples=2)[..., :3]
    flame = night.max(2) > 0.55
    hue, saturation, _ = np.array([colorsys.rgb_to_hsv(*pixel) for pixel in night[flame]]).T
    assert flame.mean() > 0.1 and 20 < np.percentile(hue * 360, 5) < np.percentile(hue * 360, 95) < 58
    assert np.median(saturation) > 0.6
    set_background(scene, (0.6, 0.8, 1.3))
    day = render(scene, engine, display=True, samples=2)[flame]
    assert np.median(day[:, 0] - day[:, 2]) > 0.25
