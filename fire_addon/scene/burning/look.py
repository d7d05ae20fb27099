"""Hands an object's look to its nodes. None of it needs a solve."""

from typing import Any

import numpy as np
from mathutils import Color

from ...nodes.burn import BASE_PROPERTY, LOOK_PROPERTIES
from ...settings.schema import Colour
from .. import compat
from ..modifiers import update_inputs
from .burnable import Burnable
from .wrapping import state_number

_HIDDEN = "fire_hidden_from_raycasts"
_MOSTLY_HOLES = 0.5


def linear(colour: Colour) -> tuple[float, ...]:
    return tuple(Color(colour).from_srgb_to_scene_linear()[:])


def _hide_from_raycasts(obj: Any, hides: bool) -> None:
    """Cycles' rays hit a surface that has burnt away, and flames would fade into its ghost."""
    if hides and getattr(obj, "visible_raycast", False):
        obj.visible_raycast, obj[_HIDDEN] = False, True
    elif not hides and obj.pop(_HIDDEN, False) and compat.HAS_SHADER_RAYCAST:
        obj.visible_raycast = True


def set_look(item: Burnable, shows_overlay: bool) -> None:
    obj, material, modifier = item.obj, item.material, item.modifier
    values = {
        "Emissiveness Min": material.emissiveness_min,
        "Emissiveness Max": material.emissiveness_max,
        "Size": compat.modifier_input(modifier, "Size"),
        "Soot": not material.combustible,
        "Cracks": material.cracks,
        "Ash": material.ash,
        "Melt": material.melt,
        "Burn Away": material.burn_away,
        "Burning State": state_number(item.burning_material),
        "Burnt State": state_number(item.burnt_material),
        "Base Metallic": material.base_metallic,
        "Base Grain": material.base_grain,
    }
    packed = {name: [float(values[setting]) for setting in settings] for name, settings in LOOK_PROPERTIES.items()}
    packed[BASE_PROPERTY] = [*linear(material.base_colour), material.base_roughness]
    for name, numbers in packed.items():
        if obj.get(name) is None or not np.array_equal(obj[name], numbers):
            obj[name] = numbers
            obj.update_tag(refresh={"OBJECT"})
    _hide_from_raycasts(obj, material.burn_away > _MOSTLY_HOLES)
    inputs = {
        "Has Materials": bool(obj.material_slots),
        "Deformation Min": material.deformation_min,
        "Deformation Max": material.deformation_max,
        "Overlay": shows_overlay,
    }
    update_inputs(modifier, inputs)


def clear_look(obj: Any) -> None:
    _hide_from_raycasts(obj, False)
    for name in (*LOOK_PROPERTIES, BASE_PROPERTY):
        if name in obj:
            del obj[name]
