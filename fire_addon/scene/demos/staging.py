"""What every demo has: a scene, objects, lamps, a camera and keys."""

import dataclasses
import math
from typing import cast

import bpy
import numpy as np
from mathutils import Vector

from ...nodes.sockets import set_default
from .. import compat
from ..access import present
from ..lamps import fill_curve
from .shapes import Triple

MOONLIGHT = 0.55, 0.7, 1.0


@dataclasses.dataclass
class Demo:
    scene: bpy.types.Scene
    materials: dict[str, list[bpy.types.Object]]  # the burnable objects, by preset
    settings: dict[bpy.types.Object, dict[str, object]]
    igniters: list[tuple[Triple, float]]  # where at the first frame, and from which frame
    time_scale: float | None = None  # or the burn fits the frame range


def new_scene(name: str, frames: int, sky: Triple) -> bpy.types.Scene:
    scene = bpy.data.scenes.new(name)
    scene.render.engine, present(scene.view_settings).view_transform = compat.EEVEE, "AgX"  # type: ignore[assignment]
    scene.frame_end = frames
    scene.world = bpy.data.worlds.new("Night")
    set_default(compat.node_tree(scene.world).nodes["Background"].inputs["Color"], (*sky, 1))
    return scene


def add(
    scene: bpy.types.Scene,
    name: str,
    data: bpy.types.ID | None,
    location: Triple = (0, 0, 0),
    material: bpy.types.Material | None = None,
    parent: bpy.types.Object | None = None,
) -> bpy.types.Object:
    obj = bpy.data.objects.new(name, data)
    obj.location, obj.parent = location, parent
    if material:
        cast(bpy.types.Mesh, data).materials.append(material)
    scene.collection.objects.link(obj)
    return obj


def aim(obj: bpy.types.Object, target: Triple, axis: str = "-Z", up: str = "Y") -> bpy.types.Object:
    obj.rotation_euler = (Vector(target) - obj.location).to_track_quat(axis, up).to_euler()  # type: ignore[arg-type]
    return obj


def add_camera(scene: bpy.types.Scene, location: Triple, target: Triple, focal_length: float) -> bpy.types.Object:
    lens = bpy.data.cameras.new("Camera")
    lens.lens = focal_length
    scene.camera = camera = aim(add(scene, lens.name, lens, location), target)
    return camera


def add_area_light(
    scene: bpy.types.Scene, name: str, location: Triple, target: Triple, watts: float, size: float, colour: Triple
) -> None:
    light = cast(bpy.types.AreaLight, bpy.data.lights.new(name, "AREA"))
    light.energy, light.size, light.color = watts, size, colour
    aim(add(scene, name, light, location), target)


def add_moon(scene: bpy.types.Scene, location: Triple, strength: float) -> None:
    light = cast(bpy.types.SunLight, bpy.data.lights.new("Moon", "SUN"))
    light.energy, light.color, light.angle = strength, MOONLIGHT, math.radians(3)
    aim(add(scene, "Moon", light, location), (0, 0, 0))


def seconds_of(scene: bpy.types.Scene) -> np.ndarray:
    """The time of each frame, from 0 until just after the last, for `animate`."""
    return np.arange(scene.frame_end + 4) / scene.render.fps


def animate(scene: bpy.types.Scene, obj: bpy.types.Object, path: str, index: int, values: np.ndarray) -> None:
    """With a key for each of `seconds_of`."""
    obj.keyframe_insert(path, index=index, frame=0)
    fill_curve(present(compat.find_curve(obj, path, index)), seconds_of(scene) * scene.render.fps, values)
    getattr(obj, path)[index] = values[scene.frame_start]


def add_mirror_probe(scene: bpy.types.Scene, middle: Triple, reach: float) -> None:
    """For a level floor. Without one, EEVEE reflects only what is opaque."""
    probe = add(scene, "Floor Reflection", bpy.data.lightprobes.new("Floor Reflection", "PLANE"), middle)
    probe.scale, probe.hide_select = (reach, reach, reach), True
