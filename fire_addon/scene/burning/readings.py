"""What earlier solves have read from a scene, so that the next reads only what has changed."""

import collections
from collections.abc import Hashable

import bpy


class Readings:
    """Holds arrays and no Blender data, so it outlives an undo. A key names all that its value depends on."""

    def __init__(self) -> None:
        self._values: dict[Hashable, object] = {}
        self._used: set[Hashable] = set()
        self._edits: collections.Counter[int] = collections.Counter()
        self._era = 0

    def note_edit(self, obj: bpy.types.Object) -> None:
        self._edits[obj.session_uid] += 1

    def distrust(self) -> None:
        """For when any object may have changed unseen. What is known by its content stays."""
        self._era += 1

    def edition(self, obj: bpy.types.Object) -> Hashable:
        """Changes whenever the object does. Blender reports no edits to a disabled object."""
        if obj.hide_viewport or not obj.visible_get():
            self.note_edit(obj)
        return self._era, obj.session_uid, self._edits[obj.session_uid]

    def __contains__(self, key: Hashable) -> bool:
        return key in self._values

    def __getitem__(self, key: Hashable) -> object:
        self._used.add(key)
        return self._values[key]

    def __setitem__(self, key: Hashable, value: object) -> None:
        self._values[key] = value

    def drop_unused(self) -> None:
        """Keep only what was asked for since the last call."""
        self._values = {key: value for key, value in self._values.items() if key in self._used}
        self._used = set()
