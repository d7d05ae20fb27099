"""Tells what the add-on itself writes from an edit by the user."""

import contextlib
from collections.abc import Iterator

import bpy

from ..scene.access import view_layer_of

_depth = 0


@contextlib.contextmanager
def own_changes(evaluates: bool = True) -> Iterator[None]:
    """Blender reports changes when it evaluates them, so that is done here too: the user's first, and ours last."""
    global _depth
    evaluates = evaluates and not _depth
    if evaluates:
        view_layer_of(bpy.context).update()
    _depth += 1
    try:
        yield
    finally:
        try:
            if evaluates:
                view_layer_of(bpy.context).update()
        finally:
            _depth -= 1


def is_own_change() -> bool:
    return _depth > 0
