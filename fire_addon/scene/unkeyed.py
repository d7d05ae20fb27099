"""Edits to animated properties that have no key yet. Blender drops them when the frame changes."""

import contextlib
from collections.abc import Iterator, MutableSequence
from typing import cast

import bpy

from . import compat


def _animated_data() -> Iterator[bpy.types.ID]:
    for kind in bpy.data.bl_rna.properties:
        if kind.type == "COLLECTION" and kind.identifier != "all_ids":
            for data in getattr(bpy.data, kind.identifier):
                yield from filter(compat.animation_of, (data, getattr(data, "node_tree", None)))


def _keyed_paths(data: bpy.types.ID) -> set[str]:
    animation = cast(bpy.types.AnimData, compat.animation_of(data))
    players = [animation, *(strip for track in animation.nla_tracks for strip in track.strips)]
    return {curve.data_path for player in players for curve in compat.action_curves(player)}  # type: ignore[arg-type]


def _value(data: bpy.types.ID, path: str) -> object:
    value: object = data.path_resolve(path)
    return value if isinstance(value, int | float | str) else tuple(cast(MutableSequence[float], value))


def _set(data: bpy.types.ID, path: str, value: object) -> None:
    if isinstance(value, tuple):
        cast(MutableSequence[float], data.path_resolve(path))[:] = value
    elif path.endswith('"]'):
        above, _, key = path[:-2].rpartition('["')
        (data.path_resolve(above) if above else data)[bpy.utils.unescape_identifier(key)] = value  # type: ignore[index]
    else:
        above, _, name = path.rpartition(".")
        setattr(data.path_resolve(above) if above else data, name, value)
    data.update_tag()


@contextlib.contextmanager
def keeping_unkeyed_edits() -> Iterator[None]:
    """Every animated property in the file has the same value after the block as before it."""
    before = []
    for data in _animated_data():
        for path in _keyed_paths(data):
            with contextlib.suppress(ValueError, TypeError):  # A curve can outlive its property.
                before.append((data, path, _value(data, path)))
    try:
        yield
    finally:
        for data, path, value in before:
            if _value(data, path) != value:
                _set(data, path, value)
