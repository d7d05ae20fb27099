"""Which objects burn, and the modifier that makes them."""

import dataclasses
from typing import Any

import bpy

from ...nodes.burn_surface import burn_surface
from ...settings.materials import MaterialSettings, ObjectSettings
from .. import compat
from ..modifiers import modifier_of
from ..stamps import discard, is_ours, is_stamped

MODIFIER_NAME = "Fire"
BURN_INPUTS = "Burn", "Render Burn"


@dataclasses.dataclass(frozen=True)
class Burnable:
    """An object with the settings that its panel holds."""

    obj: Any
    material: MaterialSettings
    settings: ObjectSettings
    fuel_group: str = ""
    inverts_fuel: bool = False
    burning_material: Any = None
    burnt_material: Any = None
    flame_bake: str = ""


def fire_modifier(obj: Any) -> Any:
    return modifier_of(obj, burn_surface) if obj and obj.type == "MESH" else None


def burnable_objects(scene: Any) -> list[Any]:
    return sorted((obj for obj in scene.objects if fire_modifier(obj)), key=lambda obj: obj.name_full)


def why_not_burnable(obj: Any) -> str:
    if obj.type in ("CURVE", "SURFACE", "FONT", "META"):
        return "it is not a mesh. Use Object > Convert > Mesh first"
    if obj.type != "MESH":
        return f"it is not a mesh but {'an' if obj.type[0] in 'AE' else 'a'} {obj.type.lower()}"
    if obj.library or (obj.override_library and obj.override_library.is_system_override):
        return "it is linked from a library. Make it local first"
    if is_stamped(obj):
        return "it is part of a fire"
    if not obj.data.polygons and all(item == fire_modifier(obj) for item in obj.modifiers):
        return "its mesh has no faces"
    return ""


def add_fire_modifier(obj: Any) -> None:
    if not fire_modifier(obj):
        modifier = obj.modifiers.new(MODIFIER_NAME, "NODES")
        modifier.node_group = burn_surface.tree()
        # Pinned, so that modifiers added later come before it. Edit Mode shows the mesh as it is.
        modifier.use_pin_to_last, modifier.show_in_editmode, modifier.show_group_selector = True, False, False


def solved_data(obj: Any) -> set[Any]:
    return {compat.modifier_input(fire_modifier(obj), name) for name in BURN_INPUTS} - {None}


def discard_unused_data() -> None:
    discard([obj for obj in bpy.data.objects if not obj.users and is_ours(obj, "burn")])
