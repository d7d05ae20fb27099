"""An object's fuel group. Blender knows a vertex group only by its name, so a rename has to be followed."""

import bpy

from .burnable import Burnable, own_modifiers
from .meshes import Mesh
from .properties import assign, object_fire

_SEPARATOR = "\n"


def follow_fuel_group(obj: bpy.types.Object) -> None:
    """A group counts as renamed only if all the others have kept their names and places."""
    fire = object_fire(obj)
    if not fire.fuel_group or obj.library:
        return
    names, known = [group.name for group in obj.vertex_groups], fire.known_groups.split(_SEPARATOR)
    if fire.fuel_group not in names and len(names) == len(known):
        changed = [(old, new) for old, new in zip(known, names, strict=True) if old != new]
        if len(changed) == 1 and changed[0][0] == fire.fuel_group:
            fire.fuel_group = changed[0][1]
    assign(fire, known_groups=_SEPARATOR.join(names))


def why_fuel_is_lost(item: Burnable, mesh: Mesh) -> str:
    """Empty if the painted fuel holds, or there is none."""
    name, group = item.obj.name, item.fuel_group
    if not group or mesh.fuel is not None:
        return ""
    if group not in item.obj.vertex_groups:
        return f"'{name}' burns all over, since it has no vertex group '{group}'. Pick its Fuel Group again."
    suspects = " or ".join(f"'{modifier.name}'" for modifier in own_modifiers(item.obj) if modifier.show_viewport)
    cause = f"the modifier {suspects} drops its vertex group '{group}'"
    return f"'{name}' burns all over, since {cause}. Apply the modifier, and paint again."
