"""Speed and memory of the burn: `python -m benchmarks.burning [core] [scene] [playback] [render]`.

Times are the best of a few runs. The exit status is 1 if a target is missed.
"""

import dataclasses
import functools
import os
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np

from fire_addon.settings.materials import BurnSettings, MaterialSettings
from fire_addon.worker.kernel_cache import use_kernel_cache

ROOT = Path(__file__).resolve().parents[1]
MISSED: list[str] = []


def show(name: str, value: float, unit: str = "", most: float | None = None, least: float | None = None) -> None:
    target = f"at most {most:g}" if most else f"at least {least:g}" if least else ""
    if (most and value > most) or (least and value < least):
        MISSED.append(name)
        target += "  MISSED"
    print(f"{name:<68}{value:>9.2f} {unit:<4}{target}", flush=True)


def best(work: Callable[[], object], runs: int = 3, clock: Callable[[], float] = time.process_time) -> float:
    times = []
    for _ in range(runs):
        start = clock()
        work()
        times.append(clock() - start)
    return min(times)


def sheet(count: int, width: float = 1.0, centre: Any = (0, 0, 0), upright: bool = False) -> tuple[Any, Any]:
    line = np.linspace(-width / 2, width / 2, count, dtype=np.float32)
    positions = np.insert(np.stack(np.meshgrid(line, line), axis=-1).reshape(-1, 2), 1 if upright else 2, 0, axis=1)
    corner = (np.arange(count - 1, dtype=np.int32)[:, None] * count + np.arange(count - 1, dtype=np.int32)).ravel()
    return positions + np.float32(centre), np.column_stack([corner, corner + 1, corner + count + 1, corner + count])


def triangulated(quads: np.ndarray) -> np.ndarray:
    return quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def tiles(count: int, side: int) -> list[tuple[Any, Any]]:
    """Sheets of 0.5 m that touch along their edges."""
    across = round(count**0.5)
    return [sheet(side, 0.5, (0.5 * (index % across), 0.5 * (index // across), 0)) for index in range(count)]


def core_seconds(meshes: list[tuple[Any, Any]], material: MaterialSettings, buoyancy: float = 1) -> float:
    from fire_addon.core.spread.model import Body, Igniter, Setup
    from fire_addon.core.spread.solve import solve

    bodies = [Body(positions, triangulated(quads), material) for positions, quads in meshes]
    setup = Setup(bodies, [Igniter(np.zeros((1, 3)), 1)], settings=BurnSettings(buoyancy=buoyancy))
    return best(lambda: solve(setup))


def _megabytes() -> float:
    """This process's own peak. On Linux, `getrusage` would count its parent's too."""
    if (status := Path("/proc/self/status")).exists():
        return int(status.read_text().split("VmHWM:")[1].split()[0]) / 2**10
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def _measured(count: int, side: int, is_even: bool) -> tuple[float, float]:
    meshes = tiles(count, side) if count > 1 else [sheet(side)]
    material = MaterialSettings(irregularity=0) if is_even else MaterialSettings()
    return core_seconds(meshes, material, buoyancy=0 if is_even else 1), _megabytes()


def alone(count: int, side: int, is_even: bool = False) -> tuple[float, float]:
    """Seconds and peak megabytes for `count` sheets of `side` squared vertices, in a process of their own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_measured, count, side, is_even).result()


def core() -> None:
    import potpourri3d

    default = MaterialSettings()
    core_seconds(tiles(2, 5), default)  # compiles
    ours, megabytes = alone(1, 1001, is_even=True)
    positions, quads = sheet(1001)
    mesh = positions.astype(float), triangulated(quads)
    peer = best(lambda: potpourri3d.MeshFastMarchingDistanceSolver(*mesh).compute_distance([[(501_000, [])]]), 2)
    show("1,000,000 vertices, even front (CPU)", ours, "s")
    show("  potpourri3d fast marching (CPU)", peer, "s")
    show("  times faster", peer / ours, least=8)
    show("  peak memory of the process", megabytes, "MB", most=1000)
    cotton = dataclasses.replace(default, speed_up=90, speed_sideways=11, speed_down=2)
    show("  upright wood, default buoyancy and irregularity", core_seconds([sheet(1001, upright=True)], default), "s")
    show("  upright cotton, the same", core_seconds([sheet(1001, upright=True)], cotton), "s")
    show("200 touching objects, 500,000 vertices (CPU)", alone(200, 50)[0], "s", most=10)
    for name, usual, tenfold in (
        ("20 to 200 objects", (20, 50), (200, 50)),
        ("200 objects, 51,200 to 520,200 vertices", (200, 16), (200, 51)),
        ("One object, 100,000 to 1,000,000 vertices", (1, 316), (1, 1000)),
    ):
        (seconds, megabytes), (longer, more) = alone(*usual), alone(*tenfold)
        show(f"{name}: {megabytes:.0f} to {more:.0f} MB; times as long", longer / seconds, most=13)


def burning_scene(meshes: list[tuple[Any, Any]]) -> tuple[Any, list[Any]]:
    import bpy

    ops: Any = bpy.ops
    ops.wm.read_homefile(use_empty=True)
    scene: Any = bpy.context.scene
    for positions, quads in meshes:
        mesh = bpy.data.meshes.new("Sheet")
        mesh.from_pydata(positions.tolist(), [], quads.tolist())
        scene.collection.objects.link(bpy.data.objects.new("Sheet", mesh))
    objects = list(scene.objects)
    ops.object.select_all(action="SELECT")
    ops.fire.apply_material(preset="wood")
    for obj in objects:
        obj.fire.detail = 0
    ops.fire.ignite(location=(0, 0, 0), frame=1)
    ops.fire.solve()  # warms the worker, and bakes the template
    return scene, objects


def scene() -> None:
    import bpy

    ops: Any = bpy.ops

    def click() -> None:
        ops.fire.ignite(location=(0, 0, 0), frame=1)
        ops.fire.solve()

    cases = {"100,000 vertices": [sheet(317)], "1,000,000 vertices": [sheet(1001)], "200 objects": tiles(200, 50)}
    for name, meshes in cases.items():
        burning_scene(meshes)
        show(f"Click to result in Blender, {name} (wall)", best(click, 2, time.perf_counter), "s")


def frame_milliseconds(scene: Any, frames: range) -> float:
    """The lower quartile, which other work on the machine disturbs least."""
    times = [best(functools.partial(scene.frame_set, frame), 1, time.perf_counter) for frame in frames]
    return 1000 * float(np.quantile(times, 0.25))


def playback() -> None:
    import bpy

    ops: Any = bpy.ops
    for count, most in (317, 3), (1001, 20):
        scene, (obj,) = burning_scene([sheet(count)])
        for other in scene.objects:
            other.hide_viewport = other != obj
        show(
            f"Playback of the burn state, {count**2:,} vertices", frame_milliseconds(scene, range(60, 160)), "ms", most
        )
    scene, (obj,) = burning_scene([sheet(317)])
    obj.fire.flame_density, scene.fire.viewport_share, scene.fire.flame_budget = 50, 1, 1100
    ops.fire.solve()

    def flames(frame: int) -> int:
        scene.frame_set(frame)
        shown = (item.object for item in bpy.context.evaluated_depsgraph_get().object_instances if item.is_instance)
        # The viewport draws each flame as two crossed cards.
        return sum(getattr(item.data.materials[0], "name", "").endswith("Flame") for item in shown) // 2  # type: ignore[union-attr]

    busiest = max(range(10, 250, 5), key=flames)
    frames = range(busiest - 4, busiest + 5)
    show("100,489 vertices with flames, smoke and embers: flames", min(map(flames, frames)), least=1000)
    show("  a frame", min(frame_milliseconds(scene, frames) for _ in range(5)), "ms", most=15)


def render() -> None:
    import bpy

    ops: Any = bpy.ops
    ops.wm.read_homefile(use_empty=True)
    scenes: list[Any] = []
    for is_unburnt in True, False:
        ops.fire.add_demo_scene()
        scenes.append(bpy.context.scene)
        if is_unburnt:
            ops.object.select_all(action="SELECT")
            ops.fire.remove()
    for scene in scenes:
        scene.render.engine, scene.render.resolution_percentage = "CYCLES", 15
        scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.use_adaptive_sampling = 16, False, False
    for frame in 50, 100, 140, 220:
        scenes[1].frame_set(frame)
        # In turns, since a machine's speed drifts.
        turns = [[best(functools.partial(ops.render.render, scene=item.name), 1) for item in scenes] for _ in range(3)]
        unburnt, burning = np.min(turns, axis=0)
        show(f"Demo in Cycles at frame {frame}, over {unburnt:.1f} s with no Fire data", burning / unburnt, most=3)


def main() -> int:
    parts = {part.__name__: part for part in (core, scene, playback, render)}
    if unknown := set(sys.argv[1:]) - set(parts):
        sys.exit(f"There is no part {unknown.pop()!r}. The parts are: {', '.join(parts)}.")
    os.environ.setdefault("NUMBA_CACHE_DIR", str(ROOT / "build" / "test-cache"))
    with tempfile.TemporaryDirectory() as home:
        os.environ["FIRE_ADDON_HOME"] = home
        use_kernel_cache(Path(home))
        chosen = sys.argv[1:] or list(parts)
        if "core" in chosen:
            core()
        if in_blender := [parts[name] for name in chosen if name != "core"]:
            import bpy  # noqa: F401  Loads the modules that the add-on imports.

            import fire_addon

            fire_addon.register()
            try:
                for part in in_blender:
                    part()
            finally:
                fire_addon.unregister()
    return bool(MISSED)


if __name__ == "__main__":
    sys.exit(main())
