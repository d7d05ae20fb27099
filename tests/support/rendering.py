"""Tiny renders, read back as arrays."""

import tempfile
from pathlib import Path

import numpy as np

ENGINES = ("CYCLES", "EEVEE")


def add_camera(scene, location=(0, -5, 0), target=(0, 0, 0), ortho_scale=None):
    import bpy
    from mathutils import Vector

    camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.collection.objects.link(camera)
    camera.location = location
    camera.rotation_euler = (Vector(target) - Vector(location)).to_track_quat("-Z", "Y").to_euler()
    if ortho_scale:
        camera.data.type, camera.data.ortho_scale = "ORTHO", ortho_scale
    scene.camera = camera
    return camera


def set_background(scene, colour):
    import bpy

    from fire_addon.scene import compat

    scene.world = scene.world or bpy.data.worlds.new("World")
    compat.node_tree(scene.world).nodes["Background"].inputs["Color"].default_value = (*colour, 1)


def render(scene, engine="CYCLES", size=(64, 64), samples=4, display=False):
    """RGBA floats, top row first: scene-linear, or with `display` as the view transform shows them."""
    import bpy

    from fire_addon.scene import compat

    scene.render.engine = compat.EEVEE if engine == "EEVEE" else engine
    scene.render.resolution_x, scene.render.resolution_y, scene.render.resolution_percentage = *size, 100
    scene.cycles.samples = scene.eevee.taa_render_samples = samples
    scene.cycles.use_denoising = False
    output = scene.render.image_settings
    output.file_format, output.color_mode = "PNG" if display else "OPEN_EXR", "RGBA"
    output.color_depth = "8" if display else "32"
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = str(Path(folder) / ("render.png" if display else "render.exr"))
        bpy.ops.render.render(write_still=True, scene=scene.name)
        image = bpy.data.images.load(scene.render.filepath)
        pixels = np.empty(size[0] * size[1] * 4, np.float32)
        image.pixels.foreach_get(pixels)
        bpy.data.images.remove(image)
    return pixels.reshape(size[1], size[0], 4)[::-1]


def lighten_eevee(scene):
    """Without a graphics card, the world's probe and the shadows take nine tenths of a tiny render's time."""
    scene.eevee.use_shadows, scene.eevee.shadow_pool_size = False, "16"
    scene.eevee.gi_cubemap_resolution = scene.world.probe_resolution = "128"
