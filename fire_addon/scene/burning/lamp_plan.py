"""How many lamps each burnable object gets. They are made before anything is solved, so size and place decide."""

from collections.abc import Sequence

import bpy
import numpy as np

from .motion_sources import world_matrix
from .parts import LAMP_SLOTS, listed_lamps
from .properties import object_fire

# A large object gets several lamps while the scene has fewer than the first number. Up to the second number of
# objects get one each, and the others share their neighbours'.
_MOST_WITH_EXTRAS, _MOST_OWNERS = 12, 16
_LARGE, _FAR = 0.32, 0.25  # shares of the largest object's size, and of the whole set's


def _box(obj: bpy.types.Object) -> np.ndarray:
    """Two opposite corners, in world space."""
    matrix, corners = np.array(world_matrix(obj)), np.array([obj.bound_box[0][:], obj.bound_box[6][:]])
    return np.nan_to_num(corners @ matrix[:3, :3].T + matrix[:3, 3], posinf=0, neginf=0)


def planned_lamps(objects: Sequence[bpy.types.Object]) -> dict[bpy.types.Object, int]:
    """For those of a scene's burnable objects that have none and need some."""
    objects = [obj for obj in objects if object_fire(obj).combustible]
    had = np.array([sum(map(bool, listed_lamps(obj))) for obj in objects], int)
    if had.all():
        return {}
    boxes, counts = np.array([_box(obj) for obj in objects]), had.copy()
    middles, sizes = boxes.mean(axis=1), np.linalg.norm(boxes[:, 1] - boxes[:, 0], axis=1)
    gaps = np.linalg.norm(middles[:, None] - middles[had > 0], axis=2).min(axis=1, initial=np.inf)
    far = _FAR * np.linalg.norm(np.ptp(middles, axis=0))
    while not counts.all():
        index = int(np.where(counts, -1, gaps).argmax() if counts.any() else sizes.argmax())
        if np.count_nonzero(counts) >= _MOST_OWNERS and gaps[index] <= far:
            break
        counts[index], gaps = 1, np.minimum(gaps, np.linalg.norm(middles - middles[index], axis=1))
    for index in np.argsort(-sizes, kind="stable"):
        if counts[index] > had[index] and sizes[index] >= _LARGE * sizes.max():
            counts[index] += np.clip(_MOST_WITH_EXTRAS - counts.sum(), 0, len(LAMP_SLOTS) - 1)
    return {obj: int(count) for obj, count, before in zip(objects, counts, had, strict=True) if count > before}
