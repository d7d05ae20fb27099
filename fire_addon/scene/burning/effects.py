"""Hands an object's look to its surface, flames and lamps. None of it needs a solve, and it only writes numbers."""

from collections.abc import Sequence

import bpy
import numpy as np

from ...nodes.burn_effects import burn_effects
from ..modifiers import modifier_of, update_inputs
from . import effect_tables, lamp_keys
from .burnable import Burnable
from .keyed_look import Look, animated_keys, changing_frames, is_driven, plain_look, read_looks
from .lamp_look import remember_look
from .look import linear, set_look
from .pacing import Slice, Steps
from .parts import flames_of, lamps_of
from .properties import scene_fire
from .store_effects import is_unit_sized


def has_own_look(obj: bpy.types.Object) -> bool:
    """Whether it has flames that its look may be written to."""
    flames = flames_of(obj)
    return flames is not None and is_unit_sized(flames)


def has_keys(obj: bpy.types.Object) -> bool:
    """Whether its look has keys or drivers, or still plays some that are gone."""
    flames = flames_of(obj)
    return flames is not None and (bool(animated_keys(obj)) or effect_tables.has_changing_look(flames))


def _store(obj: bpy.types.Object, frames: np.ndarray, look: Look) -> None:
    if (flames := flames_of(obj)) and is_unit_sized(flames):
        effect_tables.overwrite_look(flames, effect_tables.look_columns(frames, look))
        for lamp in lamp_keys.lamps_for(obj) if remember_look(flames, frames, look) else lamps_of(obj):
            lamp_keys.weave(lamp)


def follow_keys(scene: bpy.types.Scene, obj: bpy.types.Object) -> None:
    """What drivers gave stays until `follow_drivers` reads them again."""
    if (flames := flames_of(obj)) and not (is_driven(obj) and effect_tables.has_look(flames)):
        frames = changing_frames(scene, obj)
        _store(obj, frames, plain_look(obj, frames))


def follow_drivers(scene: bpy.types.Scene, objects: Sequence[bpy.types.Object], time_slice: Slice) -> Steps[None]:
    if objects:
        frames = max((changing_frames(scene, obj) for obj in objects), key=len)
        for obj, look in (yield from read_looks(scene, objects, frames, time_slice)).items():
            _store(obj, frames, look)
            yield "Storing keyframes", 1.0


def refresh_look(scene: bpy.types.Scene, item: Burnable) -> None:
    fire, material = scene_fire(scene), item.material
    set_look(item, fire.show_ignition, fire.simplify_idle)
    flames = flames_of(item.obj)
    if flames and (modifier := modifier_of(flames, burn_effects)):
        inputs = {
            "Viewport Level": 0.0 if fire.show_ignition else fire.viewport_share,  # Cards would hide the false colours.
            "Combustible": material.combustible,
            "Smoke Color": [*linear(material.smoke_colour), 1.0],
            "Heat Min": float(material.heat_min),
            "Heat Max": float(material.heat_max),
            "Frame Rate": scene.render.fps / scene.render.fps_base,
        }
        update_inputs(modifier, inputs)
        follow_keys(scene, item.obj)
