"""What Cycles takes for the demo room's fire in each display: python -m benchmarks.displays [--blend FILE]

Processor time, taking turns, since the machine's speed drifts. The exit status is 1 if Camera is slower than cards.
"""

import argparse
import os
import statistics
import sys
import tempfile
from pathlib import Path

import bpy

import fire_addon
from fire_addon.scene.access import scene_of
from fire_addon.scene.simulation.properties import simulation_of

from .burning import MISSED, best, show

FRAME = 101


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--blend", help="a file that is simulated at its current frame, in place of the demo")
    parser.add_argument("--samples", type=int, default=16)
    parser.add_argument("--turns", type=int, default=3)
    parser.add_argument("--volume", action="store_true", help="also time the Volume display, which takes minutes")
    arguments = parser.parse_args()
    operators = bpy.ops.fire  # type: ignore[attr-defined]
    with tempfile.TemporaryDirectory() as folder:
        os.environ.setdefault("FIRE_ADDON_HOME", str(Path(folder, "user")))
        fire_addon.register()
        if arguments.blend:
            bpy.ops.wm.open_mainfile(filepath=arguments.blend)
        else:
            operators.add_demo_scene(demo="TABLE")
        scene = scene_of(bpy.context)
        if not arguments.blend:
            scene.render.resolution_x, scene.render.resolution_y, scene.render.resolution_percentage = 640, 360, 100
            scene.frame_set(FRAME)
            operators.simulate(directory=str(Path(folder, "fire")), frame_start=FRAME, frame_end=FRAME)
        scene.render.engine = "CYCLES"  # type: ignore[assignment]
        cycles = scene.cycles  # type: ignore[attr-defined]
        cycles.samples, cycles.use_denoising = arguments.samples, False
        times: dict[str, list[float]] = {mode: [] for mode in ["CARDS", "CAMERA"] + ["VOLUME"] * arguments.volume}
        for mode in [*times] * arguments.turns:
            simulation_of(scene).display = mode
            times[mode].append(best(bpy.ops.render.render, 1))
        fire_addon.unregister()
    for mode, seconds in times.items():
        show(f"{mode.title()} at {arguments.samples} samples (CPU)", statistics.median(seconds), "s")
        if mode != "CARDS":
            ratio = statistics.median(own / cards for own, cards in zip(seconds, times["CARDS"], strict=True))
            show("  times as long as cards", ratio, most=1 if mode == "CAMERA" else None)
    sys.exit(bool(MISSED))


if __name__ == "__main__":
    main()
