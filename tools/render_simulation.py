"""Simulate a demo and film it: python tools/render_simulation.py TABLE 72 131 --out table.webp

Needs `bpy`. With `--beside-cards`, the cards are shown to the left. The folder `--work` keeps the simulation.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import bpy
from PIL import Image

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import fire_addon
from fire_addon.scene.access import present
from fire_addon.scene.demos import DEMOS
from fire_addon.scene.simulation.properties import simulation_of


def rendered(scene: bpy.types.Scene, frames: range, display: str, folder: Path) -> list[Image.Image]:
    simulation_of(scene).display, pictures = display, []
    for frame in frames:
        scene.frame_set(frame)
        scene.render.filepath = str(folder / f"{display.lower()}_{frame:04}.png")
        bpy.ops.render.render(write_still=True, scene=scene.name)
        pictures.append(Image.open(scene.render.filepath).convert("RGB"))
    return pictures


def side_by_side(pictures: tuple[Image.Image, ...]) -> Image.Image:
    width, height = pictures[0].size
    joined = Image.new("RGB", (width * len(pictures), height))
    for index, picture in enumerate(pictures):
        joined.paste(picture, (index * width, 0))
    return joined


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("demo", choices=DEMOS)
    parser.add_argument("first", type=int)
    parser.add_argument("last", type=int)
    parser.add_argument("--out", type=Path, required=True, help="a WebP file")
    parser.add_argument("--width", type=int, default=768)
    parser.add_argument("--samples", type=int, default=8)
    parser.add_argument("--beside-cards", action="store_true")
    parser.add_argument("--work", type=Path)
    arguments = parser.parse_args()
    fire_addon.register()
    operators = bpy.ops.fire  # type: ignore[attr-defined]
    operators.add_demo_scene(demo=arguments.demo)
    scene, frames = present(bpy.context.window).scene, range(arguments.first, arguments.last + 1)
    scene.render.engine, scene.render.use_persistent_data = "CYCLES", True  # type: ignore[assignment]
    scene.render.resolution_x, scene.render.resolution_y = arguments.width, arguments.width * 9 // 16
    cycles = scene.cycles  # type: ignore[attr-defined]
    cycles.samples, cycles.denoising_prefilter = arguments.samples, "FAST"
    cycles.denoising_quality, cycles.filter_width = "FAST", 1.0
    with tempfile.TemporaryDirectory() as temporary:
        folder = (arguments.work or Path(temporary)).absolute()
        with bpy.context.temp_override(scene=scene, view_layer=scene.view_layers[0]):
            operators.simulate(directory=str(folder / "fire"), frame_start=frames[0], frame_end=frames[-1])
        displays = ["CARDS"] * arguments.beside_cards + ["CAMERA"]
        first, *rest = map(
            side_by_side, zip(*(rendered(scene, frames, each, folder) for each in displays), strict=True)
        )
    first.save(
        arguments.out, save_all=True, append_images=rest, duration=1000 // scene.render.fps, quality=62, method=6
    )
    fire_addon.unregister()


if __name__ == "__main__":
    main()
