"""How long a background solve holds Blender's main thread: `python -m benchmarks.responsiveness [case ...]`.

Each case is edited, and the timers are run as a window would run them. A turn is one call of a timer with all that
Blender then evaluates. Beside it stands what no add-on can split: Blender's own time to evaluate the edit.
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import bpy
import numpy as np

import fire_addon
from fire_addon.scene.access import copy_of, mesh_of, present, scene_of, view_layer_of
from fire_addon.scene.burning.properties import object_fire
from fire_addon.ui import upkeep
from fire_addon.ui.burning import auto_solve
from fire_addon.ui.own_changes import own_changes
from fire_addon.worker.kernel_cache import use_kernel_cache

from .burning import ROOT, sheet, tiles

_TARGET = 0.05


def _add_sheets(meshes: list[tuple[np.ndarray, np.ndarray]]) -> None:
    for positions, quads in meshes:
        mesh = bpy.data.meshes.new("Sheet")
        mesh.from_pydata(positions.tolist(), [], quads.tolist())
        scene_of(bpy.context).collection.objects.link(bpy.data.objects.new("Sheet", mesh))


def _add_cubes(count: int, kind: str = "") -> None:
    across = round(count ** (1 / 3) + 0.49)
    bpy.ops.mesh.primitive_cube_add(size=0.5)
    first = present(bpy.context.object)
    if kind == "rigid":
        bpy.ops.rigidbody.object_add()
    for number in range(1, count):
        cube = copy_of(first)
        cube.data = first.data if kind == "linked" else mesh_of(first).copy()
        cube.location = [0.51 * (number // across**axis % across) for axis in range(3)]
        scene_of(bpy.context).collection.objects.link(cube)
        for frame in (1, 250) if kind == "keys" else ():
            cube.location[2] += (frame > 1) * 0.1 * number
            cube.keyframe_insert("location", frame=frame)


CASES: dict[str, Callable[[], None]] = {
    "cube": lambda: _add_cubes(1),
    "10 keyed cubes": lambda: _add_cubes(10, "keys"),
    "3 rigid bodies": lambda: _add_cubes(3, "rigid"),
    "100 linked cubes": lambda: _add_cubes(100, "linked"),
    "200 sheets": lambda: _add_sheets(tiles(200, 50)),
    "1,000 cubes": lambda: _add_cubes(1000),
    "1,000,000 vertices": lambda: _add_sheets([sheet(1001)]),
}


def _timed(work: Callable[[], float | None]) -> tuple[float, float | None]:
    """By the clock or in processor time, whichever is less: other work swells the one, and threads the other."""
    clocks = {clock: clock() for clock in (time.perf_counter, time.process_time)}
    pause = work()
    view_layer_of(bpy.context).update()
    return min(clock() - start for clock, start in clocks.items()), pause


def _turns() -> list[float]:
    turns = []
    while True:
        (first, waits), (second, pause) = _timed(upkeep.tick), _timed(auto_solve.tick)
        turns += [first, second]
        if waits is None and pause is None:
            return turns
        time.sleep(pause or waits or 0)


def _report(name: str, turns: list[float], evaluation: float) -> None:
    over = sum(turn > _TARGET for turn in turns)
    print(
        f"{name:<44} longest {1000 * max(turns):5.0f} ms, {over:3} of {np.count_nonzero(np.array(turns) > 1e-3):4} "
        f"over {1000 * _TARGET:.0f}; {sum(turns):6.2f} s in all; Blender's own {1000 * evaluation:5.0f} ms",
        flush=True,
    )


def measure(name: str) -> None:
    bpy.ops.wm.read_homefile(use_empty=True)
    CASES[name]()
    bpy.ops.object.select_all(action="SELECT")
    objects = list(scene_of(bpy.context).objects)
    bpy.ops.fire.apply_material(preset="wood")  # type: ignore[attr-defined]
    bpy.ops.fire.ignite(location=(0, 0, 0), frame=1)  # type: ignore[attr-defined]
    _report(f"{name}: first solve", _turns(), _own_evaluation(objects[0]))
    object_fire(objects[0]).seed += 1  # type: ignore[attr-defined]
    view_layer_of(bpy.context).update()
    _report(f"{name}: one object's seed", _turns(), _own_evaluation(objects[0]))


def _own_evaluation(obj: bpy.types.Object) -> float:
    with own_changes():
        return _timed(lambda: obj.update_tag(refresh={"DATA"}))[0]


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        os.environ["FIRE_ADDON_HOME"] = home
        os.environ.setdefault("NUMBA_CACHE_DIR", str(ROOT / "build" / "test-cache"))
        use_kernel_cache(Path(home))
        fire_addon.register()
        for name in sys.argv[1:] or CASES:
            measure(name)
        fire_addon.unregister()


if __name__ == "__main__":
    main()
