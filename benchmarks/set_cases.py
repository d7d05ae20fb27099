"""Scenes of many burning objects, built through the public operators alone, so that any release can run them.

`python benchmarks/set_cases.py CASE` prints one case's figures as JSON, for the `fire_addon` that Python finds.
"""

import itertools
import json
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import cast

import bpy
import numpy as np
import psutil

import fire_addon

Figures = dict[str, float]
SIDE = 0.5  # of a cube, in metres
fire = bpy.ops.fire  # type: ignore[attr-defined]


def scene() -> bpy.types.Scene:
    return cast(bpy.types.Scene, bpy.context.scene)


def active() -> bpy.types.Object:
    return cast(bpy.types.Object, bpy.context.object)


def processor_seconds() -> float:
    """With the worker's."""
    return time.process_time() + float(sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children()))


def seconds_of(work: Callable[[], object]) -> float:
    start = processor_seconds()
    work()
    return processor_seconds() - start


def cubes(count: int, cuts: int = 0) -> list[bpy.types.Object]:
    """A new file, with a floor of cubes that touch. Each has a mesh of its own."""
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.mesh.primitive_cube_add(size=SIDE)
    if cuts:
        modifier = cast(bpy.types.SubsurfModifier, active().modifiers.new("Cuts", "SUBSURF"))
        modifier.subdivision_type, modifier.levels = "SIMPLE", cuts
        bpy.ops.object.modifier_apply(modifier="Cuts")
    mesh, across = cast(bpy.types.Mesh, active().data), round(count**0.5)
    for index in range(1, count):
        cube = bpy.data.objects.new("Cube", mesh.copy())
        cube.location = SIDE * (index % across), SIDE * (index // across), 0
        scene().collection.objects.link(cube)
    return list(scene().objects)


def light(objects: Iterable[bpy.types.Object], detail: int | None = None) -> None:
    bpy.ops.object.select_all(action="SELECT")
    fire.apply_material(preset="wood")
    for obj in objects if detail is not None else ():
        obj.fire.detail = detail  # type: ignore[attr-defined]
    fire.ignite(location=(-SIDE / 2,) * 3, frame=1)


def frame_milliseconds(frames: Iterable[int]) -> float:
    def step(frame: int) -> float:
        start = time.process_time()
        scene().frame_set(frame)
        return time.process_time() - start

    return 1000 * float(np.median([step(frame) for frame in frames][1:]))


def _rising(slides: bool) -> Figures:
    light(cubes(10))
    still, objects = seconds_of(fire.solve), cubes(10)
    for (index, obj), frame in itertools.product(enumerate(objects), (1, 250)):
        obj.location.z = (frame - 1) / 250 * (1 + slides * index / 10)
        obj.keyframe_insert("location", frame=frame)
    bare = frame_milliseconds((*range(1, 251), 1)) / 4
    light(objects)
    return {"still s": still, "bare s": bare, "keyed s": seconds_of(fire.solve)}


def keyed() -> Figures:
    """Ten cubes that rise together."""
    return _rising(slides=False)


def sliding() -> Figures:
    """Each at its own speed, so that what touches changes on every frame."""
    return _rising(slides=True)


def ten() -> Figures:
    light(objects := cubes(10))
    fire.solve()
    plain = frame_milliseconds(range(100, 125))
    shown = cast(bpy.types.Object, objects[0].evaluated_get(bpy.context.evaluated_depsgraph_get()))
    cuts = round(np.log(len(cast(bpy.types.Mesh, shown.data).polygons) / 6) / np.log(4))
    light(cubes(10, cuts), detail=0)
    fire.solve()
    return {"plain ms": plain, "subdivided ms": frame_milliseconds(range(100, 125))}


def thousand(count: int = 1000) -> Figures:
    objects = cubes(count)
    found = {"apply s": seconds_of(lambda: light(objects)), "solve s": seconds_of(fire.solve)}
    found["again s"] = seconds_of(fire.solve)
    objects[-1].fire.seed += 1  # type: ignore[attr-defined]
    found["edit s"] = seconds_of(fire.solve)
    frames = {"frame ms": range(120, 124), "out ms": range(2000, 2004)}
    found |= {name: frame_milliseconds(some) for name, some in frames.items()}
    if hasattr(settings := scene().path_resolve("fire"), "simplify_idle"):
        settings.simplify_idle = True
        return found | {f"simplified {name}": frame_milliseconds(some) for name, some in frames.items()}
    return found | {f"simplified {name}": found[name] for name in frames}


def million() -> Figures:
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=1000, y_subdivisions=1000, size=SIDE, location=(0, 0, -SIDE / 2))
    light([sheet := active()], detail=0)
    fire.solve()
    for other in scene().objects:
        other.hide_viewport = other != sheet
    return {"frame ms": frame_milliseconds(range(60, 120))}


def saved() -> Figures:
    light(cubes(1))
    fire.solve()
    with tempfile.TemporaryDirectory() as folder:
        path, sizes = Path(folder) / "cube.blend", {}
        for name, is_compressed in ("plain MB", False), ("compressed MB", True):
            bpy.ops.wm.save_as_mainfile(filepath=str(path), compress=is_compressed, copy=True)
            sizes[name] = path.stat().st_size / 1e6
    return sizes


def warm_up() -> None:
    """Starts the worker, loads its kernels and bakes the template."""
    light(objects := cubes(2), detail=8)
    scene().frame_end = 9
    for frame in 1, 9:
        objects[1].location.z = frame / 100
        objects[1].keyframe_insert("location", frame=frame)
    fire.solve()


if __name__ == "__main__":
    fire_addon.register()
    warm_up()
    print(json.dumps(globals()[sys.argv[1]]()), flush=True)
    fire_addon.unregister()
    os._exit(0)  # The bpy wheel can hang as it frees itself.
