"""Keeps volumes with their files, and the draft with its obstacles. None runs on a frame change."""

import logging

import bpy
from bpy.app.handlers import persistent

from ...errors import FireError, explain
from ...scene import volume_saving
from ...scene.fires import forget_unsaved_folder
from ...scene.volumes import replace_pruned_versions
from .draft import DRAFT

_LOG = logging.getLogger(__name__)


@persistent
def _file_opened(*_: object) -> None:
    forget_unsaved_folder()


@persistent
def _before_saving(blend: str, *_: object) -> None:
    try:
        volume_saving.before_saving(blend)
    except (FireError, OSError) as error:
        _LOG.warning("A volume stays in the user folder, and the file plays it from there. %s", explain(error))


@persistent
def _saved(blend: str, *_: object) -> None:
    volume_saving.after_saving(blend)


@persistent
def _not_saved(*_: object) -> None:
    volume_saving.after_saving("")


@persistent
def _undone(*_: object) -> None:
    replace_pruned_versions()


@persistent
def _edited(scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    if collection := scene.fire.flame.obstacles:  # type: ignore[attr-defined]
        reshaped = {update.id.original for update in depsgraph.updates if update.id and update.is_updated_geometry}
        DRAFT.obstacle_edits += not reshaped.isdisjoint(collection.all_objects)


HANDLERS = {
    "load_post": _file_opened,
    "save_pre": _before_saving,
    "save_post": _saved,
    "save_post_fail": _not_saved,
    "undo_post": _undone,
    "redo_post": _undone,
    "depsgraph_update_post": _edited,
}
