"""Keeps fires with their files and lamps, and the draft with its obstacles. None runs on a frame change."""

import bpy
from bpy.app.handlers import persistent

from ...scene import firelight_links, relocation
from ...scene.access import original, view_layer_of
from ...scene.bake_folders import forget_unsaved_folder
from ...scene.paths import absolute_path
from ...scene.volumes import replace_pruned_versions
from ..own_changes import own_changes
from .draft import DRAFT
from .state import flame_of


@persistent
def _file_opened(*_: object) -> None:
    forget_unsaved_folder()
    relocation.forget_earlier_files()
    firelight_links.adopt_old_lamps(bpy.data.objects)


@persistent
def _imported(imported: "bpy.types.BlendImportContext", *_: object) -> None:
    appended = [
        item for item in imported.import_items if item.id and item.append_action in ("MAKE_LOCAL", "COPY_LOCAL")
    ]
    with own_changes(evaluates=False):
        for item in appended:
            if item.id and item.source_library:
                relocation.after_appending([item.id], str(absolute_path(item.source_library.filepath)))
    firelight_links.adopt_old_lamps(item.id for item in appended if isinstance(item.id, bpy.types.Object))


@persistent
def _before_saving(blend: str, *_: object) -> None:
    blend = blend and str(absolute_path(blend).absolute())
    if relocation.changes_folder(blend):
        view_layer_of(bpy.context).update()  # so that the user's last edits are not taken for ours
    firelight_links.before_saving()
    with own_changes(evaluates=False):
        relocation.before_saving(blend)


@persistent
def _saved(blend: str, *_: object) -> None:
    firelight_links.after_saving()
    with own_changes(evaluates=False):
        if relocation.after_saving(blend and str(absolute_path(blend).absolute())):
            view_layer_of(bpy.context).update()  # or the new paths would pass for edits, and start a solve


@persistent
def _not_saved(*_: object) -> None:
    _saved("")


@persistent
def _before_undo(*_: object) -> None:
    relocation.before_undo()


@persistent
def _undone(*_: object) -> None:
    with own_changes(evaluates=False):
        relocation.after_undo()
    replace_pruned_versions()


@persistent
def _edited(scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    flame = flame_of(scene)
    if flame.obstacles or flame.source_object:
        reshaped = {original(update.id) for update in depsgraph.updates if update.id and update.is_updated_geometry}
        shapes = flame.source_object, *(flame.obstacles.all_objects if flame.obstacles else ())
        DRAFT.shape_edits += not reshaped.isdisjoint(shapes)


HANDLERS = {
    "load_post": _file_opened,
    "blend_import_post": _imported,
    "save_pre": _before_saving,
    "save_post": _saved,
    "save_post_fail": _not_saved,
    "undo_pre": _before_undo,
    "redo_pre": _before_undo,
    "undo_post": _undone,
    "redo_post": _undone,
    "depsgraph_update_post": _edited,
}
