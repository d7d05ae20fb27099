"""Keeps soft edges and paintings right as the user opens, edits and saves. None runs on a frame change."""

from typing import Any

import bpy
from bpy.app.handlers import persistent

from ...nodes.texels import match_corners
from ...scene import paint_history, soft_depth
from ...scene.distortion import fit_margin


def _has_our_groups() -> bool:
    return any(tree.get("fire_group") or tree.get("fire_sheet") for tree in bpy.data.node_groups)


@persistent
def _refresh_soft_edges(*_: Any) -> None:
    if _has_our_groups():
        for scene in bpy.data.scenes:
            soft_depth.refresh(scene)


@persistent
def _forget_paintings(*_: Any) -> None:
    paint_history.forget()


@persistent
def _follow_undo(*_: Any) -> None:
    paint_history.follow_undo()
    for scene in bpy.data.scenes:
        soft_depth.refresh(scene)


@persistent
def _release_surfaces(*_: Any) -> None:
    for scene in bpy.data.scenes:
        if not scene.library:
            soft_depth.release_surfaces(scene)


@persistent
def _pack_paintings(*_: Any) -> None:
    paint_history.pack_paintings()


@persistent
def _follow_edits(scene: Any, depsgraph: Any) -> None:
    if depsgraph.mode != "VIEWPORT" or not _has_our_groups():
        return
    is_drag = any(update.is_updated_transform for update in depsgraph.updates)
    may_have_changed = depsgraph.id_type_updated("COLLECTION") or not (is_drag or depsgraph.id_type_updated("IMAGE"))
    if depsgraph.id_type_updated("MATERIAL"):
        for update in depsgraph.updates:
            if isinstance(material := update.id.original, bpy.types.Material) and not material.library:
                match_corners(material.node_tree)
        for obj in scene.objects:
            fit_margin(obj)
    if may_have_changed:
        soft_depth.refresh(scene)  # Last, since it may delete data that `depsgraph.updates` points to.


_HANDLERS = {
    "load_post": (_forget_paintings, _refresh_soft_edges),
    "blend_import_post": (_refresh_soft_edges,),
    "undo_pre": (_release_surfaces,),
    "redo_pre": (_release_surfaces,),
    "undo_post": (_follow_undo,),
    "redo_post": (_follow_undo,),
    "save_pre": (_pack_paintings,),
    "depsgraph_update_post": (_follow_edits,),
}


def attach() -> None:
    for event, functions in _HANDLERS.items():
        getattr(bpy.app.handlers, event).extend(functions)
    # The open file cannot be read while an add-on is being enabled. Timers never run in background mode.
    if not bpy.app.background:
        bpy.app.timers.register(_refresh_soft_edges)


def detach() -> None:
    if bpy.app.timers.is_registered(_refresh_soft_edges):
        bpy.app.timers.unregister(_refresh_soft_edges)
    for event, functions in _HANDLERS.items():
        listeners = getattr(bpy.app.handlers, event)
        listeners[:] = [function for function in listeners if function not in functions]
    paint_history.pack_paintings()
    paint_history.forget()
