"""Tells cards and flames when they are instanced, so that only then they pay for spare planes.

It writes only numbers, so a handler may call it.
"""

import bpy
from bpy.types import Object

from ..nodes.burn_effects import burn_effects
from ..nodes.card import card
from ..nodes.distortion import shimmer
from ..nodes.flame_light import flame_light
from . import compat
from .modifiers import has_input, modifier_of, update_inputs
from .references import GroupSearch, ModifierSources, objects_in

# A ray crosses up to 25 planes for each card that has spares. This is the most that Cycles allows.
BOUNCES_WITH_SPARES = 1024
_FOUND = "fire_found_instanced"  # on an object whose Instanced was set here, and not by the user


def _instanced_objects() -> set[Object]:
    """In any scene, since they share the objects."""
    sources = ModifierSources()
    collections: set[bpy.types.Collection | None] = set()
    found: set[Object] = set()
    for obj in bpy.data.objects:
        if obj.instance_type == "COLLECTION" and obj.users:
            collections.add(obj.instance_collection)
        if obj.parent and obj.parent.instance_type in ("VERTS", "FACES"):
            found.add(obj)
        if obj.modifiers and obj.users:
            found.update(sources.of_nodes(obj, with_ours=False))
    for particles in bpy.data.particles:
        if particles.users and particles.render_type in ("OBJECT", "COLLECTION"):
            found.update(objects_in(getattr(particles, f"instance_{particles.render_type.lower()}")))
    return found.union(*map(objects_in, collections))


def mark_instanced() -> bool:
    """Tells whether any object has newly got spares."""
    turning = {
        obj: modifier
        for obj in bpy.data.objects
        if obj.modifiers and not (obj.library or obj.override_library)
        if (modifier := modifier_of(obj, card) or modifier_of(obj, burn_effects)) and has_input(modifier, "Instanced")
    }
    instanced = _instanced_objects() if turning else set()
    choosers, is_new = GroupSearch(flame_light, shimmer), False
    for obj, modifier in turning.items():
        if obj in instanced and not obj.get(_FOUND) and not compat.modifier_input(modifier, "Instanced"):
            obj[_FOUND] = is_new = True
            update_inputs(modifier, {"Instanced": True})
        elif obj not in instanced and obj.get(_FOUND):
            del obj[_FOUND]
            update_inputs(modifier, {"Instanced": False})
        if card.matches(modifier.node_group):
            materials = [slot.material for slot in obj.material_slots]
            update_inputs(modifier, {"Chooses Plane": bool(materials) and choosers.in_material(materials[0])})
    return is_new
