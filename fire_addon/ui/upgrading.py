"""Brings our groups and wrapped materials up to date in what is opened or appended, before any feature sees them."""

import bpy
from bpy.app.handlers import persistent

from ..nodes.library import upgrade_all
from ..nodes.merging import merge_copies
from ..scene.burning.wrapping import follow_all_edits
from . import upkeep

# The `session_uid`s of node groups: those from before an append, and the copies that it has made needless.
_known: set[int] = set()
_merged: set[int] = set()


def _upgrade(*_: object) -> bool:
    return any([upgrade_all(), follow_all_edits(in_undo_step=True)])


@persistent
def _after_load(*_: object) -> None:
    _upgrade()


@persistent
def _before_import(*_: object) -> None:
    _known.clear()
    _known.update(tree.session_uid for tree in bpy.data.node_groups)
    # Other handlers are told of every appended data-block, so none may be freed until they have all run.
    handlers = bpy.app.handlers.blend_import_post
    handlers.remove(_discard_merged)
    handlers.append(_discard_merged)


@persistent
def _after_import(context: bpy.types.BlendImportContext, *_: object) -> None:
    """A group that was asked for by name is kept, since Blender hands it to whoever asked."""
    asked_for = {item.id for item in context.import_items if "INDIRECT_USAGE" not in item.import_info}
    appended = {tree for tree in bpy.data.node_groups if tree.session_uid not in _known} - asked_for
    upgrade_all()
    _merged.update(tree.session_uid for tree in merge_copies(appended))
    follow_all_edits(in_undo_step=True)


@persistent
def _discard_merged(*_: object) -> None:
    if merged := [tree for tree in bpy.data.node_groups if tree.session_uid in _merged]:
        bpy.data.batch_remove(merged)
    _merged.clear()


_HANDLERS = (
    ("load_post", _after_load),
    ("blend_import_pre", _before_import),
    ("blend_import_post", _after_import),
    ("blend_import_post", _discard_merged),
)


def attach() -> None:
    """Call it first, so that its handlers run first."""
    for name, handler in _HANDLERS:
        getattr(bpy.app.handlers, name).append(handler)
    # The open file cannot be read while an add-on is being enabled.
    if not bpy.app.background:
        upkeep.request(_upgrade)


def detach() -> None:
    for name, handler in _HANDLERS:
        getattr(bpy.app.handlers, name).remove(handler)
