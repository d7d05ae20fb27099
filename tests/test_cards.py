"""Cards, rendered and evaluated."""

import shutil

import numpy as np
import pytest
from PIL import Image

from support.places import shared_images
from support.rendering import ENGINES, add_camera, render, set_background
from support.shading import sharp_pixels
from support.sheets import number_shown, numbered_frames, show_plainly, write_bake

DIAMOND = [[0.5, 0.1], [0.9, 0.5], [0.5, 0.9], [0.1, 0.5]]


@pytest.fixture
def show(scene, tmp_path):
    import bpy

    from fire_addon.scene.cards import show_bake

    def show(frames=None, name="Numbers", card=None, spared=(), **changes):
        record = write_bake(tmp_path / "bake", numbered_frames() if frames is None else frames, 5, **changes)
        return show_bake(bpy.context, record, tmp_path / "bake", name, card, spared)

    sharp_pixels(scene)
    return show


def tweak(card, **settings):
    from fire_addon.scene import cards, compat

    compat.set_modifier_inputs(
        cards.card_modifier(card), {key.replace("_", " "): item for key, item in settings.items()}
    )
    return card


def duplicate(card, location=(0, 0, 0)):
    copy = card.copy()
    copy.data, copy.location = card.data.copy(), location
    card.users_collection[0].objects.link(copy)
    return copy


def corners(card):
    import bpy

    evaluated = card.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return np.array([evaluated.matrix_world @ vertex.co for vertex in evaluated.data.vertices[:4]])


def area(card):
    return round(sum(face.area for face in card.data.polygons), 4)


def shown_at(scene, frame, subframe=0.0):
    scene.frame_set(frame, subframe=subframe)
    return render(scene, size=(4, 4), samples=1)[1, 1]


@pytest.mark.parametrize("engine", ENGINES)
def test_a_numbered_sheet_shrunk_8_times_shows_each_frame_alone(scene, show, engine):
    card = tweak(show_plainly(show(numbered_frames(size=64))), Random_Phase=0, Face_Camera=False)
    for index in range(1, 16):
        tweak(duplicate(card, (index, 0, 0)), Start_Frame=1 - 2 * index)
    add_camera(scene, (7.5, -5, 0), (7.5, 0, 0), ortho_scale=16)
    picture = render(scene, engine, (16 * 8, 8), samples=1)
    expected = np.repeat(np.arange(16) % 15, 8)
    assert np.abs(number_shown(picture) - expected).max() < 0.1 and np.abs(picture[..., 1] - expected % 2).max() < 0.01


@pytest.mark.parametrize(("fps", "base"), [(24, 1), (30, 1.001), (60, 1)])
def test_playback_keeps_its_speed_in_seconds_and_wraps_below_zero(scene, show, fps, base):
    tweak(show_plainly(show()), Random_Phase=0)
    add_camera(scene, ortho_scale=1)
    scene.render.fps, scene.render.fps_base = fps, base
    for frame in 1, 2, 12, 100_001, 0, -47:
        played = (frame - 1) * base / fps * 12
        expected = np.interp(played % 15, range(16), np.arange(16) % 15)
        assert number_shown(shown_at(scene, frame)) == pytest.approx(expected, abs=0.1), frame


def test_speed_phase_and_blending_are_controls(scene, show):
    from fire_addon.scene.card_material import sheet_node

    card = tweak(show_plainly(show()), Random_Phase=0, Speed=0.5, Phase=0.2)
    add_camera(scene, ortho_scale=1)
    assert number_shown(shown_at(scene, 7)) == pytest.approx(4.5, abs=0.1)
    sheet_node(card.active_material).inputs["Blend Frames"].default_value = False
    assert number_shown(shown_at(scene, 7)) == pytest.approx(4, abs=0.1)


def test_a_one_shot_plays_once_from_its_start_frame(scene, show):
    tweak(show_plainly(show(loop="none")), Start_Frame=10)
    add_camera(scene, ortho_scale=1)
    scene.render.film_transparent = True
    pixels = np.array([shown_at(scene, frame) for frame in (9, 10, 20, 39, 40, 70)])
    assert np.allclose(pixels[:, 3], (0, 1, 1, 1, 0, 0)) and np.allclose(
        number_shown(pixels[1:4]), (0, 5, 14), atol=0.1
    )


def test_50_cards_are_not_in_unison(scene, show):
    card = tweak(show_plainly(show()), Face_Camera=False)
    for index in range(1, 50):
        duplicate(card, (index, 0, 0))
    add_camera(scene, (24.5, -5, 0), (24.5, 0, 0), ortho_scale=50)
    numbers = number_shown(render(scene, size=(200, 4), samples=1)[1, 2::4]).round().astype(int)
    assert len(set(numbers)) > 10 and np.bincount(numbers).max() < 12


@pytest.mark.parametrize("count", [9, 32, 100])
def test_stacked_cards_leave_no_black_rectangle(scene, show, count):
    frames = np.zeros((2, 16, 16, 4), np.uint8)
    frames[:, 7:9, 7:9] = 255, 128, 0, 255
    card = show(frames)
    for index in range(1, count):
        duplicate(card, (0, index * 0.05, 0))
    add_camera(scene, ortho_scale=1)
    set_background(scene, (1, 1, 1))
    assert np.allclose(render(scene, size=(8, 8), samples=1)[:2, :, :3], 1, atol=0.01)


def test_blending_into_a_clear_frame_leaves_no_dark_rim_on_transparent_film(scene, show):
    frames = np.zeros((2, 16, 16, 4), np.uint8)
    frames[0] = 255, 188, 0, 255
    tweak(show_plainly(show(frames)), Random_Phase=0)
    add_camera(scene, ortho_scale=1)
    scene.render.film_transparent = True
    red, green, _, alpha = shown_at(scene, 2)
    assert np.allclose((red / alpha, green / alpha, alpha), (1, 0.5, 0.5), atol=0.02)


def test_a_card_is_trimmed_sized_and_anchored_and_faces_the_camera(scene, show):
    scene.cursor.location = origin = np.array([1, 2, 3])
    card = tweak(show(outline=DIAMOND, extent=[2, 4], anchor=[0.5, 0.1]), Centre_Fade=False)
    flat = np.array([(0, 0), (0.8, 1.6), (0, 3.2), (-0.8, 1.6)])
    assert np.allclose(corners(card), origin + flat @ [(1, 0, 0), (0, 0, 1)], atol=1e-4), "with no camera"
    add_camera(scene, origin + (4, 0, 3), origin)
    card.scale, card.rotation_euler.z = (2, 1, 0.5), 1
    assert np.allclose(corners(card), origin + flat @ [(0, 2, 0), (0, 0, 0.5)], atol=1e-3)
    tweak(card, Upright=False)
    assert np.allclose(corners(card), origin + flat @ [(0, 2, 0), (-0.3, 0, 0.4)], atol=1e-3)
    before = corners(card)
    moved = corners(tweak(card, Centre_Fade=True, Soft_Distance=1)) - before
    to_camera = origin + (4, 0, 3) - before
    assert np.allclose(moved, 0.25 * to_camera / np.linalg.norm(to_camera, axis=1, keepdims=True), atol=1e-3)
    scene.camera.location, scene.camera.rotation_euler = origin + (0, 0, 9), (0, 0, 0)
    assert np.allclose(corners(tweak(card, Centre_Fade=False)), origin + flat @ [(2, 0, 0), (0, 0.5, 0)], atol=1e-3)


def test_a_fire_stands_on_the_default_cube_but_stays_inside_a_room(scene, show):
    import bpy

    bpy.ops.mesh.primitive_cube_add()
    cube = bpy.context.object
    add_camera(scene, (7, -7, 5))
    card = tweak(show(anchor=[0.5, 0]), Centre_Fade=False)
    assert corners(card)[:, 2].min() == pytest.approx(1) and not card.location.length
    cube.scale = 10, 10, 10
    scene.cursor.location.x = 3
    assert corners(tweak(show(anchor=[0.5, 0]), Centre_Fade=False))[:, 2].min() == pytest.approx(0, abs=1e-3)


def test_a_wall_repeats_sideways_and_fades_at_its_ends(scene, show):
    frames = np.full((2, 16, 16, 4), 255, np.uint8)
    frames[:, :, 4:12, 0] = 0
    tweak(show_plainly(show(frames, settings={"tile": True})), Repeat=3)
    add_camera(scene, ortho_scale=3)
    row = render(scene, size=(48, 4), samples=1)[1]
    assert row[0, 1] < 0.2 and np.allclose(row[3:-3, 1], 1, atol=0.01)
    assert np.allclose(row[3:29, 0], row[19:45, 0], atol=0.01) and row[24, 0] < 0.01 < 0.99 < row[16, 0]


def test_baking_again_updates_the_card_and_its_copies_and_leaks_nothing(scene, show):
    import bpy

    from fire_addon.nodes.flame_light import flame_light
    from fire_addon.scene import cards, compat

    def counts():
        return [len(getattr(bpy.data, kind)) for kind in ("images", "materials", "meshes", "node_groups", "objects")]

    card = tweak(show(), Speed=2, Soft_Distance=0.7)
    card.location, copy = (1, 2, 3), duplicate(card)
    flame_light.nodes_in(card.active_material.node_tree)[0].inputs["Brightness"].default_value = 3
    before = counts()
    assert show(numbered_frames(4), card=card, outline=DIAMOND[:3]) == card and counts() == before
    assert area(card) == area(copy) == 0.16 and tuple(card.location) == (1, 2, 3)
    kept = [compat.modifier_input(cards.card_modifier(card), name) for name in ("Speed", "Soft Distance")]
    assert kept == pytest.approx([2, 0.7]) and tuple(bpy.data.images[0].size) == (80, 16)

    show(name="Torch", card=copy, spared=[card])
    assert (area(card), area(copy)) == (0.16, 1) and len(bpy.data.images) == 2
    assert card.active_material != copy.active_material
    assert flame_light.nodes_in(copy.active_material.node_tree)[0].inputs["Brightness"].default_value == 3


def test_a_saved_card_plays_after_its_bake_is_gone(scene, show, tmp_path):
    import bpy

    tweak(show_plainly(show()), Random_Phase=0)
    add_camera(scene, ortho_scale=1)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "fire.blend"))
    shutil.rmtree(tmp_path / "bake")
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "fire.blend"))
    assert number_shown(shown_at(bpy.context.scene, 80)) == pytest.approx(9.5, abs=0.1)


def test_smoke_takes_the_scene_s_light_while_its_flames_glow(scene, show):
    frames = np.full((2, 16, 16, 4), (128, 128, 128, 255), np.uint8)
    frames[:, 8:] = 255, 120, 10, 255
    show(frames, settings={"smoke": 0.5})
    add_camera(scene, ortho_scale=1)
    set_background(scene, (0, 0, 0))
    dark = render(scene, size=(8, 8), samples=16)
    set_background(scene, (0, 0, 2))
    lit = render(scene, size=(8, 8), samples=16)
    assert dark[1, :, 2].mean() < 0.02 and lit[1, :, 2].mean() > 0.25
    assert dark[6, :, 0].min() > 0.3 and np.allclose(lit[6], dark[6], atol=0.01)


def test_a_user_s_sheet_on_black_plays_up_to_its_last_frame(scene, show, tmp_path):
    import bpy

    write_bake(tmp_path, numbered_frames(13), 5)
    Image.open(tmp_path / "sheet.png").convert("RGB").save(tmp_path / "mine.png")
    bpy.ops.fire.add_sheet_card(filepath=str(tmp_path / "mine.png"), columns=5, rows=3, fps=24)
    tweak(show_plainly(bpy.context.object), Random_Phase=0)
    add_camera(scene, (0, -5, 0.75), (0, 0, 0.75), ortho_scale=1)
    assert np.allclose([number_shown(shown_at(scene, frame)) for frame in (4, 13, 14)], (3, 12, 0), atol=0.1)


def test_bad_sheets_are_refused_and_leave_nothing_behind(scene, tmp_path):
    import bpy

    write_bake(tmp_path, numbered_frames(), 5)
    (tmp_path / "text.png").write_text("not a picture")
    for file, arguments, cause in (
        ("sheet.png", {"columns": 5, "rows": 3, "frames": 16}, "holds 15 frames"),
        ("sheet.png", {"columns": 200}, "too few"),
        ("text.png", {}, "not a still image"),
        ("gone.png", {}, "no image at"),
    ):
        with pytest.raises(RuntimeError, match=cause):
            bpy.ops.fire.add_sheet_card(filepath=str(tmp_path / file), **arguments)
    Image.new("RGBA", (7, 7)).save(tmp_path / "sheet.png")
    with pytest.raises(RuntimeError, match="7x7 pixels"):
        bpy.ops.fire.add_bake_card(filepath=str(tmp_path))
    assert not bpy.data.images and not bpy.data.objects


def test_any_kind_of_png_makes_a_still_fire(scene):
    import bpy

    add_camera(scene, (0, -5, 0.75), (0, 0, 0.75), ortho_scale=2)
    for path in shared_images():
        bpy.ops.fire.add_still_fire(filepath=str(path))
        picture = render(scene, size=(16, 16), samples=1)
        assert np.isfinite(picture).all() and picture[..., :3].max() > 0.1, path.name
        bpy.data.objects.remove(bpy.context.object)


@pytest.mark.parametrize("loop", ["seamless", "none"])
def test_firelight_flickers_in_step_with_its_card_and_follows_a_new_bake(scene, show, loop):
    import bpy

    from fire_addon.scene.firelight import firelight_of, refresh_firelight

    frames = np.zeros((15, 16, 16, 4), np.uint8)
    frames[:, :8, 8:] = 255, 128, 0, 0
    frames[:, :8, 8:, 3] = np.random.default_rng(0).integers(30, 255, (15, 1, 1))
    card = tweak(show_plainly(show(frames, loop=loop)), Start_Frame=7, Speed=0.5, Phase=0.4)
    add_camera(scene, ortho_scale=1)
    bpy.ops.fire.add_firelight(strength=2)
    bpy.ops.fire.add_firelight()
    assert firelight_of(card)["fire_strength"] == 2
    lamp, watts, seen = firelight_of(card), [], []
    assert np.allclose(lamp.location, (0.25, 0, 0.44), atol=0.03)
    assert np.allclose(lamp.data.color, (1, 0.216, 0), atol=0.02)
    for frame in range(-9, 100, 8):
        scene.frame_set(frame)
        watts.append(lamp.data.energy)
        seen.append(render(scene, size=(8, 8), samples=1)[..., 0].mean())
    assert np.corrcoef(watts, seen)[0, 1] > 0.99 and (min(watts) == 0) == (loop == "none")
    refresh_firelight(scene, show(frames[..., (2, 1, 0, 3)], card=card, loop=loop))
    (light,) = bpy.data.lights
    assert light.color.b == 1 and len(bpy.data.actions) == 1
    refresh_firelight(scene, show(frames[..., (0, 0, 0, 3)], card=card))
    assert not bpy.data.lights
    with pytest.raises(RuntimeError, match="shows no flame"):
        bpy.ops.fire.add_firelight()
