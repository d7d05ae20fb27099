"""Keeps a simulation's volume on a path that Blender has not read other grids from."""

from bpy.app.handlers import persistent

from ..scene.simulation.display import use_fresh_paths
from .own_changes import own_changes


@persistent
def _refresh(*_: object) -> None:
    with own_changes(evaluates=False):
        use_fresh_paths()


HANDLERS = dict.fromkeys(("load_post", "undo_post", "redo_post", "save_post", "save_post_fail"), _refresh)
