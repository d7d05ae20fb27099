"""Hides flames and lamps in the viewport along with the object that they belong to."""

import bpy
from bpy.app.handlers import persistent

from ..scene.access import present
from ..scene.lamps import hide_with_leaders
from .own_changes import is_own_change
from .upkeep import is_dragging


@persistent
def _after_update(scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    if depsgraph.mode == "VIEWPORT" and not (is_dragging(bpy.context) or is_own_change()):
        hide_with_leaders(present(depsgraph.view_layer))


def attach() -> None:
    bpy.app.handlers.depsgraph_update_post.append(_after_update)


def detach() -> None:
    bpy.app.handlers.depsgraph_update_post.remove(_after_update)
