"""Hands an object's look to its nodes. None of it needs a solve."""

from bpy.types import Object
from mathutils import Color

from ...nodes.burn import BASE_PROPERTY, LOOK_PROPERTIES
from ...nodes.burn_surface import SIMPLIFIES
from ...settings.schema import Colour
from .. import compat
from ..modifiers import number_input, update_inputs
from .burnable import Burnable
from .idling import may_idle
from .node_copies import state_number

_HIDDEN = "fire_hidden_from_raycasts"
_MOSTLY_HOLES = 0.5


def linear(colour: Colour) -> tuple[float, ...]:
    return tuple(Color(colour).from_srgb_to_scene_linear()[:])


def _hide_from_raycasts(obj: Object, hides: bool) -> None:
    """Cycles' rays hit a surface that has burnt away, and flames would fade into its ghost."""
    if hides and getattr(obj, "visible_raycast", False):
        obj.visible_raycast, obj[_HIDDEN] = False, True
    elif not hides and obj.pop(_HIDDEN, False) and compat.HAS_SHADER_RAYCAST:
        obj.visible_raycast = True


def _store(obj: Object, name: str, numbers: list[float]) -> bool:
    """As a property that a library override may change, and saves. Tells whether that was a change."""
    held = obj.get(name)
    if held is not None and list(held) == numbers:
        if not obj.override_library and not obj.is_property_overridable_library(f'["{name}"]'):
            obj.property_overridable_library_set(f'["{name}"]', True)
        return False
    obj[name] = numbers
    obj.property_overridable_library_set(f'["{name}"]', True)
    obj.update_tag(refresh={"OBJECT"})
    return True


def _states(item: Burnable) -> dict[str, float]:
    return {"Burning State": state_number(item.burning_material), "Burnt State": state_number(item.burnt_material)}


def set_states(item: Burnable) -> bool:
    """Have an object pick its Mid-Burn and Burnt material, once they have numbers. Tells whether that was a change."""
    states, has_changed = _states(item), False
    for name, settings in LOOK_PROPERTIES.items():
        if held := item.surface.get(name):
            numbers = [states.get(setting, number) for setting, number in zip(settings, held, strict=True)]
            has_changed |= _store(item.surface, name, numbers)
    return has_changed


def set_look(item: Burnable, shows_overlay: bool, simplifies: bool) -> None:
    """Writes only numbers, so a timer may call it."""
    obj, material, modifier = item.surface, item.material, item.modifier
    values = {
        "Emissiveness Min": material.emissiveness_min,
        "Emissiveness Max": material.emissiveness_max,
        "Size": number_input(modifier, "Size"),
        "Soot": not material.combustible,
        "Cracks": material.cracks,
        "Ash": material.ash,
        "Melt": material.melt,
        "Burn Away": material.burn_away,
        **_states(item),
        "Base Metallic": material.base_metallic,
        "Base Grain": material.base_grain,
    }
    packed = {name: [float(values[setting]) for setting in settings] for name, settings in LOOK_PROPERTIES.items()}
    packed[BASE_PROPERTY] = [*linear(material.base_colour), material.base_roughness]
    for name, numbers in packed.items():
        _store(obj, name, numbers)
    _hide_from_raycasts(obj, material.burn_away > _MOSTLY_HOLES)
    inputs = {
        "Has Materials": bool(obj.material_slots),
        "Deformation Min": material.deformation_min,
        "Deformation Max": material.deformation_max,
        "Overlay": shows_overlay,
        SIMPLIFIES: simplifies and not shows_overlay and may_idle(item),
        "Burns Away": material.burn_away > _MOSTLY_HOLES,
    }
    update_inputs(modifier, inputs)


def clear_look(obj: Object) -> None:
    _hide_from_raycasts(obj, False)
    for name in (*LOOK_PROPERTIES, BASE_PROPERTY):
        if obj.get(name) is not None:
            del obj[name]
