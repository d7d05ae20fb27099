"""Keeps volumes on paths that Blender can open, and has not read other grids from."""

from bpy.app.handlers import persistent

from ..scene.simulation.display import use_fresh_paths
from ..scene.volume_locale import allow_volume_paths
from .own_changes import own_changes


@persistent
def _allow(*_: object) -> None:
    allow_volume_paths()


@persistent
def _refresh(*_: object) -> None:
    allow_volume_paths()
    with own_changes(evaluates=False):
        use_fresh_paths()


HANDLERS = dict.fromkeys(("load_post", "undo_post", "redo_post", "save_post", "save_post_fail"), _refresh)
HANDLERS["blend_import_post"] = _allow
