"""Lamps that stand in for flames. They flicker by curves, with no Python."""

from typing import Any, cast

import bpy
import numpy as np

from . import compat

_LINEAR_KEY = 1


def new_lamp(name: str, colour: Any, radius: float) -> Any:
    """The object, not yet in a scene."""
    light: Any = bpy.data.lights.new(name, "POINT")
    light.color, light.shadow_soft_size = colour, radius
    light.shadow_maximum_resolution = radius / 12  # A soft shadow needs no finer map.
    obj = bpy.data.objects.new(light.name, light)
    # Mirrors show the flames themselves, and not a ball of light.
    obj.visible_glossy = obj.visible_transmission = obj.visible_camera = False
    light.specular_factor = 0
    return obj


def _fill_curve(curve: bpy.types.FCurve, frames: np.ndarray, values: np.ndarray, repeats: bool) -> None:
    keys = curve.keyframe_points
    keys.add(len(frames) - len(keys))
    keys.foreach_set("co", np.column_stack([frames, values]).astype(np.float32).ravel())
    keys.foreach_set("interpolation", np.full(len(frames), _LINEAR_KEY, np.int32))
    if repeats:
        curve.modifiers.new("CYCLES")
    curve.update()


def set_keys(owner: Any, path: str, frames: np.ndarray, values: np.ndarray, repeats: bool = False) -> None:
    """`values` has a row per frame and a column per component of a property that has no keys yet."""
    owner.keyframe_insert(path, frame=frames[0])
    for curve in compat.curves_of(owner):
        if curve.data_path == path:
            _fill_curve(curve, frames, values[:, curve.array_index], repeats)


def clear_animation(owner: bpy.types.ID, path: str) -> None:
    """Remove one property's keys and driver. An action that others share is copied first."""
    owner.driver_remove(path)
    animation = getattr(owner, "animation_data", None)
    if animation and (action := animation.action):
        if action.users > 1:
            animation.action = action.copy()
        curves = compat.curves_of(owner)
        for curve in [curve for curve in curves if curve.data_path == path]:
            curves.remove(curve)
        if not curves:
            bpy.data.actions.remove(animation.action)


def follow_sequence(light: bpy.types.Light, volume: bpy.types.Object, watts: np.ndarray, repeats: bool) -> None:
    """Play `watts` from the volume's start, or from a frame before it for a one-shot. This driver needs no Python."""
    curve = cast(bpy.types.FCurve, light.driver_add("energy"))
    driver = cast(bpy.types.Driver, curve.driver)
    start = driver.variables.new()
    start.name, start.targets[0].id, start.targets[0].data_path = "start", volume, "data.frame_start"
    driver.expression = "frame - start"
    for modifier in list(curve.modifiers):
        curve.modifiers.remove(modifier)
    curve.keyframe_points.clear()
    curve.extrapolation = "CONSTANT"
    _fill_curve(curve, np.arange(len(watts)) - (not repeats), watts, repeats)
