"""Puts off whatever may free a data-block until Append or Link has told every handler what it brought.

Blender's list of those is of bare pointers, so to read one that was freed crashes it.
"""

from collections.abc import Callable

import bpy
from bpy.app.handlers import persistent

from ..scene.freeing import sparing

_tasks: list[Callable[[], object]] = []


def afterwards(task: Callable[[], object]) -> None:
    """For a `blend_import_post` handler."""
    _tasks.append(task)


def asked_for(imported: bpy.types.BlendImportContext) -> set[bpy.types.ID]:
    """Blender hands these to whoever asked, after all handlers."""
    return {item.id for item in imported.import_items if item.id and "INDIRECT_USAGE" not in item.import_info}


@persistent
def _finish(imported: bpy.types.BlendImportContext, *_: object) -> None:
    tasks, _tasks[:] = _tasks[:], []
    with sparing(asked_for(imported)):
        for task in tasks:
            task()


@persistent
def _go_last(*_: object) -> None:
    """Other add-ons may have added handlers since."""
    handlers = bpy.app.handlers.blend_import_post
    handlers.remove(_finish)
    handlers.append(_finish)


HANDLERS = {"blend_import_pre": _go_last, "blend_import_post": _finish}
