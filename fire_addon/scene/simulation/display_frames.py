"""Drivers that give the number of a simulation's files for the moment that Blender evaluates. They need no Python."""

from collections.abc import Sequence

import bpy
import numpy as np

from .. import compat
from ..access import present
from ..lamps import fill_curve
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
    for generator in list(curve.modifiers):  # It would overrule the keys of `limit_frames`.
        curve.modifiers.remove(generator)
    driver = present(curve.driver)
    for name, source in _OF_THE_SCENE.items():
        variable = driver.variables.new()
        variable.name, variable.type = name, "CONTEXT_PROP"
        target = variable.targets[0]
        target.context_property, target.data_path, target.use_fallback_value = "ACTIVE_SCENE", source, True
    driver.expression = f"({_FRAME} if token == {token} else {NO_FRAME})" + (f" + {offset}" if offset else "")


def limit_frames(owner: bpy.types.bpy_struct, path: str, frames: Sequence[int] | None) -> bool:
    """Let a driver give `NO_FRAME` on all but these frames, or lift that limit. Tells whether that was a change."""
    animation = compat.animation_of(owner.id_data)
    whole_path = owner.path_from_id() + (path if path.startswith("[") else f".{path}")
    curve = animation.drivers.find(whole_path) if animation else None
    if curve is None:
        return False
    given, keys = set(frames or ()), set[tuple[int, int]]()
    for frame in given:
        for other in {frame - 1, frame + 1} - given:
            keys |= {(frame, frame), (other, NO_FRAME)}
    table = sorted(keys) if keys or frames is None else [(0, NO_FRAME)]
    if is_new := table != [point.co[:] for point in curve.keyframe_points]:
        curve.extrapolation = "CONSTANT"
        fill_curve(curve, *np.reshape(table, (-1, 2)).T)
    return is_new
