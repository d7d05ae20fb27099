"""A lamp's curves. They follow the cards, but on the frames that a simulation shows they follow that.

While both have keys, the lamp's actions remember each set, so either can change without the other. A set is a table
with a row for each key: its frame, and then its values. Nothing here makes, frees or points to a data-block.
"""

from typing import cast

import bpy
import numpy as np

from .. import compat
from ..access import present
from ..lamps import fill_curve
from .digests import digest_of
from .motion_sources import world_matrix
from .parts import RESULT, owner_of
from .properties import object_fire

LAMP_COLOUR = (1.0, 0.35, 0.04)
_WIDTHS = {"location": 4, "energy": 2, "color": 4}
_PARENT_PATH, _SIMULATED, _BASIS, _WOVEN = "fire_parent_path", "fire_simulated", "fire_basis", "fire_woven"
# The columns of a simulation's keys. Its reach is 0 where the next frame is simulated too, and else one frame.
FRAME, PLACE, WATTS, COLOUR, REACH = 0, slice(1, 4), 4, slice(5, 8), slice(8, 10)
SIMULATED_WIDTH = 10


def _action(data: bpy.types.ID) -> bpy.types.Action:
    return present(present(compat.animation_of(data)).action)


def _cards_key(path: str) -> str:
    return f"fire_cards_{path}"


def _recalled(action: bpy.types.Action, key: str, width: int) -> np.ndarray:
    return np.array(action.get(key, ()), float).reshape(-1, width)


def _remember(action: bpy.types.Action, key: str, table: np.ndarray) -> None:
    action.pop(key, None)  # Blender copies a buffer into an existing array whatever its length, and so past its end.
    action[key] = np.ascontiguousarray(table, np.float32).ravel()


def _curves(data: bpy.types.ID, path: str) -> list[bpy.types.FCurve]:
    return [curve for curve in compat.curves_of(data) if curve.data_path == path]


def _fill(data: bpy.types.ID, path: str, table: np.ndarray) -> None:
    for curve in _curves(data, path):
        fill_curve(curve, table[:, 0], table[:, 1 + curve.array_index])
    _action(data).update_tag()


def _keyed(data: bpy.types.ID, path: str) -> np.ndarray:
    """What the curves hold now."""
    keys = {}
    for curve in _curves(data, path):
        keys[curve.array_index] = points = np.empty((len(curve.keyframe_points), 2), np.float32)
        curve.keyframe_points.foreach_get("co", points.ravel())
    frames = np.unique(np.concatenate([points[:, 0] for points in keys.values()] or [np.zeros(1, np.float32)]))
    table = np.column_stack([frames, np.tile(getattr(data, path), (len(frames), 1))])
    for index, points in keys.items():
        table[:, 1 + index] = np.interp(frames, *points.T)
    return table


def at_frames(table: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """The values between a table's keys."""
    return np.column_stack([np.interp(frames, table[:, 0], column) for column in table.T[1:]])


def cards_keys(data: bpy.types.ID, path: str) -> np.ndarray:
    kept = _recalled(_action(data), _cards_key(path), _WIDTHS[path])
    return kept if len(kept) else _keyed(data, path)


def overwrite_curves(data: bpy.types.ID, path: str, frames: np.ndarray, values: np.ndarray) -> None:
    """The cards' keys. `values` is of (frames, components). `weave` the lamp afterwards."""
    action, digest, table = _action(data), digest_of(frames, values), np.column_stack([frames, values])
    if action.get(RESULT) != digest:
        if action.get(_cards_key(path)):
            _remember(action, _cards_key(path), table)
        else:
            _fill(data, path, table)
        action[RESULT] = digest


def note_parent_path(lamp: bpy.types.Object, frames: np.ndarray, matrices: np.ndarray) -> None:
    """A simulation's places are in the world, and the lamp's keys are relative to its moving object."""
    _remember(_action(lamp), _PARENT_PATH, np.column_stack([frames, matrices.reshape(-1, 16)]))


def to_world(lamp: bpy.types.Object, frames: np.ndarray) -> np.ndarray:
    """What the lamp's location is relative to, as a matrix for each frame."""
    if lamp.parent is None:
        return np.tile(np.eye(4), (len(frames), 1, 1))
    path = _recalled(_action(lamp), _PARENT_PATH, 17)
    if len(path) and lamp.parent == owner_of(lamp):
        return at_frames(path, frames).reshape(-1, 4, 4)
    return np.tile(np.array(world_matrix(lamp.parent) @ lamp.matrix_parent_inverse), (len(frames), 1, 1))


def transformed(matrices: np.ndarray, places: np.ndarray) -> np.ndarray:
    return np.asarray(np.einsum("kij,kj->ki", matrices[:, :3, :3], places) + matrices[:, :3, 3])


def _woven(cards: np.ndarray, simulated: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The cards' keys, but for those within a frame of the simulation's."""
    frames, (before, after) = simulated[:, FRAME], simulated[:, REACH].T
    starts, ends = (frames - before)[before > 0], (frames + after)[after > 0]
    is_free = np.searchsorted(starts, cards[:, 0], "right") == np.searchsorted(ends, cards[:, 0], "left")
    edges = np.unique(np.concatenate([starts, ends]))
    parts = cards[is_free], np.column_stack([edges, at_frames(cards, edges)]), np.column_stack([frames, values])
    table = np.concatenate(parts)
    return np.asarray(table[np.argsort(table[:, 0])])


def _weave_curves(data: bpy.types.ID, path: str, simulated: np.ndarray, values: np.ndarray) -> None:
    action, cards = _action(data), cards_keys(data, path)
    _remember(action, _cards_key(path), cards)
    table = _woven(cards, simulated, values)
    if action.get(f"{_WOVEN}_{path}") != (digest := digest_of(table.astype(np.float32))):
        _fill(data, path, table)
        action[f"{_WOVEN}_{path}"] = digest


def _unweave(data: bpy.types.ID, path: str) -> None:
    action = _action(data)
    if action.get(_cards_key(path)):
        _fill(data, path, cards_keys(data, path))
        del action[_cards_key(path)], action[f"{_WOVEN}_{path}"]


def _weave_colour(light: bpy.types.Light, simulated: np.ndarray) -> None:
    """A colour that the user has chosen or keyed stays."""
    action = _action(light)
    if not action.get(_cards_key("color")):
        if _curves(light, "color") or not np.allclose(light.color[:], LAMP_COLOUR):
            return
        light.keyframe_insert("color", frame=0)
    _weave_curves(light, "color", simulated, simulated[:, COLOUR])


def _unweave_colour(light: bpy.types.Light) -> None:
    if _action(light).get(_cards_key("color")):
        _unweave(light, "color")
        for curve in _curves(light, "color"):
            compat.remove_curve(light, curve)
            light.color = LAMP_COLOUR


def weave(lamp: bpy.types.Object) -> None:
    """Bring the curves in line with both sets of keys, the object's path and its Light."""
    light, simulated = cast(bpy.types.Light, lamp.data), _recalled(_action(lamp), _SIMULATED, SIMULATED_WIDTH)
    if not len(simulated):
        _unweave(lamp, "location")
        _unweave(light, "energy")
        _unweave_colour(light)
        return
    places = transformed(np.linalg.pinv(to_world(lamp, simulated[:, FRAME])), simulated[:, PLACE])
    _weave_curves(lamp, "location", simulated, places)
    _weave_curves(light, "energy", simulated, simulated[:, WATTS] * object_fire(present(owner_of(lamp))).light)
    _weave_colour(light, simulated)


def simulated_keys(lamp: bpy.types.Object, basis: str) -> np.ndarray:
    """None, unless they were set with this `basis`."""
    keys = _recalled(_action(lamp), _SIMULATED, SIMULATED_WIDTH)
    return keys if _action(lamp).get(_BASIS) == basis else keys[:0]


def set_simulated(lamp: bpy.types.Object, keys: np.ndarray, basis: str) -> None:
    """`keys` are in the world and in Blender's units. `basis` names what they come from."""
    _remember(_action(lamp), _SIMULATED, keys)
    _action(lamp)[_BASIS] = basis
    weave(lamp)


def clear_simulated(lamp: bpy.types.Object) -> None:
    for key in _SIMULATED, _BASIS:
        _action(lamp).pop(key, None)
    weave(lamp)
