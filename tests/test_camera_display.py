"""The Camera display, rendered in both engines and compared with a composite in numpy."""

import dataclasses

import numpy as np
import pytest

from support.burning import keyframe, primitive
from support.displays import blob, camera_of, composite, facing, random_layers, shown, slices, stored, write_frame
from support.rendering import ENGINES, add_camera, lighten_eevee, render, set_background

SKY = 0.1, 0.2, 0.3
SIZE = 48, 48
DEPTHS = np.linspace(3, 7, 16)
both_engines = pytest.mark.parametrize("engine", ENGINES)


@pytest.fixture
def stage(scene):
    add_camera(scene)
    set_background(scene, SKY)
    lighten_eevee(scene)
    scene.render.filter_size = scene.cycles.filter_width = 0.01
    return scene


def differs(picture, expected):
    """In EEVEE, Mesa's anisotropic filter leaves thin streaks, so the worst pixel counts for less than the mean."""
    import bpy

    errors = np.abs(picture - expected)
    return errors.max() if bpy.context.scene.render.engine == "CYCLES" else max(errors.max() / 9, errors.mean() * 3)


def flat_material(kind, **inputs):
    import bpy

    from fire_addon.nodes.builder import Nodes
    from fire_addon.scene import compat

    material = bpy.data.materials.new(kind)
    nodes = Nodes(compat.node_tree(material))
    nodes.tree.nodes.clear()
    nodes.node("ShaderNodeOutputMaterial", nodes.node(kind, **inputs))
    return material


def show_frames(scene, folder, frames, depths=DEPTHS[::4], extra=()):
    """Each frame has other layers, and another number of them. Gives what each should look like."""
    simulation, expected = stored(folder, frames), {}
    for frame in frames:
        scene.frame_set(frame)
        camera = camera_of(scene, SIZE)
        layers = random_layers(camera, depths[frame % 2 :], frame)
        write_frame(simulation, frame, camera, [*layers[::-1], *extra])
        expected[frame] = composite(camera, layers, (*SKY, 1))
    assert shown(scene, simulation) == list(frames)
    return expected


@both_engines
def test_layers_add_up_and_what_is_added_later_hides_those_behind_it(stage, tmp_path, engine):
    camera, simulation = camera_of(stage, SIZE), stored(tmp_path, range(1, 2))
    layers = random_layers(camera, DEPTHS)
    write_frame(simulation, 1, camera, [*layers[1::2], *slices((0, 5, 0, 0)), *layers[::2]])
    shown(stage, simulation)
    wall = primitive("plane", size=10, location=(5, 0, 0), rotation=(np.pi / 2, 0, 0))
    wall.data.materials.append(flat_material("ShaderNodeEmission", Color=SKY))
    expected = composite(camera, layers, (*SKY, 1), np.where(np.arange(SIZE[0]) < SIZE[0] / 2, np.inf, 5))
    assert differs(render(stage, engine, SIZE), expected) < 0.03

    wall.hide_render = stage.render.film_transparent = True
    assert differs(render(stage, engine, SIZE), composite(camera, layers, (0, 0, 0, 0))) < 0.03


@both_engines
@pytest.mark.parametrize("case", ["shifted", "orthographic", "inside", "centimetres", "far_away"])
def test_any_camera(stage, tmp_path, engine, case):
    camera, depths = stage.camera, DEPTHS[::4]
    camera.rotation_euler = 1.1, 0.2, 0.7
    if case == "shifted":
        camera.data.shift_x, camera.data.shift_y, camera.data.lens = 0.3, -0.2, 18
    elif case == "orthographic":
        camera.data.type = "ORTHO"
    elif case == "inside":
        depths = np.geomspace(0.11, 5, 5)
    elif case == "centimetres":
        stage.unit_settings.scale_length, camera.data.clip_end, camera.location = 0.01, 1e4, (30, -500, 40)
    else:
        camera.location = 3000, -2000, 50
    expected = show_frames(stage, tmp_path, range(2, 3), depths, slices((0, 5, 0, 0)))
    assert differs(render(stage, engine, SIZE), expected[2]) < 0.03


@both_engines
def test_frames_follow_moves_and_cuts_and_a_missing_one_is_empty(stage, tmp_path, engine):
    first = stage.camera
    keyframe(first, "location", {1: (0, -5, 0), 3: (2, -4, 1)})
    stage.timeline_markers.new("", frame=1).camera = first
    stage.timeline_markers.new("", frame=3).camera = add_camera(stage, (4, 3, 2))
    expected = show_frames(stage, tmp_path, range(0, 6), extra=slices((0, 5, 0, 0)))
    (tmp_path / "camera/layout_0004.exr").unlink()
    (tmp_path / "camera/layers_0005.exr").unlink()
    shown(stage, stored(tmp_path, range(0, 6)))
    for frame in 3, 0, 2, 4, 5, 9:
        stage.frame_set(frame)
        assert differs(render(stage, engine, SIZE), expected[frame] if frame < 4 else (*SKY, 1)) < 0.03, frame


@both_engines
def test_one_frame_shows_through_any_shutter_sub_frame_and_time_stretching(stage, tmp_path, engine):
    expected = show_frames(stage, tmp_path, range(3, 8))
    for frame, subframe in (4, 0.7), (5, 0.3):
        stage.frame_set(frame, subframe=subframe)
        assert differs(render(stage, engine, SIZE), expected[5]) < 0.03, subframe
    stage.render.use_motion_blur, stage.eevee.motion_blur_steps = True, 2
    for position, shutter in ("START", 1), ("CENTER", 1), ("END", 1), ("END", 0.5):
        stage.render.motion_blur_position, stage.render.motion_blur_shutter = position, shutter
        stage.frame_set(5)
        assert differs(render(stage, engine, SIZE), expected[5]) < 0.03, (position, shutter)
    for stage.render.frame_map_new in 300, 40:
        stage.frame_set(5)
        assert differs(render(stage, engine, SIZE), expected[5]) < 0.03, stage.render.frame_map_new


@both_engines
def test_new_pictures_at_the_same_path_show_at_once(stage, tmp_path, engine):
    stage.render.use_persistent_data = True
    camera, simulation = camera_of(stage, SIZE), stored(tmp_path, range(1, 2))
    write_frame(simulation, 1)
    assert shown(stage, simulation) == [] and differs(render(stage, engine, SIZE), (*SKY, 1)) < 0.01
    from fire_addon.scene.simulation.display import show

    for seed in 1, 2:
        layers = random_layers(camera, DEPTHS[: seed + 1], seed)
        write_frame(simulation, 1, camera, layers)
        assert show(stage, simulation, "CAMERA") == [1]
        assert differs(render(stage, engine, SIZE), composite(camera, layers, (*SKY, 1))) < 0.03


def show_ball(scene, folder):
    """Red for the camera, and green in the slices."""
    set_background(scene, (0, 0, 0))
    camera, simulation = camera_of(scene, SIZE), stored(folder, range(1, 2))
    write_frame(simulation, 1, camera, [facing(camera, 5, blob((1, 0, 0, 0), radius=0.2)), *slices((0, 1, 0, 0))])
    shown(scene, simulation)


@both_engines
@pytest.mark.parametrize("place", [(5, 0, 0), (3, 3, 3)])
def test_another_view_shows_the_slices_as_bright(stage, tmp_path, engine, place):
    show_ball(stage, tmp_path)
    add_camera(stage, place)
    red, green, _ = render(stage, engine, SIZE)[..., :3].max(axis=(0, 1))
    assert red < 0.01 and green == pytest.approx(1, abs=0.12)


@both_engines
def test_a_mirror_shows_the_slices(stage, tmp_path, engine):
    import bpy

    show_ball(stage, tmp_path)
    floor = primitive("plane", size=20, location=(0, 0, -0.6))
    floor.data.materials.append(flat_material("ShaderNodeBsdfAnisotropic", Color=(1, 1, 1), Roughness=0.0))
    bpy.ops.object.lightprobe_add(type="PLANE", location=(0, 0, -0.599), radius=10)
    stage.eevee.use_raytracing = True
    picture = render(stage, engine, SIZE, 16)
    direct, mirrored = picture[:31, :, :2].max(axis=(0, 1)), picture[33:, :, :2].max(axis=(0, 1))
    assert direct == pytest.approx((1, 0), abs=0.15)
    assert mirrored == pytest.approx((0, 1), abs=0.35)


def test_a_window_shows_the_layers_and_they_light_nothing(stage, tmp_path):
    show_ball(stage, tmp_path)
    pane = primitive("cube", size=1, location=(0, -2, 0), rotation=(0, 0, 0.5), scale=(4, 0.01, 4))
    pane.data.materials.append(flat_material("ShaderNodeBsdfRefraction", Color=(1, 1, 1), Roughness=0.0, IOR=1.5))
    floor = primitive("plane", size=20, location=(0, 0, -0.6))
    floor.data.materials.append(flat_material("ShaderNodeBsdfDiffuse", Color=(1, 1, 1)))
    picture = render(stage, "CYCLES", SIZE, 16)
    assert picture[..., :2].max(axis=(0, 1)) == pytest.approx((1, 0), abs=0.1) and not picture[31:, :, :3].any()


@both_engines
def test_depth_of_field_blurs_a_layer_by_its_own_depth(stage, tmp_path, engine):
    set_background(stage, (0, 0, 0))
    lens = stage.camera.data.dof
    lens.use_dof, lens.focus_distance, lens.aperture_fstop = True, 2, 0.1
    camera, simulation = dataclasses.replace(camera_of(stage, SIZE), aperture=0.25), stored(tmp_path, range(1, 2))
    sharp, soft = facing(camera, 2, blob((1, 0, 0, 0), (-0.4, 0), 0.15)), blob((0, 1, 0, 0), (0.4, 0), 0.15)
    write_frame(simulation, 1, camera, [sharp, facing(camera, 20, soft)])
    shown(stage, simulation)
    picture, expected = render(stage, engine, SIZE, 20), composite(camera, [sharp], (0, 0, 0, 1))
    assert picture[..., 0].max() > 0.8 * expected[..., 0].max() > 3 * picture[..., 1].max() > 0


@both_engines
def test_a_saved_picture_keeps_the_fire_on_transparent_film_at_half_size(stage, tmp_path, engine):
    camera, simulation = camera_of(stage, (96, 96)), stored(tmp_path, range(1, 2))
    write_frame(simulation, 1, camera, [facing(camera, 5, blob((0.8, 0.2, 0, 0.9)))])
    shown(stage, simulation)
    stage.render.film_transparent = True
    picture = render(stage, engine, SIZE, display=True)
    red, green, blue, alpha = picture[24, 24]
    assert red > green > blue and red > 0.7 and alpha == pytest.approx(0.9, abs=0.03) and not picture[0, :, 3].any()


def test_blur_settings_change_once_and_only_where_needed(stage, tmp_path):
    eevee, simulation = stage.eevee, stored(tmp_path, range(1, 2))
    shown(stage, simulation)
    assert (eevee.use_bokeh_jittered, eevee.motion_blur_steps) == (False, 1)
    stage.camera.data.dof.use_dof = stage.render.use_motion_blur = True
    shown(stage, simulation)
    assert eevee.use_bokeh_jittered and eevee.motion_blur_steps > 1
    eevee.use_bokeh_jittered, eevee.motion_blur_steps = False, 1
    shown(stage, simulation)
    assert (eevee.use_bokeh_jittered, eevee.motion_blur_steps) == (False, 1)
