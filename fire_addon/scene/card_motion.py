"""Tells a card's modifier what it cannot see: whether something carries the card, and how fast it moves.

The speed is sampled into the curves of drivers that read only the frame, so it plays with no Python.
"""

from collections.abc import Iterable, Sequence

import bpy
import numpy as np

from ..nodes.card import CARRIER, DRAUGHT, card
from . import compat
from .access import is_editable, present
from .burning.digests import digest_of
from .burning.motion import MotionReader
from .burning.motion_sources import may_move
from .burning.pacing import Slice, Steps
from .burning.readings import Readings
from .input_drivers import input_path, new_driver
from .lamps import fill_curve
from .modifiers import has_input, modifier_of, number_input, update_inputs
from .units import metres_per_unit

_TRAIL_SECONDS = 0.14  # A flame shows where its root has been for this long.
_GRAVITY = 9.81
_SAMPLED = "fire_draught"  # on a card: the digest of what its drivers hold


def watch_carrier(obj: bpy.types.Object) -> None:
    """Each of these paths leads nowhere unless there is a carrier."""
    driver = present(new_driver(obj, input_path(present(modifier_of(obj, card)), CARRIER)).driver)
    driver.type = "MAX"
    for path in "parent.pass_index", "constraints[0].influence":
        target = driver.variables.new().targets[0]
        target.id, target.data_path, target.use_fallback_value, target.fallback_value = obj, path, True, -1


def _may_move(obj: bpy.types.Object) -> bool:
    """Keys and drivers on its modifier, such as ours, do not move it."""
    animation = obj.animation_data
    curves = (*compat.curves_of(obj), *animation.drivers) if animation else ()
    is_keyed = any("location" in curve.data_path for curve in curves) or (animation and animation.nla_tracks)
    return bool(
        is_keyed or obj.constraints or obj.rigid_body or obj.parent_type.startswith("VERTEX") or may_move(obj.parent)
    )


def _trails(obj: bpy.types.Object) -> bool:
    modifier = modifier_of(obj, card) if obj.modifiers and is_editable(obj) else None
    if not (modifier and has_input(modifier, DRAUGHT)):
        return False
    is_wanted = number_input(modifier, "Trail") > 0 or compat.find_curve(obj, input_path(modifier, "Trail"))
    return bool(is_wanted and _may_move(obj))


def trailing_cards(objects: Iterable[bpy.types.Object]) -> list[bpy.types.Object]:
    """Those that move, or still play a motion that is gone."""
    return [obj for obj in objects if _trails(obj) or (obj.get(_SAMPLED) and is_editable(obj))]


def _store(obj: bpy.types.Object, frames: np.ndarray, draught: np.ndarray) -> None:
    modifier, digest = modifier_of(obj, card), digest_of(frames, draught) if draught.any() else ""
    if modifier is None or obj.get(_SAMPLED, "") == digest:
        return
    path, obj[_SAMPLED] = input_path(modifier, DRAUGHT), digest
    drivers = present(obj.animation_data or obj.animation_data_create()).drivers
    for axis in range(3):
        curve = drivers.find(path, index=axis)
        if digest:
            curve = curve or new_driver(obj, path, axis)
            driver = present(curve.driver)
            driver.type, driver.expression, curve.extrapolation = "SCRIPTED", "frame", "CONSTANT"
            fill_curve(curve, frames, draught[:, axis])
        elif curve:
            drivers.remove(curve)
    update_inputs(modifier, {} if digest else {DRAUGHT: [0.0] * 3})
    obj.update_tag()


def follow_motion(scene: bpy.types.Scene, cards: Sequence[bpy.types.Object], time_slice: Slice) -> Steps[None]:
    motion = MotionReader(scene, Readings(), time_slice)
    paths = yield from motion.paths(list(filter(_trails, cards)))
    frames = motion.frames
    span = _TRAIL_SECONDS * scene.render.fps / scene.render.fps_base
    gravity = _GRAVITY / metres_per_unit(scene)
    for obj in cards:
        draught = np.zeros((len(frames), 3))
        if len(path := paths.get(obj, np.empty((0, 4, 4)))) > 1:
            places = path[:, :3, 3]
            before = np.column_stack([np.interp(frames - span, frames, column) for column in places.T])
            draught = ((before - places) / (_TRAIL_SECONDS * gravity**0.5)).round(5)
        _store(obj, frames, draught)
        yield "Following motion", 1.0
