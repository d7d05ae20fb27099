"""Drivers that give the number of a simulation's files for the moment that Blender evaluates. They need no Python."""

import bpy

from ..access import present
from .display_parts import TOKEN

_OF_THE_SCENE = {
    "old": "render.frame_map_old",
    "new": "render.frame_map_new",
    "blur": "render.use_motion_blur",
    "side": "render.motion_blur_position",
    "token": f'["{TOKEN}"]',
}
# Files bear the playhead's frames. All of an open shutter shows one of them: it starts (1) or ends (2) on its frame.
_FRAME = "floor(frame * new / old + 0.5 + 0.49 * blur * ((side == 2) - (side == 1)))"
NO_FRAME = -1


def drive_frame(owner: bpy.types.bpy_struct, path: str, token: int, offset: int = 0) -> None:
    """In any scene but that of the `token`, which may share the object, it gives `NO_FRAME`."""
    owner.driver_remove(path)
    curve = owner.driver_add(path)
    assert isinstance(curve, bpy.types.FCurve)
    curve.keyframe_points.clear()
    driver = present(curve.driver)
    for name, source in _OF_THE_SCENE.items():
        variable = driver.variables.new()
        variable.name, variable.type = name, "CONTEXT_PROP"
        target = variable.targets[0]
        target.context_property, target.data_path, target.use_fallback_value = "ACTIVE_SCENE", source, True
    driver.expression = f"({_FRAME} if token == {token} else {NO_FRAME})" + (f" + {offset}" if offset else "")
