"""Frames as keyframes and nodes count them. With Time Stretching, the playhead counts differently."""

import bpy


def remapping(scene: bpy.types.Scene) -> float:
    """The animation's frames for each of the playhead's."""
    return scene.render.frame_map_old / scene.render.frame_map_new


def frame_range(scene: bpy.types.Scene) -> tuple[float, float]:
    return scene.frame_start * remapping(scene), scene.frame_end * remapping(scene)
