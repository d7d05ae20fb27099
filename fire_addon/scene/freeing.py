"""Frees data-blocks, except those that Blender still holds a bare pointer to."""

import contextlib
from collections.abc import Iterable, Iterator

import bpy

_spared: set[bpy.types.ID] = set()


@contextlib.contextmanager
def sparing(blocks: Iterable[bpy.types.ID]) -> Iterator[None]:
    added = set(blocks) - _spared
    _spared.update(added)
    try:
        yield
    finally:
        _spared.difference_update(added)


def free(blocks: Iterable[bpy.types.ID]) -> bool:
    """Tells whether there were any."""
    if doomed := [item for item in blocks if item not in _spared]:
        bpy.data.batch_remove(doomed)
    return bool(doomed)
