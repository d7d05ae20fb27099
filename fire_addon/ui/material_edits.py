"""Keeps the nodes that we add to a material in step with the user's own, as they edit them."""

import bpy
from bpy.app.handlers import persistent

from ..scene.access import original
from ..scene.burning.slots import is_read_only
from ..scene.burning.wrapped_material import follow_edits, is_in_step, is_wrapped
from ..scene.burning.wrapping import follow_all_edits
from . import upkeep
from .events import listen, stop_listening


def _catch_up(scene: bpy.types.Scene) -> bool:
    return follow_all_edits(in_undo_step=True)


@persistent
def _after_update(scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    if depsgraph.mode != "VIEWPORT" or not depsgraph.id_type_updated("MATERIAL"):
        return
    edited = [original(update.id) for update in depsgraph.updates if isinstance(update.id, bpy.types.Material)]
    for material in edited:
        if is_wrapped(material) and not is_read_only(material):
            follow_edits(material)
            if not is_in_step(material):
                upkeep.request(_catch_up)


@persistent
def _before_save(*_: object) -> None:
    """A script can edit a material and save, with no update between."""
    follow_all_edits(in_undo_step=False)


_HANDLERS = {"depsgraph_update_post": _after_update, "save_pre": _before_save}


def attach() -> None:
    listen(_HANDLERS)


def detach() -> None:
    stop_listening(_HANDLERS)
