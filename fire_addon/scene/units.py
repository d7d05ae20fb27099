"""The scene's units."""

import bpy


def metres_per_unit(scene: bpy.types.Scene) -> float:
    """Without a unit system, Blender greys out the Unit Scale and ignores it."""
    return 1.0 if scene.unit_settings.system == "NONE" else float(scene.unit_settings.scale_length)
