"""The two fires of `benchmarks.simulation --keep DIR`, side by side: python tools/render_beside_mantaflow.py DIR

Needs `bpy`. Cycles renders both with one camera, sun and sky, each as its tool shades it by default.
"""

import argparse
import json
import math
import sys
from pathlib import Path
from typing import cast

import bpy
from PIL import Image, ImageDraw, ImageFont
from render_simulation import side_by_side

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

import fire_addon  # noqa: E402
from fire_addon.files.simulation.folder import simulations  # noqa: E402
from fire_addon.nodes.builder import Nodes  # noqa: E402
from fire_addon.nodes.sockets import Value, set_default  # noqa: E402
from fire_addon.scene import compat  # noqa: E402
from fire_addon.scene.access import present, scene_of  # noqa: E402
from fire_addon.scene.simulation.display import make_display, show  # noqa: E402

VOXEL = 2.3 / 144 / 4
COOLEST, HOTTEST = 1500, 3000  # kelvin, of Mantaflow's flames


def stage(frame: int) -> bpy.types.Scene:
    """What the benchmark marches through."""
    bpy.ops.wm.read_homefile(use_empty=True)
    scene = scene_of(bpy.context)
    bpy.ops.mesh.primitive_cube_add(size=1, location=(0, 0, 0.73), scale=(1.0, 0.6, 0.04))
    bpy.ops.object.light_add(type="SUN", rotation=(0, -math.atan2(0.6, 0.8), 0))
    bpy.ops.object.camera_add(location=(0, -4, 1.4), rotation=(math.pi / 2, 0, 0))
    scene.camera, scene.world = bpy.context.object, bpy.data.worlds.new("Sky")
    set_default(compat.node_tree(scene.world).nodes["Background"].inputs["Color"], (0.1, 0.1, 0.1, 1))
    render = scene.render
    render.engine, render.resolution_x, render.resolution_y = "CYCLES", 1280, 720  # type: ignore[assignment]
    render.use_border = render.use_crop_to_border = True
    render.border_min_x, render.border_max_x = 0.28, 0.72
    scene.cycles.samples = 8  # type: ignore[attr-defined]
    scene.frame_set(frame)
    return scene


def add_mantaflow(folder: Path, frame: int) -> None:
    """Its domain crashes the bpy wheels, so this shows its file, with Quick Smoke's shading."""
    bpy.ops.object.volume_import(filepath=str(folder / "noise" / f"fluid_noise_{frame:04}.vdb"))
    obj = present(bpy.context.object)
    grids = cast(bpy.types.Volume, obj.data).grids
    grids.load()
    obj.location = json.loads((folder / "corner.json").read_text())
    obj.scale = (VOXEL / grids[0].matrix_object[0][0],) * 3
    obj.active_material = bpy.data.materials.new("Quick Smoke")
    nodes = Nodes(compat.node_tree(obj.active_material))
    nodes.tree.nodes.clear()
    flame, smoke = (nodes.attribute(f"{name}_noise") for name in ("flame", "density"))
    kelvin = (flame > 0.01) * (COOLEST + flame * (HOTTEST - COOLEST))
    inputs: dict[str, Value] = {"Density": smoke * 5, "Blackbody Intensity": 1.0, "Temperature": kelvin}
    nodes.node("ShaderNodeOutputMaterial", Volume=nodes.node("ShaderNodeVolumePrincipled", **inputs))


def shoot(scene: bpy.types.Scene, folder: Path, name: str) -> Image.Image:
    scene.render.filepath = str(folder / f"{name}.png")
    bpy.ops.render.render(write_still=True)
    picture = Image.open(scene.render.filepath).convert("RGB")
    ImageDraw.Draw(picture).text((12, 10), name, "#fff", ImageFont.load_default(18))
    return picture


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--out", type=Path, default=ROOT / "docs" / "images" / "mantaflow.jpg")
    arguments = parser.parse_args()
    folder = arguments.folder.absolute()
    simulation = simulations(folder / "final")[0]
    frame = simulation.record.frames[-1]
    fire_addon.register()
    scene = stage(frame)
    add_mantaflow(folder / "mantaflow", frame)
    theirs = shoot(scene, folder, "Mantaflow")
    make_display(scene := stage(frame))
    show(scene, simulation, "CAMERA")
    ours = shoot(scene, folder, "Fire")
    fire_addon.unregister()
    side_by_side((theirs, ours)).save(arguments.out, quality=85, optimize=True)


if __name__ == "__main__":
    main()
