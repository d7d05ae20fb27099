"""Tells what the add-on itself writes from an edit by the user."""

import contextlib
from collections.abc import Iterator

import bpy

from ..scene.access import view_layer_of
from ..scene.burning.sampler import is_scratch

_depth = 0
_is_solving = False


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


@contextlib.contextmanager
def solving() -> Iterator[None]:
    """Own changes that only overwrite numbers and arrays, so that no handler need look through the scene after them."""
    global _is_solving
    before, _is_solving = _is_solving, True
    try:
        with own_changes():
            yield
    finally:
        _is_solving = before


def is_solve_update(scene: bpy.types.Scene) -> bool:
    return _is_solving or is_scratch(scene)
