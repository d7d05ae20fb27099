"""Haze and smoke: the Depth and Mist passes behind them, and haze in instances."""

import numpy as np
import OpenEXR
import pytest

from support.burning import burnable, ignite, primitive, solve
from support.cards import add_card, add_instance, as_asset
from support.rendering import add_camera, render, set_background
from support.shading import glowing_plane

bpy = pytest.importorskip("bpy", reason="bpy has wheels for Python 3.11 and 3.13 only")

SIZE = 32, 24
CASES = ("CYCLES", "card"), ("CYCLES", "burn"), ("EEVEE", "card")  # A burn's shaders take EEVEE long to compile.


def passes(scene, folder, engine):
    """The picture's red, the depth and the mist."""
    from fire_addon.scene import compat

    scene.render.engine = compat.EEVEE if engine == "EEVEE" else engine
    scene.render.resolution_x, scene.render.resolution_y, scene.render.resolution_percentage = 65, 49, 50
    scene.cycles.samples, scene.eevee.taa_render_samples, scene.cycles.use_denoising = 32, 2, False
    layer, output = scene.view_layers[0], scene.render.image_settings
    layer.use_pass_z = layer.use_pass_mist = True
    if hasattr(output, "media_type"):
        output.media_type = "MULTI_LAYER_IMAGE"
    output.file_format, output.color_depth, scene.render.filepath = "OPEN_EXR_MULTILAYER", "32", str(folder / "p.exr")
    bpy.ops.render.render(write_still=True)
    if hasattr(output, "media_type"):
        output.media_type = "IMAGE"
    layer.use_pass_z = layer.use_pass_mist = False
    with OpenEXR.File(scene.render.filepath, separate_channels=True) as file:
        channels = {name: channel.pixels.copy() for part in file.parts for name, channel in part.channels.items()}
    return [channels[f"{layer.name}.{name}"] for name in ("Combined.R", "Depth.Z", "Mist.Z")]


def stage(scene, width, height):
    """A chequered wall, 12 m from the camera."""
    set_background(scene, (1, 1, 1))
    wall = glowing_plane(
        scene,
        lambda nodes, uv: nodes.node("ShaderNodeEmission", nodes.node("ShaderNodeTexChecker", uv, Scale=90.0)),
        (30, 30),
    )
    wall.location.y = 6
    add_camera(scene, (0, -6, height), (0, 0, height)).data.lens = 36 * 6 / width


def burning_plane(**settings):
    parts = {"flame_size": 0, "smoke": 0, "embers": 0, "heat_min": 0, "heat_max": 0, "light": 0} | settings
    plane = burnable(primitive("plane"), **parts, detail=8, fuel=5000)
    ignite((0, 0, 0))
    solve()
    plane.visible_camera = False
    bpy.context.scene.frame_set(120)
    plane.data.materials.clear()


@pytest.mark.parametrize(("engine", "source"), CASES)
def test_depth_and_mist_show_the_wall_behind_haze(scene, tmp_path, engine, source):
    stage(scene, 2, 0.75 if source == "card" else 1.8)
    scene.eevee.use_raytracing = True
    clear, _, clear_mist = passes(scene, tmp_path, engine)
    bpy.ops.fire.add_heat_haze() if source == "card" else burning_plane(heat_min=2, heat_max=2)
    picture, depth, mist = passes(scene, tmp_path, engine)
    assert np.abs(depth - 12).max() < 0.01 and np.abs(mist - clear_mist).max() < 0.01
    assert (np.abs(picture - clear).max() > 0.05) == (engine == "CYCLES"), "EEVEE can give only one or the other"


@pytest.mark.parametrize(("engine", "source"), CASES)
def test_depth_shows_the_wall_behind_thin_and_thick_smoke(scene, tmp_path, engine, source):
    stage(scene, *((1.2, 0.5) if source == "card" else (4, 3)))
    clear, _, clear_mist = passes(scene, tmp_path, engine)
    if source == "card":
        frames = np.full((2, 16, 16, 4), 60, np.uint8)
        frames[..., 3] = np.linspace(0, 255, 16)
        add_card(tmp_path / "smoke", frames, settings={"smoke": 1.0})
    else:
        burning_plane(smoke=3, flame_size=2)
    picture, depth, mist = passes(scene, tmp_path, engine)
    assert np.abs(depth - 12).max() < 0.01 and picture.mean() < 0.85 * clear.mean()
    if engine == "EEVEE":
        assert np.abs(mist - clear_mist).max() < 0.01
    else:
        assert render(scene, size=SIZE, samples=32)[..., 0].mean() == pytest.approx(picture.mean(), abs=0.015)


@pytest.mark.parametrize("source", ["card", "burn"])
def test_haze_shimmers_in_an_instance_that_is_turned_edge_on(scene, source):
    stage(scene, 2, 0.75 if source == "card" else 1.8)
    scenery, clear = set(scene.objects), render(scene, size=SIZE, samples=2)
    bpy.ops.fire.add_heat_haze() if source == "card" else burning_plane(heat_min=2, heat_max=2)
    direct = np.abs(render(scene, size=SIZE, samples=2) - clear).mean()
    add_instance(as_asset(*(set(scene.objects) - scenery)), rotation=(0, 0, np.pi / 2))
    assert 0.5 < np.abs(render(scene, size=SIZE, samples=2) - clear).mean() / direct < 2
