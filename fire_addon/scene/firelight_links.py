"""Which lamp is a fire's own.

A user's copy of the lamp has the same parent and the same marks, so the fire points to its own. Blender mends that
pointer when both are duplicated, and follows it on Append.
"""

from collections.abc import Iterable

import bpy

from .lamps import follow_visibility
from .stamps import is_ours

LAMP = "fire_lamp"  # on a card or a volume
_IS_TIED = "fire_is_tied"  # on a lamp. Those of the first release lack it, and nothing points to them
_untied: dict[int, int] = {}  # while a file is written: the session_uids of fires and of what they pointed to


def _old_lamp(fire: bpy.types.Object) -> bpy.types.Object | None:
    """Of several, a copy has a number after its name."""
    lamps = [child for child in fire.children if is_ours(child, "firelight") and not child.get(_IS_TIED)]
    first = [lamp for lamp in lamps if all(other.name.startswith(lamp.name) for other in lamps)]
    return first[0] if first else None


def firelight_of(fire: bpy.types.Object) -> bpy.types.Object | None:
    lamp = fire.get(LAMP)
    if isinstance(lamp, bpy.types.Object) and lamp.parent == fire and lamp.users_collection:
        return lamp
    return _old_lamp(fire)


def tie(fire: bpy.types.Object, lamp: bpy.types.Object) -> None:
    if not fire.override_library:  # It would not save the pointer.
        fire[LAMP], lamp[_IS_TIED] = lamp, True


def adopt_old_lamps(objects: Iterable[bpy.types.Object]) -> None:
    """One that the user has hidden or shown apart from its fire stays so."""
    for lamp in [obj for obj in objects if is_ours(obj, "firelight") and not obj.get(_IS_TIED)]:
        fire = lamp.parent
        if fire and not (fire.library or lamp.override_library) and firelight_of(fire) == lamp:
            tie(fire, lamp)
            if (lamp.hide_render, lamp.hide_viewport) == (fire.hide_render, fire.hide_viewport):
                follow_visibility(lamp, fire)


def before_saving() -> None:
    """The pointer would keep a deleted lamp in the file, and Append would bring it back."""
    for fire in bpy.data.objects:
        lamp = fire.get(LAMP)
        is_local = not (fire.library or fire.override_library)
        if is_local and isinstance(lamp, bpy.types.Object) and firelight_of(fire) != lamp:
            _untied[fire.session_uid] = lamp.session_uid
            del fire[LAMP]


def after_saving() -> None:
    """All is again as the last undo step has it."""
    objects = {obj.session_uid: obj for obj in bpy.data.objects} if _untied else {}
    for fire, lamp in _untied.items():
        if fire in objects and lamp in objects:
            objects[fire][LAMP] = objects[lamp]
    _untied.clear()
