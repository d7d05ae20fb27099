"""Marks on the Blender data that the add-on makes."""

from typing import Any

import bpy
import numpy as np
from numpy.typing import ArrayLike

DATA_VERSION = 1
_KIND, _VERSION = "fire_kind", "fire_version"


def stamp(data: Any, kind: str) -> Any:
    """Mark Blender data as made by the add-on. Only marked data is ever deleted."""
    data[_KIND], data[_VERSION] = kind, DATA_VERSION
    return data


def is_ours(data: Any, kind: str) -> bool:
    return data is not None and data.get(_KIND) == kind and not data.library


def is_from_newer_release(data: Any) -> bool:
    return data is not None and data.get(_VERSION, 0) > DATA_VERSION


def set_unless_edited(data: bpy.types.ID, name: str, value: ArrayLike) -> None:
    """Set a property, unless the user has changed it since this last did."""
    key, plain = f"fire_default_{name}", np.asarray(value).tolist()
    if data.get(key) is None or np.allclose(getattr(data, name), data[key], rtol=1e-4, atol=1e-6):
        setattr(data, name, plain)
    data[key] = plain


def discard(objects: list[Any]) -> None:
    """Delete our own objects, with the data and animation that nothing else uses."""
    owned = {obj.data for obj in objects if obj.data}
    animated = [item.animation_data for item in (*objects, *owned) if item.animation_data]
    actions = {animation.action for animation in animated if animation.action}
    for group in objects, owned, actions:
        if unused := [item for item in group if group is objects or not item.users]:
            bpy.data.batch_remove(unused)


def is_stamped(data: Any) -> bool:
    return _KIND in data
