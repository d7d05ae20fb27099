"""Render the picture of docs/volumes.md, a campfire among logs from four sides: `python tools/render_volume.py`."""

import argparse
import math
import sys
import tempfile
from pathlib import Path
from typing import Any, cast

import bpy
import numpy as np
from mathutils import Euler, Vector
from PIL import Image
from render_burning import render

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

import fire_addon  # noqa: E402
from fire_addon.nodes.builder import Nodes  # noqa: E402
from fire_addon.nodes.glow import ramp  # noqa: E402
from fire_addon.nodes.sockets import set_default  # noqa: E402
from fire_addon.scene import compat  # noqa: E402

VIEWS = (0, 8), (60, 8), (150, 50), (0, 89)  # degrees round, and down
# Each log's two ends, and its radius.
LOGS = (
    ((-0.42, -0.2, 0.05), (0.4, -0.08, 0.05), 0.05),
    ((-0.36, 0.24, 0.055), (0.42, 0.14, 0.055), 0.055),
    ((-0.3, -0.4, 0.05), (-0.06, 0.26, 0.19), 0.042),
    ((0.36, -0.36, 0.05), (0.03, 0.12, 0.27), 0.04),
    ((0.12, 0.48, 0.04), (-0.12, -0.04, 0.32), 0.036),
)
ops: Any = bpy.ops


def mottled(name: str, dark: tuple[float, float, float], light: tuple[float, float, float]) -> bpy.types.Material:
    material = bpy.data.materials.new(name)
    nodes = Nodes(compat.node_tree(material))
    nodes.tree.nodes.clear()
    grain = nodes.node("ShaderNodeTexNoise", nodes.node("ShaderNodeTexCoord")["Object"] * (45, 45, 7), Scale=1.0)
    colour = ramp(nodes, grain, ((0.35, dark), (0.7, light)))
    nodes.node("ShaderNodeOutputMaterial", nodes.node("ShaderNodeBsdfDiffuse", colour))
    return material


def finished(material: bpy.types.Material) -> bpy.types.Object:
    """The object that was just added, smooth and with its material."""
    obj = cast(bpy.types.Object, bpy.context.object)
    obj.active_material = material
    cast(bpy.types.Mesh, obj.data).shade_smooth()
    return obj


def add_logs() -> list[bpy.types.Object]:
    bark, logs = mottled("Bark", (0.004, 0.003, 0.003), (0.035, 0.022, 0.015)), []
    for start, end, radius in LOGS:
        along = Vector(end) - Vector(start)
        turn = along.to_track_quat("Z", "Y").to_euler()
        ops.mesh.primitive_cylinder_add(
            vertices=14, radius=radius, depth=along.length, location=Vector(start) + along / 2, rotation=turn
        )
        logs.append(finished(bark))
        cast(bpy.types.Mesh, logs[-1].data).set_sharp_from_angle(angle=1)
    return logs


def add_ground() -> None:
    stone, random = mottled("Stone", (0.05, 0.05, 0.05), (0.11, 0.1, 0.09)), np.random.default_rng(1)
    for angle in np.linspace(0, 2 * np.pi, 19, endpoint=False):
        place = 0.64 * math.cos(angle), 0.64 * math.sin(angle), 0.02
        ops.mesh.primitive_ico_sphere_add(radius=0.1, location=place, rotation=random.uniform(-0.5, 0.5, 3))
        finished(stone).scale = random.uniform((0.8, 0.8, 0.5), (1.2, 1.2, 0.8)).tolist()
    ops.mesh.primitive_plane_add(size=60)
    finished(mottled("Earth", (0.02, 0.017, 0.014), (0.03, 0.025, 0.02)))


def night_scene() -> bpy.types.Scene:
    ops.wm.read_homefile(use_empty=True)
    scene = cast(bpy.types.Scene, bpy.context.scene)
    scene.world = bpy.data.worlds.new("Night")
    set_default(compat.node_tree(scene.world).nodes["Background"].inputs["Color"], (0.006, 0.009, 0.018, 1))
    ops.object.camera_add()
    scene.camera = bpy.context.object
    return scene


def bake_among(obstacles: list[bpy.types.Object], **arguments: object) -> None:
    ops.object.select_all(action="DESELECT")
    for obj in obstacles:
        obj.select_set(True)
    ops.fire.use_obstacles()
    ops.fire.bake(display="VOLUME", **arguments)


def aim(scene: bpy.types.Scene, turn: float, tilt: float, height: float = 0.5, distance: float = 2.1) -> None:
    camera = cast(bpy.types.Object, scene.camera)
    camera.rotation_euler = Euler((math.radians(90 - tilt), 0, math.radians(turn)))
    target = Vector((0, 0, height * math.cos(math.radians(tilt))))
    camera.location = target + camera.rotation_euler.to_matrix() @ Vector((0, 0, distance))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=ROOT / "docs" / "images" / "volume.jpg")
    parser.add_argument("--height", type=int, default=300)
    parser.add_argument("--samples", type=int, default=16)
    arguments = parser.parse_args()
    size = arguments.height * 4 // 5, arguments.height
    picture = Image.new("RGB", (size[0] * len(VIEWS), size[1]))
    fire_addon.register()
    try:
        with tempfile.TemporaryDirectory() as folder:
            scene = night_scene()
            add_ground()
            bake_among(add_logs(), preset="campfire", directory=folder, frames=24)
            for index, view in enumerate(VIEWS):
                aim(scene, *view)
                picture.paste(render(scene, "Cycles", 1, size, arguments.samples), (index * size[0], 0))
    finally:
        fire_addon.unregister()
    picture.save(arguments.out, quality=88, optimize=True)


if __name__ == "__main__":
    main()
