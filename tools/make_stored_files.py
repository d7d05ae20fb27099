"""Save the scenes, presets, bake and reference renders that every later release must open and match.

    python tools/make_stored_files.py [--source FOLDER]

Run it once per release, on the oldest bpy wheel. It never replaces a stored file. To add what an earlier release lacks,
give a checkout of that release as the source.
"""

import argparse
import importlib
import json
import math
import os
import shutil
import sys
import tempfile
from pathlib import Path

import bpy
import numpy as np

ROOT = Path(__file__).resolve().parents[1]
UPRIGHT = math.pi / 2, 0, 0
FRAME, SIZE, SAMPLES = 100, (96, 48), 32

blender = importlib.import_module("bpy")  # Untyped, since the add-on's operators and properties have no stubs.


def start_file(path: Path, camera: tuple[float, float, float]) -> None:
    blender.ops.wm.read_homefile(use_empty=True)
    blender.ops.wm.save_as_mainfile(filepath=str(path))
    blender.ops.object.camera_add(location=camera, rotation=UPRIGHT)
    blender.context.scene.camera = blender.context.object


def save_file() -> None:
    blender.ops.file.make_paths_relative()
    blender.ops.wm.save_mainfile(compress=True)


def bake_card(folder: str, wind: float) -> None:
    flame = blender.context.scene.fire.flame
    flame.preset = "classic"
    flame.wind, flame.width, flame.height, flame.frames, flame.directory = wind, 32, 32, 4, folder
    blender.ops.fire.bake()


def add_sheet(name: str, x: float, z: float = 0.5, size: float = 1) -> None:
    blender.ops.mesh.primitive_grid_add(size=size, location=(x, 0, z), rotation=UPRIGHT)
    blender.context.object.name = name


def make_burnable(preset: str) -> None:
    blender.ops.fire.apply_material(preset=preset)
    fire = blender.context.object.fire
    fire.flame_bake, fire.smoke, fire.detail, fire.flame_size, fire.flame_density = "//bake", 0, 12, 1.5, 0.3


def add_material(name: str, colour: tuple[float, float, float], is_checked: bool = False) -> bpy.types.Material:
    material = blender.data.materials.new(name)
    material.use_nodes = True
    tree = material.node_tree
    base = tree.nodes["Principled BSDF"].inputs["Base Color"]
    base.default_value = (*colour, 1)
    if is_checked:
        texture = tree.nodes.new("ShaderNodeTexImage")
        texture.image, texture.interpolation = blender.data.images.new(f"{name} Checks", 4, 4), "Closest"
        rows, columns = np.mgrid[:4, :4]
        texture.image.pixels = np.where((rows + columns)[..., None] % 2, (*colour, 1), 1.0).ravel()
        texture.image.pack()
        tree.links.new(texture.outputs["Color"], base)
    return material


def set_up_render() -> None:
    scene = blender.context.scene
    scene.world = blender.data.worlds.new("World")
    scene.world.use_nodes = True
    scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = 0.15, 0.15, 0.15, 1
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", 5
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", SAMPLES, False
    scene.render.resolution_x, scene.render.resolution_y = SIZE
    scene.cycles.transparent_max_bounces = 256
    scene.frame_set(FRAME)


def save_with_references(path: Path) -> None:
    """Beside the file go its render, and each burnable object's frames of ignition."""
    set_up_render()
    save_file()
    blender.ops.wm.open_mainfile(filepath=str(path))
    blender.context.scene.render.filepath = str(path.with_suffix(".png"))
    blender.ops.render.render(write_still=True)
    depsgraph = blender.context.evaluated_depsgraph_get()
    meshes = {obj.name: obj.evaluated_get(depsgraph).data for obj in blender.context.scene.objects if obj.fire.preset}
    frames = {
        name: [round(point.value, 1) for point in mesh.attributes["fire_ignition"].data]
        for name, mesh in meshes.items()
    }
    if frames:
        path.with_suffix(".json").write_text(json.dumps(frames, separators=(",", ":")) + "\n", "utf-8")


def build_scene(path: Path) -> None:
    """A card, and beside it a paper sheet that burns with the same small bake."""
    start_file(path, (0.75, -5, 0.5))
    bake_card("//bake", 0.5)
    blender.ops.fire.save_preset(name="flame")
    blender.ops.mesh.primitive_plane_add(size=1, location=(1.5, 0, 0.5), rotation=UPRIGHT)
    blender.ops.fire.apply_material(preset="paper")
    paper = blender.context.object.fire
    paper.flame_bake, paper.smoke, paper.detail = "//bake", 0, 12
    blender.ops.fire.save_material(name="material")
    blender.ops.fire.ignite(location=(1, 0, 0), frame=1)
    blender.ops.fire.solve()
    save_file()


def add_bake_card(name: str, location: tuple[float, float, float]) -> None:
    blender.ops.fire.add_bake_card(filepath="//bake/bake.json")
    blender.context.object.name, blender.context.object.location = name, location


def build_used_scene(path: Path) -> None:
    """Below, a burn that crosses three objects. Above, two cards, a painted flowmap and a sheet that does not burn."""
    start_file(path, (0, -5, 1.1))
    context, checks = blender.context, add_material("Crate", (0.1, 0.3, 0.9), is_checked=True)
    add_bake_card("Torch", (-1.8, 0, 1.3))
    add_bake_card("Soft Torch", (-0.8, 0, 1.3))
    blender.ops.fire.make_soft()
    add_sheet("Bystander", 1.7, 1.8, 0.8)
    context.object.data.materials.append(checks)
    add_sheet("Painted", 0.5, 1.8, 0.8)
    context.object.data.materials.append(add_material("Banner", (0.9, 0.1, 0.1), is_checked=True))
    stroke = [{"name": "", "uv": (u, 0.5), "pressure": 1} for u in (0.2, 0.4, 0.6, 0.8)]
    blender.ops.fire.paint_flowmap(stroke=stroke, radius=0.2)

    add_sheet("Crate", -1.5)
    context.object.data.materials.append(checks)
    make_burnable("wood")
    add_sheet("Fence", -0.5)
    context.object.data.materials.append(add_material("Paint", (0.8, 0.7, 0.2)))
    make_burnable("wood")
    context.object.fire.burnt_material = add_material("Green Ash", (0.05, 0.6, 0.05))
    blender.ops.fire.paint_fuel()
    blender.ops.object.mode_set(mode="OBJECT")
    spared = [vertex.index for vertex in context.object.data.vertices if vertex.co.y > 0.15]
    context.object.vertex_groups.active.add(spared, 1, "REPLACE")
    add_sheet("Flyer", 2)
    make_burnable("paper")
    for frame, x in (1, 2), (55, 0), (65, 0), (110, 1.5):
        context.object.location.x = x
        context.object.keyframe_insert("location", frame=frame)
    context.scene.frame_set(1)
    blender.ops.fire.ignite(location=(-1, 0, 0), frame=1)
    blender.ops.fire.solve()
    save_with_references(path)


def build_library(path: Path) -> None:
    """The collection Asset: a burning, textured log, its igniter, and a card."""
    start_file(path, (0, -5, 1))
    context, asset = blender.context, blender.data.collections.new("Asset")
    context.scene.collection.children.link(asset)
    add_bake_card("Asset Card", (-0.6, 0, 0))
    add_sheet("Log", 0.5)
    context.object.data.materials.append(add_material("Bark", (0.1, 0.6, 0.2), is_checked=True))
    make_burnable("wood")
    context.object.fire.burnt_material = add_material("Blue Ash", (0.05, 0.05, 0.6))
    blender.ops.fire.ignite(location=(0, 0, 0), frame=1)
    for obj in [obj for obj in context.scene.collection.objects if obj != context.scene.camera]:
        asset.objects.link(obj)
        context.scene.collection.objects.unlink(obj)
    blender.ops.fire.solve()
    save_with_references(path)


def build_linking_scene(path: Path) -> None:
    """An instance of the library's collection."""
    start_file(path, (0, -5, 1))
    folder = path.with_name("library.blend") / "Collection"
    blender.ops.wm.link(directory=str(folder), filename="Asset", instance_collections=True)
    save_with_references(path)


def build_simulation(path: Path) -> None:
    """A tile with a keyed colour and a simulation of one frame, a baked volume, and a strip whose pieces fall."""
    start_file(path, (0, -2, 0.3))
    scene, flame = blender.context.scene, blender.context.scene.fire.flame
    scene.fire.fit_to_range, scene.fire.time_scale = False, 2
    flame.preset = "campfire"
    flame.width, flame.height, flame.frames, scene.cursor.location = 32, 32, 2, (-1.5, 0, 0)
    blender.ops.fire.bake(display="VOLUME", directory="//volume_bake")
    for name, x, scale in ("Strip", 1.5, (0.03, 0.3, 1)), ("Tile", 0, (0.3, 0.3, 1)):
        blender.ops.mesh.primitive_plane_add(size=1, location=(x, 0, 0.5 * bool(x)))
        blender.context.object.name, blender.context.object.scale = name, scale
        make_burnable("paper" if x else "wood")
        fire = blender.context.object.fire
        fire.speed_sideways, fire.fuel, fire.falling, fire.smoke = 1000, 0.5 if x else 12, bool(x), 0.5 * (not x)
        blender.ops.fire.ignite(location=blender.context.object.location, frame=-40 if x else FRAME - 50)
    tile = scene.objects["Tile"]
    for frame, tile.fire.brightness in (1, 0.2), (2 * FRAME, 1):
        tile.keyframe_insert("fire.brightness", frame=frame)
    set_up_render()
    scene.fire.simulation.quality, scene.fire.simulation.cell_size = "DRAFT", 0.04
    blender.ops.fire.simulate(directory="//simulation_cache", frame_start=FRAME, frame_end=FRAME)
    save_with_references(path)


BUILDERS = {"scene": build_scene, "used": build_used_scene, "library": build_library, "linking": build_linking_scene}
_FOLDERS = "bake", "volume_bake", "simulation_cache"


def main() -> None:
    parser = argparse.ArgumentParser(description="Save the files that every later release must open.")
    parser.add_argument("--source", type=Path, default=ROOT, help="a checkout of the release that saves them")
    sys.path.insert(0, str(parser.parse_args().source))
    addon = importlib.import_module("fire_addon")
    target = ROOT / "tests" / "stored" / addon.__version__
    target.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["FIRE_ADDON_HOME"] = name
        addon.register()
        for stem, build in (
            BUILDERS | {"simulated": build_simulation} if addon.__version__ != "0.1.0" else BUILDERS
        ).items():
            build(folder / f"{stem}.blend")
        addon.unregister()
        for kept in _FOLDERS:
            if (folder / kept).exists() and not (target / kept).exists():
                shutil.copytree(folder / kept, target / kept, ignore=shutil.ignore_patterns(".fire-work"))
        for pattern in "*.blend", "*.png", "*.json", "presets/*/*.toml":
            for path in folder.glob(pattern):
                if not (target / path.name).exists():
                    shutil.copy(path, target)


if __name__ == "__main__":
    main()
    os._exit(0)  # The bpy wheel can hang as it frees itself.
