"""Brings our node groups up to date in whatever is opened or appended, before any feature looks at them."""

import bpy
from bpy.app.handlers import persistent

from ..nodes.library import upgrade_all
from . import upkeep


@persistent
def _upgrade(*_: object) -> None:
    upgrade_all()


def _upgrade_open_file(scene: bpy.types.Scene) -> bool:
    return upgrade_all()


_HANDLERS = {"load_post": _upgrade, "blend_import_post": _upgrade}


def attach() -> None:
    """Call it first, so that its handlers run first."""
    for name, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, name).append(handler)
    # The open file cannot be read while an add-on is being enabled.
    if not bpy.app.background:
        upkeep.request(_upgrade_open_file)


def detach() -> None:
    for name, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, name).remove(handler)
